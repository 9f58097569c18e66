"""Tests the history pages and reverting a revision."""

from memories import changes
from tests.support.factories import make_card, make_change, make_fact, reload_row, to_queryset


def test_history_shows_actor_reason_and_diff(viewer, bot):
    card = make_card(bot, "退货期限说错", details={"correct_approach": "签收后15天内"})
    changes.edit_memories(
        to_queryset(card),
        make_change(bot, "mei", "policy changed"),
        details={"correct_approach": "签收后7天内"},
    )
    changes.retype_memories(to_queryset(card), make_change(bot), "fact_error")
    for text in (viewer.get_text("history:list"), viewer.get_text("memories:detail", card.pk)):
        assert "<strong>mei</strong>" in text
        assert "policy changed" in text
        assert "签收后<del>15</del><ins>7</ins>天内" in text
        assert "Policy error → Fact error" in text
    assert [entry.change.actor for entry in viewer.get("history:list", action="edit").context["entries"]] == [
        "mei"
    ]


def test_revert_discards_later_revisions_and_requires_the_current_version(curator, bot, user):
    memory = make_fact(user, "First")
    for text in ("Second", "Third"):
        changes.edit_memories(to_queryset(memory), make_change(bot), text=text)
    first_edit = memory.revisions.order_by("id")[1]

    assert curator.post("history:revert", first_edit.pk, version=2).status_code == 409
    assert reload_row(memory).text == "Third"
    curator.post("history:revert", first_edit.pk, version=3)
    assert reload_row(memory).text == "First"


def test_purged_memory_pages_show_the_reason_but_no_text(viewer, bot, user):
    memory = make_fact(user, "Keeps bees")
    changes.edit_memories(to_queryset(memory), make_change(bot), text="Keeps wasps")
    changes.purge_memories(to_queryset(memory), change := make_change(bot, "mei", "asked to"))
    for page in [("history:list",), ("history:change", change.pk), ("memories:detail", memory.pk)]:
        text = viewer.get_text(*page)
        assert "asked to" in text
        assert "Keeps" not in text
