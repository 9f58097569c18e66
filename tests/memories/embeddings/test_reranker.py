"""Local and remote reranking of thorough searches."""

import pytest

from memories.embeddings import reranker
from memories.search.service import search_servable_memories
from tests.support.embedding_server import EmbeddingServer
from tests.support.product import wait_until


@pytest.fixture
def local_reranker(settings):
    settings.RERANKER_MODEL = reranker.DEFAULT_RERANKER_MODEL
    reranker.get_reranker().model.install()


@pytest.fixture
def rerank_endpoint(settings):
    with EmbeddingServer() as server:
        settings.RERANKER_MODEL, settings.RERANKER_BASE_URL = "long-is-good", server.url
        yield server


def search_texts(bot, user, query, **options):
    return [hit.memory.text for hit in search_servable_memories(bot, query, user=user, **options)]


def test_reranking_puts_the_answer_above_a_keyword_match_and_keeps_scores_descending(
    local_reranker, bot, user, make_indexed_memory
):
    keyword_match = make_indexed_memory("Dog name tags", user).text
    answer = make_indexed_memory("Her dog is a beagle called Biscuit", user).text
    question = "What is the name of her dog?"

    hits = search_servable_memories(bot, question, user=user, thorough=True)

    assert search_texts(bot, user, question) == [keyword_match, answer]
    assert [hit.memory.text for hit in hits] == [answer, keyword_match]
    assert hits[0].score > hits[1].score


@pytest.mark.parametrize("query", ["发票寄到哪里", "VIP"])
def test_an_english_reranker_does_not_reorder_chinese_text(
    local_reranker, bot, user, make_indexed_memory, query
):
    for text in ("发票", "需要专用发票", "发票寄到公司前台", "快递寄到家里", "哪里都行", "抬头写公司的发票"):
        make_indexed_memory(f"VIP {text}", user)

    assert search_texts(bot, user, query, thorough=True) == search_texts(bot, user, query)


def test_the_reranker_is_downloaded_by_the_first_thorough_search(
    settings, tmp_path, bot, user, make_indexed_memory
):
    settings.RERANKER_MODEL, settings.CACHE_DIR = reranker.DEFAULT_RERANKER_MODEL, tmp_path
    keyword_match = make_indexed_memory("Dog name tags", user).text
    answer = make_indexed_memory("Her dog is a beagle called Biscuit", user).text

    assert search_texts(bot, user, "What is the name of her dog?") == [keyword_match, answer]
    assert list(tmp_path.iterdir()) == []
    search_texts(bot, user, "What is the name of her dog?", thorough=True)
    assert wait_until(lambda: reranker.get_reranker().model.is_installed)
    assert search_texts(bot, user, "What is the name of her dog?", thorough=True) == [answer, keyword_match]


def test_a_failed_download_is_not_retried_by_every_search(
    settings, tmp_path, caplog, bot, user, make_indexed_memory
):
    settings.RERANKER_MODEL = str(tmp_path)  # a directory with no model in it
    settings.CACHE_DIR = tmp_path / "cache"
    make_indexed_memory("tea", user)
    make_indexed_memory("tea with milk", user)

    for _ in range(2):
        assert search_texts(bot, user, "tea", thorough=True) == ["tea", "tea with milk"]
    assert caplog.text.count("could not be installed") == 1


def test_a_remote_reranker_reorders_chinese_and_falls_back_to_the_original_order(
    rerank_endpoint, bot, user, make_indexed_memory
):
    make_indexed_memory("发票", user)
    make_indexed_memory("发票寄到公司", user)

    assert search_texts(bot, user, "发票", thorough=True) == ["发票寄到公司", "发票"]
    rerank_endpoint.status = 500
    assert search_texts(bot, user, "发票", thorough=True) == ["发票", "发票寄到公司"]


def test_an_exact_identifier_match_keeps_its_rank(rerank_endpoint, bot, user, make_indexed_memory):
    for text in ("order SO-88213", "order SO-88214 is late", "order SO-88215 is very late indeed"):
        make_indexed_memory(text, user)

    assert search_texts(bot, user, "order SO-88213", thorough=True)[0] == "order SO-88213"


def test_a_local_only_query_is_not_sent_to_a_remote_reranker(rerank_endpoint, bot, make_indexed_memory):
    make_indexed_memory("tea")
    make_indexed_memory("tea with milk")

    assert len(search_servable_memories(bot, "tea", thorough=True, local_only=True)) == 2
    assert rerank_endpoint.texts == []
