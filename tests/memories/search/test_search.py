"""Keyword and vector search, filters, similarity and indexes."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memories.bots import create_bot
from memories.models import Consent, EndUser, Kind, Memory, Status
from memories.search import backfill, hnsw, indexer
from memories.search.filters import SearchFilters
from memories.search.service import filter_by_keywords, search_queryset, search_servable_memories
from memories.search.similarity import find_similar_memories
from tests.memories.search.factories import create_filler_cards


def get_hit_texts(hits):
    return [hit.memory.text for hit in hits]


@pytest.mark.parametrize("query", ["发票", "票", "發票", "增值税"])
def test_chinese_text_matches_by_keyword_without_an_embedder(bot, user, make_indexed_memory, query):
    expected = make_indexed_memory("用户需要增值税专用发票", user)
    make_indexed_memory("用户喜欢绿茶", user)

    assert get_hit_texts(search_servable_memories(bot, query, user=user)) == [expected.text]
    assert list(filter_by_keywords(Memory.objects.all(), query)) == [expected]


def test_the_keyword_filter_matches_a_substring_when_there_are_no_lexemes(user, make_indexed_memory):
    expected = make_indexed_memory("Signs off with 🙂", user)
    make_indexed_memory("Likes tea", user)

    assert list(filter_by_keywords(Memory.objects.all(), "🙂")) == [expected]


def test_search_returns_only_the_bots_cards_and_the_users_own_memories(bot, user, make_indexed_memory):
    other_bot = create_bot("other").bot
    make_indexed_memory("tea card")
    make_indexed_memory("tea of ann", user)
    make_indexed_memory(
        "tea of bob", EndUser.objects.create(bot=bot, external_id="bob", consent=Consent.GRANTED)
    )
    make_indexed_memory(
        "tea of another ann", EndUser.objects.create(bot=other_bot, external_id="ann", consent="granted")
    )
    make_indexed_memory("tea card of another bot", bot=other_bot)

    assert sorted(get_hit_texts(search_servable_memories(bot, "tea", user=user))) == [
        "tea card",
        "tea of ann",
    ]
    assert get_hit_texts(search_servable_memories(bot, "tea")) == ["tea card"]


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE memories_memory SET status = 'rejected'",
        "UPDATE memories_memory SET expires_at = now() - interval '1 day'",
        "UPDATE memories_enduser SET consent = 'withdrawn'",
        "DELETE FROM memories_searchentry; DELETE FROM memories_memory",
    ],
)
def test_an_external_database_change_affects_the_next_search(bot, user, make_indexed_memory, statement):
    make_indexed_memory("Owns a kayak", user)
    assert search_servable_memories(bot, "kayak", user=user)

    connection.cursor().execute(statement)
    user.refresh_from_db()

    assert search_servable_memories(bot, "kayak", user=user) == []


def test_an_edited_memory_matches_only_its_new_text(bot, user, make_indexed_memory):
    memory = make_indexed_memory("Owns a kayak", user)
    assert search_servable_memories(bot, "kayak", user=user)

    memory.text = "Owns a canoe"
    memory.save()
    indexer.index_memories([memory])

    assert search_servable_memories(bot, "kayak", user=user) == []
    assert get_hit_texts(search_servable_memories(bot, "canoe", user=user)) == ["Owns a canoe"]


def test_filters_restrict_by_kind_tag_and_date(bot, user, make_indexed_memory):
    week_ago = timezone.now() - timedelta(days=7)
    make_indexed_memory("index fact", user)
    make_indexed_memory("index card")
    make_indexed_memory(
        "old index review", user, kind=Kind.REVIEW, tags=["sql"], occurred_at=week_ago - timedelta(days=1)
    )
    make_indexed_memory("new index review", user, kind=Kind.REVIEW, tags=["ops"])

    def search_filtered_texts(**filters):
        return sorted(
            get_hit_texts(search_servable_memories(bot, "index", user=user, filters=SearchFilters(**filters)))
        )

    assert search_filtered_texts(kinds=[Kind.EXPERIENCE, Kind.PREFERENCE]) == ["index card", "index fact"]
    assert search_filtered_texts(tag="sql") == search_filtered_texts(until=week_ago) == ["old index review"]
    assert search_filtered_texts(kinds=[Kind.REVIEW], since=week_ago) == ["new index review"]


def test_a_month_in_the_query_ranks_memories_from_that_month_first(bot, user, make_indexed_memory):
    make_indexed_memory("Ordered a lamp", user, occurred_at=datetime(2025, 3, 5, tzinfo=UTC))
    make_indexed_memory("Ordered a desk", user, occurred_at=datetime(2025, 6, 5, tzinfo=UTC))

    assert (
        get_hit_texts(search_servable_memories(bot, "What did I order in March?", user=user))[0]
        == "Ordered a lamp"
    )


def test_search_queryset_includes_pending_memories(bot, user, make_indexed_memory):
    make_indexed_memory("Keeps bees", user, status=Status.PENDING)

    assert get_hit_texts(search_queryset(bot.memories.all(), "bees")) == ["Keeps bees"]


def test_the_query_count_is_independent_of_the_memory_count(
    bot, user, make_indexed_memory, django_assert_num_queries
):
    make_indexed_memory("tea", user)
    with CaptureQueriesContext(connection) as initial_queries:
        search_servable_memories(bot, "tea", user=user)
    for number in range(30):
        make_indexed_memory(f"tea {number}", user)

    with django_assert_num_queries(len(initial_queries)):
        assert len(search_servable_memories(bot, "tea", user=user, limit=30)) == 30


def test_vector_search_matches_across_languages_without_a_backfill(
    local_model, bot, user, make_indexed_memory
):
    for text in ("对花生过敏", "Drives a red pickup", "Works night shifts"):
        make_indexed_memory(text, user)

    hits = search_servable_memories(bot, "any food allergies?", user=user)

    assert (hits[0].memory.text, hits[0].is_relevant, hits[1].is_relevant) == ("对花生过敏", True, False)
    assert 1 >= hits[0].score > hits[-1].score >= 0


def test_an_exact_identifier_outranks_more_similar_text(local_model, bot, user, make_indexed_memory):
    make_indexed_memory("Is asking where order 20250301779 is", user)
    expected = make_indexed_memory("Was sent a cracked teapot (20250301778) and wants a new one", user)

    assert (
        get_hit_texts(search_servable_memories(bot, "where is order 20250301778", user=user))[0]
        == expected.text
    )


def test_similarity_is_lexeme_overlap_without_an_embedder(user, make_indexed_memory):
    identical, similar = (
        make_indexed_memory("我穿M码", user, status=Status.REJECTED),
        make_indexed_memory("我穿L码", user),
    )
    make_indexed_memory("Keeps bees", user)

    size_matches, unrelated_matches = find_similar_memories(
        user.memories.all(), ["我穿M码", "kayak"], limit=5
    )

    assert [match.memory_id for match in size_matches] == [identical.pk, similar.pk]
    assert size_matches[0].score == 1 > size_matches[1].score > 0.5
    assert unrelated_matches == []


def test_similarity_is_the_cosine_with_an_embedder(local_model, user, make_indexed_memory):
    expected = make_indexed_memory("Lives in Shanghai", user)
    make_indexed_memory("Keeps bees", user)

    ([match],) = find_similar_memories(user.memories.all(), ["住在上海"], limit=1)

    assert match.memory_id == expected.pk
    assert match.score > 0.85


def test_a_bots_cards_are_found_despite_fifty_thousand_nearer_cards_of_another_bot(
    embedding_server, bot, make_indexed_memory
):
    embedding_server.dimensions = 32
    for number in range(5):
        make_indexed_memory(f"reimbursement rule{number}")
    backfill.backfill_vectors(60)
    create_filler_cards(
        create_bot("large").bot, 50_000, np.array(embedding_server.compute_vector("first", "refund"))
    )
    assert sorted(get_hit_texts(search_servable_memories(bot, "refund"))) == [
        f"reimbursement rule{number}" for number in range(5)
    ]


@pytest.mark.usefixtures("transactional_db")
def test_a_large_card_set_uses_its_hnsw_index(embedding_server, make_indexed_memory):
    embedding_server.dimensions = 32
    large_bot = create_bot("large").bot
    make_indexed_memory("cilantro", bot=large_bot)
    make_indexed_memory("Ships late, see SO-88213", bot=large_bot)
    backfill.backfill_vectors(60)
    create_filler_cards(
        large_bot,
        hnsw.LARGE_CORPUS_THRESHOLD + 1,
        np.array(embedding_server.compute_vector("first", "refund")),
    )
    hnsw.sync_hnsw_indexes("first")
    connection.cursor().execute("ANALYZE")

    try:
        assert (
            get_hit_texts(search_servable_memories(large_bot, "refund for SO-88213", limit=100)).count(
                "Ships late, see SO-88213"
            )
            == 1
        )
        with CaptureQueriesContext(connection) as queries:
            assert get_hit_texts(search_servable_memories(large_bot, "coriander"))[0] == "cilantro"
        with connection.cursor() as cursor:
            vector_sql = next(query["sql"] for query in queries if "<#>" in query["sql"])
            cursor.execute(f"EXPLAIN (GENERIC_PLAN) {vector_sql}")
            assert hnsw.HNSW_INDEX_PREFIX in str(cursor.fetchall())
        Memory.objects.filter(text="cilantro").update(status=Status.REJECTED)
        assert "cilantro" not in get_hit_texts(search_servable_memories(large_bot, "cilantro"))
    finally:
        hnsw.sync_hnsw_indexes(None)
