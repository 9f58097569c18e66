"""Buffering, writing and pruning of the serving log."""

import threading
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from memories.models import Consent, Conversation, EndUser, Serving, ServingTotal
from memories.recall import serving_log


@pytest.fixture
def delayed_flush(settings):
    settings.SERVING_LOG_DELAY_SECONDS = 3600
    yield
    serving_log.flush_serving_log()


def test_servings_in_one_conversation_share_a_row_that_links_to_it_once_stored(
    bot, user, make_indexed_memory
):
    fact, unserved = make_indexed_memory("Owns a kayak", user), make_indexed_memory("Keeps bees", user)
    for conversation_id in ("c1", "c1", "c2", None):
        serving_log.record_servings(bot, [fact], user=user, conversation_id=conversation_id)

    now = timezone.now()
    conversation = Conversation.objects.create(
        bot=bot,
        user=user,
        external_id="c1",
        digest=bot.compute_digest("conversation", "c1"),
        started_at=now,
        last_message_at=now,
    )

    assert [(row.memory, row.user, row.times) for row in Serving.objects.for_conversation(conversation)] == [
        (fact, user, 2)
    ]
    assert (fact.servings.count(), fact.usage.times_served) == (3, 4)
    assert list(user.memories.filter(usage=None)) == [unserved]


def test_recording_runs_no_query_until_the_flush(
    delayed_flush, bot, user, make_indexed_memory, django_assert_num_queries
):
    fact = make_indexed_memory("Owns a kayak", user)

    with django_assert_num_queries(0):
        serving_log.record_servings(bot, [fact], user=user)
    serving_log.flush_serving_log()

    assert fact.usage.times_served == 1


def test_a_serving_to_a_user_without_consent_is_logged_anonymously(bot, make_indexed_memory):
    serving_log.record_servings(
        bot, [make_indexed_memory("card")], user=EndUser.objects.create(bot=bot, external_id="bob")
    )

    assert Serving.objects.get().user is None


@pytest.mark.parametrize(
    "remove_users", [lambda users: users.delete(), lambda users: users.update(consent=Consent.WITHDRAWN)]
)
def test_a_user_deleted_or_withdrawn_before_the_flush_is_not_logged(
    delayed_flush, bot, user, make_indexed_memory, remove_users
):
    card = make_indexed_memory("card")
    serving_log.record_servings(
        bot, [card, make_indexed_memory("Owns a kayak", user)], user=user, conversation_id="c1"
    )

    remove_users(EndUser.objects.all())
    serving_log.flush_serving_log()

    assert not Serving.objects.exists()
    assert card.usage.times_served == 1


def test_pruning_deletes_expired_and_orphaned_rows_and_keeps_the_totals(bot, user, make_indexed_memory):
    old, recent, purged = (make_indexed_memory(text, user) for text in ("old", "recent", "purged"))
    serving_log.record_servings(bot, [old, recent, purged], user=user)
    old.servings.update(
        first_served_at=timezone.now() - serving_log.SERVING_LOG_RETENTION - timedelta(days=1)
    )
    purged.entry.delete()
    connection.cursor().execute("DELETE FROM memories_memory WHERE id = %s", [purged.pk])

    serving_log.prune_serving_log()

    assert [row.memory_id for row in Serving.objects.all()] == [recent.pk]
    assert {row.pk for row in ServingTotal.objects.all()} == {old.pk, recent.pk}


@pytest.mark.usefixtures("transactional_db")
def test_a_flush_that_hits_the_lock_timeout_is_retried(settings, bot, make_indexed_memory):
    card = make_indexed_memory("card")
    serving_log.record_servings(bot, [card])
    settings.SERVING_LOG_DELAY_SECONDS = 0.01

    def wait_for_flush():
        for timer in [
            thread for thread in threading.enumerate() if getattr(thread, "interval", None) == 0.01
        ]:
            timer.join()

    with transaction.atomic():
        ServingTotal.objects.select_for_update().get()
        serving_log.record_servings(bot, [card])
        wait_for_flush()
        assert ServingTotal.objects.get().times_served == 1
    wait_for_flush()

    assert ServingTotal.objects.get().times_served == 2
