"""Operators' decisions persist through concurrent merges and later review cards."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from memories import changes
from memories.models import Kind, Memory
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.chats import get_outcomes, post_and_reflect, post_conversation
from tests.support.factories import get_servable_texts, make_change, reload_row
from tests.support.jobs import run_queued_jobs


def has_lock_waiter():
    with connection.cursor() as cursor:
        cursor.execute("SELECT FROM pg_locks WHERE NOT granted")
        return cursor.rowcount > 0


@pytest.mark.parametrize(
    ("decide", "outcome"),
    [
        (changes.purge_memories, "purged"),
        (changes.reject_memories, "rejected"),
        (lambda *args: changes.edit_memories(*args, text="Keeps wasps"), "edited"),
    ],
)
def test_decision_committed_during_a_merge_is_respected(
    transactional_db, api, bot, chat_model, decide, outcome
):
    chat_model.default_replies["notes"] = make_notes_reply(make_fact_payload("Keeps bees", "I keep bees"))
    post_and_reflect(api, "I keep bees")
    conversation = post_conversation(api, "I keep bees")

    def run_worker():
        run_queued_jobs()
        connection.close()

    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        decide(Memory.objects.all(), make_change(bot))
        future = pool.submit(run_worker)
        while not (future.done() or has_lock_waiter()):
            time.sleep(0.01)

    run = reload_row(conversation).last_run
    assert (run.status, get_outcomes(run)) == ("done", [outcome])


@pytest.mark.parametrize("decide", [changes.purge_memories, changes.reject_memories])
def test_review_card_that_repeats_a_purged_or_rejected_fact_is_withheld(api, bot, user, chat_model, decide):
    fact = make_fact_payload("Keeps honey bees", "I keep honey bees")
    chat_model.queue_replies(
        "notes", make_notes_reply(fact), make_notes_reply(fact, summary="Wants a hat for the bees she keeps")
    )
    post_and_reflect(api, "I keep honey bees")
    decide(Memory.objects.all(), make_change(bot))
    post_and_reflect(api, "I keep honey bees and want a hat")
    assert get_servable_texts(bot, user) == set() and Memory.objects.filter(kind=Kind.REVIEW).exists()


def test_new_fact_is_stored_when_it_shares_a_quote_with_an_omitted_fact(api, bot, user, chat_model):
    message_text = "I keep bees and live in Suzhou"
    chat_model.queue_replies(
        "notes",
        make_notes_reply(make_fact_payload("Keeps bees", message_text)),
        make_notes_reply(make_fact_payload("Lives in Suzhou", message_text)),
    )
    post_and_reflect(api, message_text, id="c1")
    post_and_reflect(api, message_text, "Noted.", "Do you ship there?", id="c1")
    assert get_servable_texts(bot, user) == {"Keeps bees", "Lives in Suzhou"}
