"""A model field that encrypts credentials, so that database dumps and backups do not expose them."""

import base64
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.db import models
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from memories.exceptions import DomainError


class UndecryptableValue(str):
    """An empty string that replaces a value encrypted under a different `SECRET_KEY`.

    Saving it writes the original ciphertext, `token`, so restoring the old key restores the value.
    """

    token: str


class SecretKeyChangedError(DomainError):
    code = "key_changed"


def require_decrypted(value: str) -> str:
    """Return `value`, read from an encrypted field. Raise SecretKeyChangedError if it is undecryptable."""
    if isinstance(value, UndecryptableValue):
        raise SecretKeyChangedError(
            _("The secret key has changed, so the saved credentials cannot be read. Enter them again.")
        )
    return value


def _make_cipher() -> Fernet:
    """Return a Fernet cipher whose key is derived from `SECRET_KEY`."""
    key = salted_hmac("memories.encryption", "", algorithm="sha256").digest()  # keyed by SECRET_KEY
    return Fernet(base64.urlsafe_b64encode(key))


class EncryptedTextField(models.TextField):
    """Text that is encrypted at rest. The only supported lookup is equality with the empty string."""

    def get_prep_value(self, value: Any) -> Any:
        """Encrypt `value` unless it is empty. An `UndecryptableValue` keeps its stored ciphertext."""
        if isinstance(value, UndecryptableValue):
            return value.token
        text = super().get_prep_value(value)
        return text and _make_cipher().encrypt(text.encode()).decode()

    def from_db_value(self, token: str | None, *_context: Any) -> str | None:
        """Decrypt `token`, or return an `UndecryptableValue` if it is invalid under the current key."""
        try:
            return token and _make_cipher().decrypt(token).decode()
        except InvalidToken:
            placeholder = UndecryptableValue()
            placeholder.token = token or ""
            return placeholder
