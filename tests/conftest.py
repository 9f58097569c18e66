"""Fixtures shared by every test."""

import hypothesis
import pytest
from django.db import connection
from django.utils import translation

from memories.bots import create_bot
from memories.models import Consent, EndUser
from reviews.models import OperatorRole
from tests.support.api_client import ApiClient
from tests.support.chat_server import ChatServer
from tests.support.dashboard import DashboardClient
from tests.support.operators import make_operator

pytest_plugins = ["tests.support.dify.fixtures", "tests.support.search_fixtures"]

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[hypothesis.HealthCheck.function_scoped_fixture, hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def bot_with_keys(db):
    """A bot with its keys: `.bot`, `.bot_key`, `.admin_key`."""
    return create_bot("shop")


@pytest.fixture
def bot(bot_with_keys):
    return bot_with_keys.bot


@pytest.fixture
def user(bot):
    return EndUser.objects.create(bot=bot, external_id="ann", consent=Consent.GRANTED)


@pytest.fixture
def api(bot_with_keys):
    return ApiClient(bot_with_keys.bot_key)


@pytest.fixture
def admin_api(bot_with_keys):
    return ApiClient(bot_with_keys.admin_key)


@pytest.fixture
def viewer(bot):
    return DashboardClient(make_operator(bot, OperatorRole.VIEWER), bot)


@pytest.fixture
def curator(bot):
    return DashboardClient(make_operator(bot, OperatorRole.CURATOR), bot)


@pytest.fixture
def admin(bot):
    return DashboardClient(make_operator(bot, OperatorRole.ADMIN), bot)


@pytest.fixture(scope="module")
def chat_server():
    """A scripted chat model for a product that runs in processes of its own."""
    server = ChatServer()
    yield server
    server.close()


@pytest.fixture
def chat_model(settings):
    """A scripted chat model on loopback, configured as the product's own."""
    server = ChatServer()
    settings.CHAT_MODEL, settings.CHAT_BASE_URL = "scripted", server.url
    yield server
    server.close()


@pytest.fixture
def transactional_db(transactional_db):
    """Also empty the job queue, whose tables Django's flush does not manage."""
    yield
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM procrastinate_jobs")


@pytest.fixture(autouse=True)
def english_locale():
    """A request in Chinese leaves that language active on the test's thread."""
    with translation.override("en"):
        yield
