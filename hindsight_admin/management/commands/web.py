"""The `web` command."""

import os
import tempfile
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser
from django.db import connection
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from hindsight_admin.runtime.listen_address import WILDCARD_TO_LOOPBACK, ListenAddress, add_address_arguments
from hindsight_admin.runtime.supervisor import exit_with_parent
from reviews.accounts.setup import get_setup_path


class Command(BaseCommand):
    help = "Run the web server alone."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        add_address_arguments(parser)

    def handle(self, *, host: str, port: int, processes: int, **options: Any) -> None:
        """Serve the application with Granian until stopped. Print the setup link if no operator exists."""
        exit_with_parent()
        address = ListenAddress(host, port)
        # On a wildcard address, the names by which clients call the server are unknown.
        hosts = settings.CHOSEN_HOSTS or (["*"] if host in WILDCARD_TO_LOOPBACK else [])
        os.environ["HINDSIGHT_ALLOWED_HOSTS"] = ",".join([*hosts, address.reachable_host])
        if path := get_setup_path():
            print(f"Create the first admin with this one-time link: {address.url}{path}", flush=True)
        connection.close_pool()  # type: ignore[attr-defined]  # this process only starts the others
        server = Granian(
            "hindsight_admin.wsgi:application",
            address=address.resolve_available_host(),
            port=port,
            interface=Interfaces.WSGI,
            workers=processes,
            blocking_threads=settings.WEB_THREADS,
            backpressure_timeout=10_000,
            respawn_failed_workers=True,
            log_level=LogLevels.error,
        )
        with tempfile.TemporaryDirectory(prefix="hindsight-metrics-") as metrics_directory:
            if settings.METRICS_KEY:
                os.environ["PROMETHEUS_MULTIPROC_DIR"] = metrics_directory  # shared by the web processes
            server.serve()
