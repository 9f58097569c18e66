"""Tests that the number of queries of a page does not depend on the number of rows."""

import itertools

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories import changes
from memories.models import EndUser, Evidence, Flag, Kind, Memory, Status
from tests.support.chats import post_conversation
from tests.support.factories import make_card, make_change, make_fact, to_queryset

PAGES = [
    "queue:review",
    "conflicts:list",
    "users:list",
    "users:profile user",
    "users:timeline user",
    "users:block user",
    "cards:list",
    "memories:list",
    "memories:detail memory",
    "history:list",
    "history:change change",
]
conflict_group_ids = itertools.count(1)


def add_rows_of_each_type(api, bot, user, memory, change):
    conflict_group_id = next(conflict_group_ids)
    conversation = post_conversation(api, "I wear size L", "Noted")
    shared_fields = {"conversation": conversation, "topic": conflict_group_id}
    make_fact(user, "Size M", **shared_fields)
    conflicting_memory = make_fact(
        user, "Size L", status=Status.PENDING, flags=[Flag.CONFLICT], **shared_fields
    )
    make_fact(user, "Talked sizes", Kind.REVIEW, conversation=conversation, tags=["size"])
    for quoted_memory in (conflicting_memory, memory):
        Evidence.objects.create(
            memory=quoted_memory,
            conversation=conversation,
            position=0,
            quote="I",
            end=1,
            occurred_at=quoted_memory.occurred_at,
        )
    make_card(bot, "Wrong size", status=Status.PENDING)
    other_user = EndUser.objects.create(bot=bot, external_id=f"user {conflict_group_id}", consent="granted")
    changes.create_memories([Memory(user=other_user, kind=Kind.IDENTITY, text="Nurse")], change)
    changes.edit_memories(to_queryset(memory), make_change(bot), text=f"Text {conflict_group_id}")


@pytest.mark.parametrize("page", PAGES)
def test_query_counts_do_not_grow_with_rows(curator, api, bot, user, page):
    objects_by_name = {"user": user, "memory": make_fact(user, "Text"), "change": make_change(bot)}
    name, *arguments = page.split()

    def count_queries_after_adding(repeat_count):
        for _ in range(repeat_count):
            add_rows_of_each_type(api, bot, **objects_by_name)
        with CaptureQueriesContext(connection) as queries:
            curator.get_text(name, *(objects_by_name[argument].pk for argument in arguments))
        return len(queries)

    baseline_count = count_queries_after_adding(1)
    assert count_queries_after_adding(3) <= baseline_count
