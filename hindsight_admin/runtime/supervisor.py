"""Runs commands as child processes that can be restarted and that exit with their parent."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import hindsight_admin

SUPERVISED_ENV_VARIABLE = "HINDSIGHT_SUPERVISED"
# Otherwise glibc keeps a heap for each of many threads, and never gives their memory back.
ALLOCATOR_ENVIRONMENT = {"MALLOC_ARENA_MAX": "2"}
SHUTDOWN_GRACE_SECONDS = 4  # a job that takes longer is picked up again at the next start


class ChildProcess:
    """A management command, given by `arguments`, running in a process group of its own."""

    def __init__(self, *arguments: str) -> None:
        """Start the management command in `arguments` as a child process."""
        self.name, self.arguments = arguments[0], arguments
        self._spawn_process()

    def _spawn_process(self) -> None:
        """Start the command in its own process group, with a stdin pipe that closes when this process dies."""
        source_root = str(Path(hindsight_admin.__file__).resolve().parent.parent)
        path = os.pathsep.join(filter(None, [source_root, os.environ.get("PYTHONPATH")]))
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "hindsight_admin", *self.arguments],
            env=ALLOCATOR_ENVIRONMENT | os.environ | {SUPERVISED_ENV_VARIABLE: "1", "PYTHONPATH": path},
            stdin=subprocess.PIPE,  # closed by the kernel when this process dies, however it dies
            process_group=0,  # not a session of its own, across which Linux would ignore the worker's niceness
        )

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None

    def restart(self) -> None:
        """Send SIGKILL to the child's process group, and start the same command again."""
        self.kill()
        self._spawn_process()

    def kill(self) -> None:
        """Send SIGKILL to the child's process group, and reap the child."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


def stop_children(children: list[ChildProcess]) -> None:
    """Send SIGTERM to `children`, and kill those still running after SHUTDOWN_GRACE_SECONDS."""
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + SHUTDOWN_GRACE_SECONDS
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(max(0, deadline - time.monotonic()))
        child.kill()


def exit_with_parent() -> None:
    """In a supervised child, start a thread that kills the process group when the supervisor dies."""

    def kill_on_stdin_close() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.killpg(0, signal.SIGKILL)

    if os.environ.pop(SUPERVISED_ENV_VARIABLE, None):
        threading.Thread(target=kill_on_stdin_close, daemon=True).start()
