"""The one-time setup link that creates the first admin."""

from django.db import connection, transaction
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from reviews.models import Operator


def _derive_setup_token() -> str:
    """Return the token that authorizes creating the first admin account.

    It is derived from `SECRET_KEY`, so that all processes agree on it without storing it.
    """
    return salted_hmac("reviews.accounts.setup", "first admin", algorithm="sha256").hexdigest()[:40]


def get_setup_path() -> str | None:
    """Return the path of the link that creates the first admin account, or None once any account exists."""
    return None if Operator.objects.exists() else reverse("setup", args=[_derive_setup_token()])


def is_setup_token_valid(token: str) -> bool:
    """Return True if `token` is the setup token and no operator exists yet."""
    return constant_time_compare(token, _derive_setup_token()) and not Operator.objects.exists()


@transaction.atomic
def save_first_admin(operator: Operator) -> bool:
    """Save `operator` as a superuser and return True, or return False if an operator already exists."""
    with connection.cursor() as cursor:
        cursor.execute(f"LOCK TABLE {Operator._meta.db_table} IN SHARE ROW EXCLUSIVE MODE")
    if Operator.objects.exists():
        return False
    operator.is_superuser = True
    operator.save()
    return True
