"""Fixtures for the Dify database, the Service API stub and the sources that read them."""

import pytest

from memories.dify import api_reader
from memories.models import DifySource
from tests.support.dify.service_server import API_KEY, DifyApiServer
from tests.support.dify.tables import PASSWORD, DifyPostgres, DifyTables


@pytest.fixture(scope="session")
def dify_tables(tmp_path_factory):
    with DifyPostgres(tmp_path_factory.mktemp("dify")) as server:
        tables = DifyTables(server)
        yield tables
        tables.connection.close()


@pytest.fixture
def dify(dify_tables):
    dify_tables.truncate_tables()
    return dify_tables


@pytest.fixture
def dify_api_server(dify, monkeypatch):
    monkeypatch.setattr(api_reader, "RETRY_DELAYS_SECONDS", (0, 0))
    server = DifyApiServer(dify)
    yield server
    server.close()


@pytest.fixture
def database(bot, dify):
    return DifySource.objects.create(bot=bot, kind="database", address=dify.address, secret=PASSWORD)


@pytest.fixture
def service_api(bot, dify_api_server):
    address = {"url": dify_api_server.url}
    return DifySource.objects.create(bot=bot, kind="service", address=address, secret=API_KEY, api_only=True)


@pytest.fixture(params=["database", "service_api"])
def source(request, user):
    """Parametrize a test over both kinds of source. The user "ann" has granted consent."""
    return request.getfixturevalue(request.param)
