"""Local and remote embedders: backfill, model changes, failures and privacy."""

import pytest
from procrastinate.contrib.django.models import ProcrastinateJob

from memories.embeddings import registry as embedding_registry
from memories.embeddings.embedders import LocalEmbedder
from memories.models import Consent, EndUser, Kind, SearchEntry
from memories.recall.block import build_memory_block
from memories.search import backfill
from memories.search.service import search_servable_memories
from tests.support.jobs import run_queued_jobs


def search_relevant_texts(bot, user, query):
    return [hit.memory.text for hit in search_servable_memories(bot, query, user=user) if hit.is_relevant]


def test_storing_a_memory_queues_a_backfill_instead_of_calling_the_endpoint(
    embedding_server, bot, user, make_indexed_memory, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        make_indexed_memory("coriander", user)
        make_indexed_memory("kayak", user)

    assert embedding_server.texts == []
    assert ProcrastinateJob.objects.filter(task_name__endswith="fill_vectors").count() == 1
    assert (search_relevant_texts(bot, user, "coriander"), search_relevant_texts(bot, user, "cilantro")) == (
        ["coriander"],
        [],
    )
    run_queued_jobs()
    assert search_relevant_texts(bot, user, "cilantro") == ["coriander"]


def test_a_changed_embedder_re_embeds_with_progress_and_never_mixes_models(
    embedding_server, settings, bot, user, make_indexed_memory, monkeypatch
):
    monkeypatch.setattr(backfill, "BACKFILL_BATCH_SIZE", 2)
    for text in ("coriander", "kayak", "teapot"):
        make_indexed_memory(text, user)
    backfill.backfill_vectors(60)

    for model, dimensions in [("second", 128), ("third", 128)]:
        settings.EMBEDDING_MODEL, embedding_server.dimensions = model, dimensions
        assert (
            search_relevant_texts(bot, user, "kayak"),
            search_servable_memories(bot, "cilantro", user=user),
        ) == (
            ["kayak"],
            [],
        )
        assert backfill.backfill_vectors(0) is True
        assert embedding_registry.get_embedder_status() == embedding_registry.EmbedderStatus(
            "embedding", model, embedded_count=2, total_count=3
        )
        assert search_relevant_texts(bot, user, "teapot") == ["teapot"]
        assert backfill.backfill_vectors(60) is False
        assert embedding_registry.get_embedder_status().state == "ready"
        assert search_relevant_texts(bot, user, "cilantro") == ["coriander"]


@pytest.mark.parametrize("change", [{"salt": "retrained"}, {"dimensions": 128}])
def test_a_model_change_under_the_same_name_is_detected(
    embedding_server, bot, user, make_indexed_memory, change
):
    make_indexed_memory("coriander", user)
    backfill.backfill_vectors(60)

    vars(embedding_server).update(change)
    assert search_relevant_texts(bot, user, "cilantro") == []
    embedding_registry.prepare_embedder()
    backfill.backfill_vectors(60)

    assert search_relevant_texts(bot, user, "cilantro") == ["coriander"]


def test_a_model_with_a_high_baseline_cosine_matches_no_unrelated_card(
    embedding_server, bot, make_indexed_memory
):
    embedding_server.baseline_similarity = 0.75
    make_indexed_memory("refund")
    backfill.backfill_vectors(60)

    assert (
        search_relevant_texts(bot, None, "reimbursement"),
        search_relevant_texts(bot, None, "weather"),
    ) == (["refund"], [])


def test_an_unresponsive_endpoint_times_out_once_and_recall_falls_back_to_keywords(
    embedding_server, settings, bot, user, make_indexed_memory
):
    make_indexed_memory("Is a nurse", user, kind=Kind.IDENTITY)
    make_indexed_memory("Refunds take five days")
    backfill.backfill_vectors(60)
    settings.EMBEDDING_WAIT_MILLISECONDS = 100
    embedding_server.unblocked.clear()

    blocks = [build_memory_block(bot, user, f"refund {number}").text for number in range(3)]

    assert all("Is a nurse" in block and "five days" in block for block in blocks)
    assert "refund 1" not in embedding_server.texts
    assert embedding_registry.get_embedder_status().state == "failed"
    embedding_server.unblocked.set()
    backfill.backfill_vectors(60)
    assert embedding_registry.get_embedder_status().state == "ready"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"status": 401}, "HTTP 401"),
        ({"status": 400}, "HTTP 400"),
        ({"body": b"<html>"}, "not a list of embeddings"),
        ({"body": b'{"data": [{"embedding": [1, 2]}]}'}, "one vector for each text"),
    ],
)
def test_an_endpoint_failure_is_reported_without_user_text(
    embedding_server, bot, user, make_indexed_memory, caplog, fault, cause
):
    vars(embedding_server).update(fault)
    make_indexed_memory("kayak", user)

    backfill.backfill_vectors(60)

    assert cause in embedding_registry.get_embedder_status().error
    assert search_relevant_texts(bot, user, "kayak") == ["kayak"]
    assert "kayak" not in caplog.text


def test_the_batch_limit_is_respected_and_a_rejected_text_does_not_block_the_others(
    embedding_server, user, make_indexed_memory
):
    embedding_server.rejected_substring = "forbidden"
    rejected = make_indexed_memory("forbidden", user)
    for number in range(24):
        make_indexed_memory(f"fact {number}", user)

    backfill.backfill_vectors(60)

    assert [entry.pk for entry in SearchEntry.objects.filter(vector=None)] == [rejected.pk]
    assert embedding_registry.get_embedder_status().state == "ready"


def test_text_of_a_user_without_consent_is_not_sent_to_the_endpoint(
    embedding_server, bot, make_indexed_memory
):
    bob = EndUser.objects.create(bot=bot, external_id="bob", consent=Consent.WITHDRAWN)
    make_indexed_memory("private fact", bob)
    make_indexed_memory("Refunds take five days")
    backfill.backfill_vectors(60)

    assert "five days" in build_memory_block(bot, bob, "private refund").text
    assert search_servable_memories(bot, "private refund", user=bob)
    assert not any("private" in text for text in embedding_server.texts)


def test_the_chat_api_key_is_not_sent_to_the_embedding_endpoint(embedding_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "chat-key")

    assert embedding_registry.prepare_embedder()
    assert set(embedding_server.keys) == {"Bearer none"}


def test_a_failed_download_falls_back_to_keywords_until_a_later_backfill(
    local_model, settings, tmp_path, monkeypatch, bot, user, make_indexed_memory
):
    original_cache_directory, settings.CACHE_DIR = settings.CACHE_DIR, tmp_path / "cache"
    with monkeypatch.context() as patch:
        patch.setattr(LocalEmbedder, "name", str(tmp_path))  # contains no model files
        make_indexed_memory("Lives in Shanghai", user)
        assert embedding_registry.get_embedder_status().state == "downloading"
        assert not settings.CACHE_DIR.exists()

        assert embedding_registry.prepare_embedder() is False
        assert "could not be installed" in embedding_registry.get_embedder_status().error
        assert (
            search_relevant_texts(bot, user, "Shanghai"),
            search_relevant_texts(bot, user, "住在上海"),
        ) == (["Lives in Shanghai"], [])

    settings.CACHE_DIR = original_cache_directory
    backfill.backfill_vectors(60)
    assert search_relevant_texts(bot, user, "住在上海") == ["Lives in Shanghai"]


def test_switching_to_the_english_model_re_embeds_all_memories(
    local_model, settings, bot, user, make_indexed_memory
):
    make_indexed_memory("Is allergic to peanuts", user)
    make_indexed_memory("Drives a red pickup", user)
    settings.EMBEDDING_MODEL = "local-english"
    assert embedding_registry.prepare_embedder()
    assert embedding_registry.get_embedder_status() == embedding_registry.EmbedderStatus(
        "embedding", "local-english", embedded_count=0, total_count=2
    )

    backfill.backfill_vectors(60)

    assert embedding_registry.get_embedder_status().state == "ready"
    assert search_relevant_texts(bot, user, "any food allergies?") == ["Is allergic to peanuts"]


def test_bulk_created_english_memories_are_immediately_searchable_in_chinese(
    local_model, admin_api, bot, user
):
    texts = [*(f"Walked the coast path on day {day}" for day in range(60)), "Is allergic to peanuts"]
    memories = [{"kind": "preference", "user_id": "ann", "text": text} for text in texts]

    assert admin_api.call("post", "memories", memories).status_code == 201

    assert search_relevant_texts(bot, user, "对花生过敏") == ["Is allergic to peanuts"]
