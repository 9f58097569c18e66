"""The real settings, on a throwaway PostgreSQL server and with no outside service."""

import atexit
import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

from hindsight_admin.runtime.embedded_postgres import EmbeddedPostgres

for _name in list(os.environ):
    if _name.startswith(("HINDSIGHT_", "OPENAI_")):
        del os.environ[_name]

_cleanup = ExitStack()
atexit.register(_cleanup.close)
_data_directory = Path(tempfile.mkdtemp(prefix="hindsight-tests-"))
_cleanup.callback(shutil.rmtree, _data_directory)
_server = _cleanup.enter_context(EmbeddedPostgres(_data_directory, fsync="off"))
os.environ |= {
    "DATABASE_URL": _server.url,
    "HINDSIGHT_DATA_DIR": str(_data_directory),
    "HINDSIGHT_EMBEDDING_MODEL": "none",
}

from hindsight_admin.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
SERVING_LOG_DELAY_SECONDS = 0  # at once, inside the test's transaction
