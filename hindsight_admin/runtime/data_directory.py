"""The data directory, which holds the embedded database and the secret key."""

import fcntl
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from hindsight_admin.exceptions import StartupError

APP_NAME = "hindsight-admin"


def get_default_data_directory() -> Path:
    """Return the operating system's per-user data directory for this application, without creating it."""
    return platformdirs.user_data_path(APP_NAME)


def get_data_directory() -> Path:
    """Return the path in HINDSIGHT_DATA_DIR, or else the default data directory, without creating it."""
    configured = os.environ.get("HINDSIGHT_DATA_DIR")
    return Path(configured).expanduser().resolve() if configured else get_default_data_directory()


def ensure_data_directory() -> Path:
    """Create the data directory if it is missing, and return it. Raise StartupError if it is not writable."""
    directory = get_data_directory()
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=directory).close()
    except OSError as error:
        raise StartupError(
            f"Cannot write to the data directory {directory} ({error.strerror}); "
            "set HINDSIGHT_DATA_DIR to a directory you can write to."
        ) from None
    return directory


@contextmanager
def acquire_setup_lock(data_directory: Path) -> Iterator[None]:
    """Hold an exclusive file lock on `data_directory`. The kernel releases it if the process dies."""
    with (data_directory / "setup.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def get_or_create_secret_key() -> str:
    """Return HINDSIGHT_SECRET_KEY, or else the key in the data directory, which is generated on first use."""
    if configured := os.environ.get("HINDSIGHT_SECRET_KEY"):
        return configured
    path = get_data_directory() / "secret_key"
    if not path.exists():
        with acquire_setup_lock(ensure_data_directory()):
            if not path.exists():
                with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as temporary_file:
                    temporary_file.write(secrets.token_urlsafe(50))
                Path(temporary_file.name).replace(path)
    return path.read_text().strip()
