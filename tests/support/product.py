"""Runs the product in real processes, with their own data directory and embedded database."""

import http.client
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil

MANAGE_PATH = Path(__file__).parents[2] / "manage.py"
TIMEOUT_SECONDS = 90  # only a failing test waits this long


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition):
    """Poll `condition` and return its first truthy result."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"condition was still false after {TIMEOUT_SECONDS} s"
        time.sleep(0.05)
    return result


class ServerProcess:
    def __init__(self, directory, **environment):
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("DATABASE_URL", "DJANGO_SETTINGS_MODULE")
        }
        self.directory = directory / "数据 directory"
        self.log_path = directory / "output.log"
        self.environment = inherited | {"HINDSIGHT_DATA_DIR": str(self.directory)} | environment
        self.port, self.process = find_free_port(), None

    def run_command(self, *arguments, **environment):
        command_line = [sys.executable, MANAGE_PATH, *arguments]
        return subprocess.run(
            command_line,
            env=self.environment | environment,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )

    def start(self, *arguments):
        with self.log_path.open("w") as log:
            command_line = [sys.executable, MANAGE_PATH, "start", "--port", str(self.port), *arguments]
            self.process = subprocess.Popen(
                command_line, env=self.environment, stdout=log, stderr=log, start_new_session=True
            )
        wait_until(lambda: "is ready" in self.log_path.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log_path.read_text()

    def spawn_command(self, *arguments, **environment):
        """Start a management command and return its process, which the caller must end."""
        with self.log_path.open("a") as log:
            command_line = [sys.executable, MANAGE_PATH, *arguments]
            return psutil.Popen(command_line, env=self.environment | environment, stdout=log, stderr=log)

    def stop(self):
        """Send SIGINT and wait for the process to exit."""
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(TIMEOUT_SECONDS)

    def get_descendants(self, command=None):
        children = psutil.Process(self.process.pid).children(recursive=command is None)
        return [child for child in children if command is None or command in child.cmdline()]

    def call(self, method, path, key="", **body):
        server = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_SECONDS)
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        try:
            server.request(method, path if path[0] == "/" else f"/api/v1/{path}", json.dumps(body), headers)
            response = server.getresponse()
            text = response.read().decode()
            return response.status, json.loads(text) if "json" in response.getheader(
                "Content-Type", ""
            ) else text
        finally:
            server.close()


def have_exited(processes):
    def has_exited(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(has_exited, processes))
