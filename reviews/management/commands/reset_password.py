"""The `reset_password` command."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from reviews.accounts.invitations import create_password_reset_link
from reviews.models import Operator


class Command(BaseCommand):
    help = "Print a one-time link, valid for 24 hours, with which an operator sets a new password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--url", default="http://127.0.0.1:8000", help="base URL of the dashboard")

    def handle(self, *, username: str, url: str, **options: Any) -> None:
        """Print a one-time password reset link under `url` for the active operator `username`."""
        operator = Operator.objects.filter(username=username).first()
        if operator is None:
            raise CommandError(f"There is no operator with username {username!r}.")
        if not operator.is_active:
            raise CommandError(
                f"{username!r} is deactivated. An installation admin can reactivate it under Accounts."
            )
        self.stdout.write(url.rstrip("/") + create_password_reset_link(operator))
