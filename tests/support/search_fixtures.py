"""Fixtures for embedders and indexed memories."""

import pytest
from django.test import override_settings

from memories.embeddings import registry as embedding_registry
from memories.models import Kind, Memory, Status
from memories.search import indexer
from tests.support.embedding_server import EmbeddingServer


@pytest.fixture
def make_indexed_memory(bot):
    """Return a function that stores and indexes an experience card, or a preference if it is given a user."""

    def store_and_index_memory(text, user=None, **fields):
        defaults = {
            "bot": user.bot if user else bot,
            "kind": Kind.PREFERENCE if user else Kind.EXPERIENCE,
            "status": Status.ACTIVE,
            "confidence": 1,
        }
        memory = Memory.objects.create(text=text, text_key=0, user=user, **defaults | fields)
        indexer.index_memories([memory])
        return memory

    return store_and_index_memory


@pytest.fixture
def local_model(db):
    with override_settings(EMBEDDING_MODEL=None):
        embedding_registry.get_embedder().model.install()
        yield embedding_registry.get_embedder()


@pytest.fixture
def embedding_server(db, settings):
    """A loopback embedding server, configured as the embedder."""
    with EmbeddingServer() as server:
        settings.EMBEDDING_MODEL = "first"
        settings.EMBEDDING_BASE_URL = server.url
        yield server
