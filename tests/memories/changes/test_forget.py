"""A forgotten memory leaves service and prompts at once, and is purged after seven days unless restored."""

from datetime import timedelta

import pytest
from django.db.models import F

from memories import changes, tasks
from memories.exceptions import StaleVersionError
from memories.models import Action, Kind, Memory, Status
from tests.support.chat_server import make_operation_payload, make_operations_reply
from tests.support.chats import find_tables_containing, get_memory_block, post_and_reflect
from tests.support.factories import make_card, make_change, make_fact, reload_row, to_queryset

MESSAGE_TEXTS = ("I live at 12 Quince Street. Is shipping free?", "Shipping to Quince Street is free.")


@pytest.fixture
def address(api, chat_model):
    operation = make_operation_payload("add", "I live at 12 Quince Street", "Lives at 12 Quince Street")
    reply = make_operations_reply(operation, summary="Asked about shipping to Quince Street", relies_on={})
    chat_model.queue_replies("notes", reply)
    post_and_reflect(api, *MESSAGE_TEXTS, id="first")
    return Memory.objects.get(text="Lives at 12 Quince Street")


def post_forget(api, memory, user_id="ann"):
    return api.post("forget", user_id=user_id, memory_id=memory.pk)


def run_purge_task_after(**duration):
    Memory.objects.filter(status=Status.FORGOTTEN).update(decided_at=F("decided_at") - timedelta(**duration))
    tasks.purge_forgotten()


def test_forget_overrides_an_approval_and_is_idempotent(api, admin_api, bot, address):
    admin_api.post(f"memories/{address.pk}/approve")

    first, second = post_forget(api, address), post_forget(api, address)

    assert (first.status_code, first.json()["status"], second.json()) == (200, "forgotten", first.json())
    assert "Quince" not in get_memory_block(api)
    assert bot.changes.filter(action=Action.FORGET).count() == 1
    admin_api.post(f"memories/{bot.memories.get(kind=Kind.REVIEW).pk}/approve")
    assert "Quince" not in get_memory_block(api)


def test_memory_of_another_owner_returns_404(api, bot, address):
    card = make_card(bot, "Quoted the wrong return period")

    responses = [
        post_forget(api, address, "bob"),
        post_forget(api, card),
        api.post("forget", user_id="ann", memory_id=card.pk + 1),
    ]

    assert [response.status_code for response in responses] == [404] * 3
    assert not bot.changes.filter(action=Action.FORGET).exists()


@pytest.mark.parametrize(
    "body", [{"user_id": "ann"}, {"memory_id": 1}, {"user_id": "ann", "memory_id": 2**70}]
)
def test_invalid_request_returns_400(api, body):
    assert api.post("forget", **body).status_code == 400


def test_continued_conversation_does_not_send_the_forgotten_words(api, chat_model, address):
    post_forget(api, address)
    request_count = len(chat_model.get_prompts())

    post_and_reflect(api, *MESSAGE_TEXTS, "Do you also sell teapots?", "Yes, in blue.", id="first")

    prompts = str(chat_model.get_prompts()[request_count:])
    assert "teapots" in prompts
    assert "Quince" not in prompts


def test_forgotten_memory_is_purged_after_seven_days(api, bot, address):
    post_forget(api, address)

    run_purge_task_after(days=6, hours=23)
    assert reload_row(address).status == Status.FORGOTTEN

    run_purge_task_after(hours=2)
    assert find_tables_containing("quince") == []
    assert bot.tombstones.get(memory_id=address.pk).forgotten_at is not None


def test_scheduled_purge_keeps_a_later_statement_with_equal_text(api, address):
    post_forget(api, address)
    restated = make_fact(address.user, address.text)

    run_purge_task_after(days=8)

    assert list(Memory.objects.exclude(kind=Kind.REVIEW)) == [restated]


@pytest.mark.parametrize("method", ["restore", "undo"])
def test_restoring_serves_the_memory_and_its_card_and_cancels_the_purge(api, admin_api, bot, address, method):
    duplicate = make_fact(address.user, "Home is on Quince Street")
    changes.merge_memories(to_queryset(duplicate), make_change(bot), target_ids={duplicate.pk: address.pk})
    post_forget(api, address)
    assert reload_row(duplicate).status == Status.FORGOTTEN

    if method == "restore":
        response = admin_api.post(f"memories/{address.pk}/restore")
    else:
        response = admin_api.post(f"changes/{bot.changes.get(action=Action.FORGET).pk}/undo")
    run_purge_task_after(days=8)

    assert response.status_code == 200
    assert get_memory_block(api).count("Quince") == 2
    assert (reload_row(duplicate).status, reload_row(address).forgotten_at) == (Status.SUPERSEDED, None)


def test_forget_restores_no_predecessor(api, bot, user):
    make_fact(user, "Lives in Suzhou", status=Status.SUPERSEDED, topic=1)

    post_forget(api, make_fact(user, "Lives in Xiamen", topic=1), user.external_id)
    run_purge_task_after(days=8)

    assert bot.memories.get().status == Status.SUPERSEDED


@pytest.mark.parametrize(
    "decide", [changes.approve_memories, changes.reject_memories, changes.expire_memories]
)
def test_other_decisions_do_not_change_a_forgotten_memory(api, bot, address, decide):
    post_forget(api, address)

    with pytest.raises(StaleVersionError):
        decide(to_queryset(address), make_change(bot))
    assert not to_queryset(address).approvable().exists()


def test_admin_api_names_the_status_that_prevents_a_change(api, admin_api, address):
    assert admin_api.post(f"memories/{address.pk}/restore").status_code == 409
    post_forget(api, address)

    response = admin_api.post(f"memories/{address.pk}/approve")

    assert (response.status_code, response.json()["code"]) == (409, "forgotten")
    assert admin_api.get("memories", status="forgotten").json()["results"][0]["purge_due_at"]
