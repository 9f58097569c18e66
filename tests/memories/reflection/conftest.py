"""Fixtures for the reflection tests."""

import pytest


@pytest.fixture(autouse=True)
def _disable_audit_sampling(request):
    """Set `audit_percent` to 0, since sampling depends on the bot's random hash key. Audit tests raise it."""
    if "bot_with_keys" in request.fixturenames:
        bot = request.getfixturevalue("bot_with_keys").bot
        bot.audit_percent = 0
        bot.save()
