"""The host and port of the web server, and their command-line options."""

import errno
import socket
from dataclasses import dataclass

from django.core.management.base import CommandParser

from hindsight_admin.exceptions import StartupError

WILDCARD_TO_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def add_address_arguments(parser: CommandParser) -> None:
    """Add the `--host`, `--port` and `--processes` options to `parser`."""
    parser.add_argument(
        "--host", default="127.0.0.1", help="address to listen on (default: this machine only)"
    )
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument(
        "--processes", type=int, default=1, help="web processes; each loads the embedding model"
    )


@dataclass(frozen=True)
class ListenAddress:
    host: str
    port: int

    @property
    def reachable_host(self) -> str:
        """Return the host for a client's URL: loopback for a wildcard address, and IPv6 in brackets."""
        host = WILDCARD_TO_LOOPBACK.get(self.host, self.host)
        return f"[{host}]" if ":" in host else host

    @property
    def url(self) -> str:
        return f"http://{self.reachable_host}:{self.port}"

    def resolve_available_host(self) -> str:
        """Return the host as an IP address. Raise StartupError if the port cannot be bound.

        Granian would silently share a port that is in use.
        """
        if not 0 < self.port < 65536:
            raise StartupError(f"--port must be a number from 1 to 65535, not {self.port}.")
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        with socket.socket(family) as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((self.host, self.port))
            except OSError as error:
                if error.errno == errno.EADDRINUSE:
                    raise StartupError(
                        f"Port {self.port} is already in use; choose another with --port."
                    ) from None
                raise StartupError(f"Cannot listen on {self.host}:{self.port} ({error.strerror}).") from None
            return probe.getsockname()[0]
