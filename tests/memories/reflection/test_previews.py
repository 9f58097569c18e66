"""Preview re-runs and applying their proposals."""

import pytest

from memories import changes
from memories.exceptions import DomainError
from memories.models import Memory
from memories.reflection import previews
from reviews.conversations import reruns
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.chats import find_tables_containing, get_outcomes, post_and_reflect
from tests.support.factories import get_servable_texts, make_change, to_queryset
from tests.support.jobs import run_queued_jobs

INITIAL_TEXTS = {"Keeps bees", "Lives in Suzhou", "Sails"}


@pytest.fixture
def preview(api, bot, chat_model, settings):
    """Return a preview run that keeps one fact, rewords one, omits one and adds one."""
    bees_quote, home_quote, wool_quote = "I keep bees", "I live in Suzhou", "I am allergic to wool"
    chat_model.queue_replies(
        "notes",
        make_notes_reply(
            make_fact_payload("Keeps bees", bees_quote),
            make_fact_payload("Lives in Suzhou", home_quote),
            make_fact_payload("Sails", "I sail"),
        ),
    )
    post_and_reflect(api, f"{bees_quote}. {home_quote}. I sail. {wool_quote}.")
    settings.OTHER_CHAT_MODELS = ["better"]
    chat_model.queue_replies(
        "notes",
        make_notes_reply(
            make_fact_payload("Keeps bees", bees_quote),
            make_fact_payload("Lives in Suzhou now", home_quote),
            make_fact_payload("Allergic to wool", wool_quote),
        ),
    )
    rerun = reruns.start_rerun(
        bot, bot.conversations.all(), "ann", model="better", guidance="Mind allergies."
    )
    run_queued_jobs()
    return rerun.runs.get()


def test_preview_reports_outcomes_without_changing_memories(bot, user, chat_model, preview):
    assert get_outcomes(preview) == ["known", "reworded", "added", "unsupported"]
    assert (get_servable_texts(bot, user), bot.changes.count()) == (INITIAL_TEXTS, 1)
    assert chat_model.requests[1]["model"] == "better" and "Mind allergies." in chat_model.get_prompts()[1]
    assert preview.conversation.last_run != preview


def test_applying_all_proposals_is_one_undoable_change(bot, user, preview):
    assert previews.apply_run_proposals(preview, "ann") == 3
    assert get_servable_texts(bot, user) == {"Keeps bees", "Lives in Suzhou now", "Allergic to wool"}
    assert previews.apply_run_proposals(preview, "ann") == 0
    changes.undo_change(preview.changes.get(), make_change(bot))
    assert get_servable_texts(bot, user) == INITIAL_TEXTS


def test_selected_proposals_are_applied_alone(bot, user, preview):
    previews.apply_run_proposals(preview, "ann", [preview.items.get(outcome="added").pk])
    assert get_servable_texts(bot, user) == INITIAL_TEXTS | {"Allergic to wool"}


def test_a_decision_made_after_the_preview_is_not_overwritten(bot, user, preview):
    changes.edit_memories(
        to_queryset(Memory.objects.get(text="Lives in Suzhou")), make_change(bot), text="Lives in Wuxi"
    )
    changes.approve_memories(to_queryset(Memory.objects.get(text="Sails")), make_change(bot))
    assert previews.apply_run_proposals(preview, "ann") == 1
    assert get_servable_texts(bot, user) == {"Keeps bees", "Lives in Wuxi", "Sails", "Allergic to wool"}


def test_purge_deletes_the_text_from_previews(bot, preview):
    changes.purge_memories(to_queryset(Memory.objects.get(text="Lives in Suzhou")), make_change(bot))
    assert find_tables_containing("Lives in Suzhou") == []


def test_rerun_rejects_an_unconfigured_model(bot, chat_model):
    with pytest.raises(DomainError, match="not configured"):
        reruns.start_rerun(bot, bot.conversations.all(), "ann", model="any")


def test_previews_applied_together_are_compared_with_each_other(api, bot, user, chat_model):
    texts = ["I moved to Xiamen", "I live in Suzhou"]
    chat_model.set_relation("replaces", *texts)
    for text, month in zip(texts, (6, 3), strict=True):
        post_and_reflect(api, text, at=f"2025-0{month}-01T00:00:00Z")
    chat_model.default_replies["notes"] = lambda request: make_notes_reply(
        *(make_fact_payload(text) for text in texts if text in str(request))
    )
    rerun = reruns.start_rerun(bot, bot.conversations.all(), "ann")
    run_queued_jobs()
    for run in rerun.runs:
        previews.apply_run_proposals(run, "ann")
    assert get_servable_texts(bot, user) == {"I moved to Xiamen"}
