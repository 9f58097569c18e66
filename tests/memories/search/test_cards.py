"""Experience card selection, through the API."""

import numpy as np
import pytest

from memories.models import Bot, Consent, EndUser, Kind, Memory, SearchEntry
from memories.recall.explain import ServingReason, check_card_would_be_served
from memories.search import backfill, hnsw
from memories.search.similarity import find_similar_memories
from tests.memories.search.factories import create_filler_cards

RETURNS_CARD = {
    "text": "Said that opened goods can be returned",
    "correct_approach": "Explain that goods cannot be returned once opened",
    "applicable_scenario": "Returns of opened goods",
}
INVOICES_CARD = {
    "text": "承诺可以开具增值税专用发票",
    "correct_approach": "说明只能开电子普通发票",
    "applicable_scenario": "用户咨询开票",
}
EXPENSE_QUESTION = "my boss needs paperwork before he pays me back for this"
EXPENSE_EXAMPLES = ["Can I get paperwork for my employer?", "I need to claim this on expenses", "我要报销"]


@pytest.fixture
def create_card(admin_api):
    def create_card(fields, **overrides):
        response = admin_api.post("memories", issue_type="policy_error", **fields | overrides)
        assert response.status_code == 201
        return response.json()["id"]

    return create_card


def recall_card_ids(api, query, **fields):
    memories = api.post("recall", **{"user_id": "ann", "query": query} | fields).json()["memories"]
    return [memory["id"] for memory in memories if memory["kind"] == Kind.EXPERIENCE]


def retrieve_card_ids(api, query, **retrieval_settings):
    body = {"knowledge_id": "cards", "query": query, "retrieval_setting": {"top_k": 3, **retrieval_settings}}
    return [record["metadata"]["id"] for record in api.post("dify/retrieval", **body).json()["records"]]


@pytest.mark.parametrize("examples", [[], ["Can I send it back after unboxing?", "拆封了还能退货吗"]])
def test_a_colloquial_query_in_another_language_matches_the_card(local_model, api, create_card, examples):
    card_id = create_card(RETURNS_CARD, example_queries=examples)
    create_card(INVOICES_CARD)

    assert recall_card_ids(api, "我拆了包装的耳机能退吗")[0] == card_id
    assert retrieve_card_ids(api, "我拆了包装的耳机能退吗", score_threshold=0.5)[0] == card_id
    for query in ("你好", "thanks, bye", "Who wrote Hamlet?", "今天天气真不错", ""):
        assert recall_card_ids(api, query) == retrieve_card_ids(api, query, score_threshold=0.5) == []


def test_adding_or_removing_an_example_query_changes_what_is_served(local_model, api, admin_api, create_card):
    card_id = create_card(INVOICES_CARD, example_queries=["能开专票吗"])
    assert recall_card_ids(api, "Can I get paperwork for my employer?") == []

    admin_api.patch(f"memories/{card_id}", example_queries=EXPENSE_EXAMPLES)
    assert recall_card_ids(api, EXPENSE_QUESTION) == [card_id]

    admin_api.patch(f"memories/{card_id}", example_queries=["能开专票吗"])
    assert recall_card_ids(api, "Can I get paperwork for my employer?") == []


def test_example_queries_match_by_keyword_without_an_embedder(api, create_card):
    card_id = create_card(INVOICES_CARD, example_queries=EXPENSE_EXAMPLES)

    assert recall_card_ids(api, "paperwork for expenses") == [card_id]
    assert recall_card_ids(api, "where is my parcel") == []


def test_a_remote_embedder_embeds_example_queries_and_skips_a_rejected_one(
    embedding_server, api, user, create_card
):
    embedding_server.rejected_substring = "forbidden"
    card_id = create_card(INVOICES_CARD, example_queries=["reimbursement", "forbidden"])
    assert recall_card_ids(api, "refund") == []

    backfill.backfill_vectors(60)

    assert recall_card_ids(api, "refund") == [card_id]


def test_example_queries_do_not_affect_duplicate_similarity(local_model, bot, create_card):
    create_card(RETURNS_CARD, example_queries=EXPENSE_EXAMPLES)

    ([match],) = find_similar_memories(bot.memories.all(), [bot.memories.get().search_text], limit=1)

    assert match.score > 0.99


def test_an_always_included_card_is_served_in_addition_to_three_matches(api, admin_api, create_card):
    always_included_id = create_card({"text": "Promised a delivery date"}, always_include=True)
    match_ids = [
        create_card({"text": f"Misquoted the refund rule {word}"}) for word in ("one", "two", "three")
    ]

    assert (
        recall_card_ids(api, "")
        == retrieve_card_ids(api, "hello", score_threshold=0.9)
        == [always_included_id]
    )
    assert sorted(recall_card_ids(api, "refund rule")) == [always_included_id, *match_ids]
    admin_api.post(f"memories/{always_included_id}/reject")
    assert recall_card_ids(api, "hello") == []


def test_an_always_included_card_is_found_in_a_large_set(embedding_server, api, bot, user, create_card):
    embedding_server.dimensions = 32
    card_id = create_card({"text": "Promised a delivery date"}, always_include=True)
    backfill.backfill_vectors(60)
    create_filler_cards(
        bot, hnsw.LARGE_CORPUS_THRESHOLD + 1, np.array(embedding_server.compute_vector("first", "refund"))
    )

    assert recall_card_ids(api, "refund")[0] == card_id


def test_higher_sensitivity_serves_a_card_for_more_queries(local_model, api, bot, create_card):
    create_card(RETURNS_CARD, example_queries=["Can I send it back after unboxing?"])
    questions = (
        "Can I return opened goods?|the box is torn|where is my parcel|I changed my mind|do you sell gift cards|"
        "which courier do you use|is the lamp in stock|can I pay by card|"
        "my discount code fails|退款多久|有发票吗|包邮吗"
    ).split("|")
    served_counts = []
    for sensitivity in Bot.CardSensitivity.values:
        Bot.objects.update(card_sensitivity=sensitivity)
        served_counts.append(sum(bool(recall_card_ids(api, question)) for question in questions))

    assert 0 < served_counts[0] < served_counts[1] < served_counts[2]


def test_a_fragment_is_completed_from_the_users_own_conversation_only(local_model, api, bot, create_card):
    card_id = create_card(
        INVOICES_CARD, example_queries=["能开专票吗", "发票怎么开", "可以开公司抬头的发票吗"]
    )
    EndUser.objects.create(bot=bot, external_id="bob", consent=Consent.GRANTED)
    turn = {"user_id": "ann", "conversation_id": "c1", "allow_review": True}
    api.post("turns", **turn, query="个人买的可以开发票吗", answer="可以的。")
    api.post("turns", **turn, query="那第二单呢", answer="也可以。")

    assert recall_card_ids(api, "那上个月的呢") == []
    assert recall_card_ids(api, "那上个月的呢", conversation_id="c1") == [card_id]
    assert recall_card_ids(api, "那上个月的呢", conversation_id="c1", user_id="bob") == []
    assert recall_card_ids(api, "那上个月的呢", conversation_id="c1", allow_review=False) == []
    assert recall_card_ids(api, "那上个月的呢", previous_query="可以开发票吗", allow_review=False) == [
        card_id
    ]
    long_question = "对了，我还想问一下你们家那款蓝色的冲锋衣有没有更大一点的尺码"
    assert recall_card_ids(api, long_question, conversation_id="c1") == []


def test_a_previous_query_without_consent_is_not_sent_to_an_endpoint(embedding_server, api, create_card):
    card_id = create_card({"text": "Misquoted the refund rule"})
    backfill.backfill_vectors(60)

    assert recall_card_ids(api, "and then?", previous_query="private refund rule") == [card_id]
    assert not any("private" in text for text in embedding_server.texts)


def test_the_card_check_score_matches_the_recall_score(local_model, api, create_card):
    card_id = create_card(INVOICES_CARD, example_queries=EXPENSE_EXAMPLES)
    create_card(RETURNS_CARD)
    served = api.post("recall", user_id="ann", query=EXPENSE_QUESTION).json()["memories"][0]

    check = check_card_would_be_served(Memory.objects.get(pk=card_id), EXPENSE_QUESTION)

    assert (served["id"], check.is_served, check.reason) == (card_id, True, ServingReason.RELEVANT)
    assert check.score == pytest.approx(served["score"], abs=0.02)
    assert check.matched_example == EXPENSE_EXAMPLES[0]
    assert (
        check_card_would_be_served(Memory.objects.get(pk=card_id), "Who wrote Hamlet?").reason
        == ServingReason.BELOW_FLOOR
    )


def test_missing_vectors_are_backfilled_after_a_migration(local_model, user, make_indexed_memory):
    make_indexed_memory("Is allergic to peanuts", user)
    SearchEntry.objects.update(model="", vector=None)

    backfill.backfill_vectors_after_migration(plan=["a migration"])

    assert SearchEntry.objects.get().vector is not None
