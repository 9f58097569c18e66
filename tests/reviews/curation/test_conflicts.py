"""Tests resolving and merging memory pairs, and word diffs."""

from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from memories import changes
from memories.models import Flag, Memory, Status
from reviews.curation.diffs import compute_word_diff, render_diff_html
from tests.support.dashboard import get_toast
from tests.support.factories import (
    get_servable_texts,
    make_card,
    make_change,
    make_fact,
    reload_row,
    to_queryset,
)

INITIAL_VERSIONS = {"first_version": 1, "second_version": 1}
PAIR_FIELDS_BY_SCENARIO = {
    "replaced": ({"status": Status.SUPERSEDED, "topic": 1}, {"topic": 1, "flags": [Flag.CONFLICT]}),
    "pending": ({"topic": 1}, {"status": Status.PENDING, "topic": 1, "flags": [Flag.CONFLICT]}),
    "duplicate": ({}, {"flags": [Flag.DUPLICATE]}),
}


@pytest.fixture(params=PAIR_FIELDS_BY_SCENARIO)
def pair(request, user):
    old_fields, new_fields = PAIR_FIELDS_BY_SCENARIO[request.param]
    old = make_fact(user, "穿M码", occurred_at=timezone.now() - timedelta(days=9), **old_fields)
    similar_to = old if request.param == "duplicate" else None
    return old, make_fact(user, "穿L码", similar_to=similar_to, **new_fields)


def get_memory_states():
    return set(Memory.objects.values_list("text", "status", "times_seen"))


@pytest.mark.parametrize(
    ("keep", "expected_texts"),
    [("older", {"穿M码"}), ("newer", {"穿L码"}), ("both", {"穿M码", "穿L码"}), ("neither", set())],
)
def test_resolution_serves_the_kept_memories_and_is_undone_as_one_change(
    curator, bot, user, pair, keep, expected_texts
):
    initial_states = get_memory_states()
    response = curator.post("conflicts:settle", pair[0].pk, pair[1].pk, keep=keep, **INITIAL_VERSIONS)
    assert get_servable_texts(bot, user) == expected_texts
    assert not bot.memories.conflicting_or_duplicate().exists()

    curator.client.post(get_toast(response)["undo"])
    assert get_memory_states() == initial_states
    assert bot.memories.conflicting_or_duplicate().get() == pair[1]


def test_merge_serves_one_memory_with_the_posted_text(curator, bot, user, pair):
    initial_states = get_memory_states()
    response = curator.post(
        "conflicts:merge", pair[0].pk, pair[1].pk, text="上衣M，裤子L", kind="preference", **INITIAL_VERSIONS
    )
    assert get_servable_texts(bot, user) == {"上衣M，裤子L"}
    assert reload_row(pair[1]).times_seen == 2
    assert not bot.memories.conflicting_or_duplicate().exists()

    curator.client.post(get_toast(response)["undo"])
    assert get_memory_states() == initial_states


@pytest.mark.parametrize("edited_index", [0, 1])
def test_resolution_and_merge_are_rejected_if_either_version_is_stale(curator, bot, pair, edited_index):
    changes.edit_memories(to_queryset(pair[edited_index]), make_change(bot), text="穿XL码")
    initial_states, ids = get_memory_states(), [memory.pk for memory in pair]
    assert curator.post("conflicts:settle", *ids, keep="neither", **INITIAL_VERSIONS).status_code == 409
    merge_response = curator.post(
        "conflicts:merge", *ids, text="merged text", kind="preference", **INITIAL_VERSIONS
    )
    assert "changed after you opened it" in merge_response.text
    assert "merged text" in merge_response.text
    assert get_memory_states() == initial_states


def test_conflict_list_marks_only_the_characters_that_differ(viewer, pair):
    text = viewer.get_text("conflicts:list")
    assert "穿<del>M</del>码" in text
    assert "穿<ins>L</ins>码" in text


def test_resolving_a_fact_with_a_card_returns_400(curator, bot, user):
    ids = make_fact(user, "Prefers email").pk, make_card(bot, "Said 15 days").pk
    assert curator.post("conflicts:settle", *ids, keep="newer", **INITIAL_VERSIONS).status_code == 400
    assert len(get_servable_texts(bot, user)) == 2


def test_diff_does_not_split_words_or_numbers_and_escapes_html():
    assert (
        render_diff_html("Up to 1,500 <b>", "Up to 1,800 <b>")
        == "Up to <del>1,500</del><ins>1,800</ins> &lt;b&gt;"
    )
    assert render_diff_html("可以退货", "不可以退货") == "<ins>不</ins>可以退货"


@given(*[st.text("穿码不 ab1.,\n_", max_size=30)] * 2)
def test_diff_segments_reconstruct_both_texts(old, new):
    pairs = list(compute_word_diff(old, new))
    assert (
        "".join(old_segment for old_segment, _ in pairs),
        "".join(new_segment for _, new_segment in pairs),
    ) == (old, new)
