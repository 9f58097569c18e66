"""`example_queries` and `always_include` through the API, forms, files, history and erasure."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from memories import changes
from memories.bots import create_bot
from memories.imports.readers.example_cells import format_example_cell, parse_example_cell
from memories.models import Bot, Flag, Import, Kind, Memory
from memories.privacy.erasure import erase_user
from reviews.models import OperatorRole
from tests.support.chats import find_tables_containing, post_conversation
from tests.support.dashboard import DashboardClient
from tests.support.factories import make_card, make_change, reload_row, to_queryset
from tests.support.jobs import run_queued_jobs
from tests.support.operators import make_operator

CARD = {"issue_type": "policy_error", "issue_description": "Said opened goods can be returned"}


def import_csv(dashboard, content):
    """Upload and import `content` through `dashboard`, and return the text of the preview page."""
    dashboard.post("imports:upload", file=SimpleUploadedFile("cards.csv", content))
    job = Import.objects.latest("pk")
    preview = dashboard.get_text("imports:preview", job.pk)
    dashboard.post("imports:preview", job.pk, start="", consent="granted")
    run_queued_jobs()
    return preview


def test_admin_api_normalizes_and_returns_both_fields(admin_api):
    queries = [" Can I  return it? ", "", "can i return it", "能退吗"]
    card = admin_api.post("memories", **CARD, example_queries=queries, always_include=True).json()
    assert (card["example_queries"], card["always_include"]) == (["Can I return it?", "能退吗"], True)
    edited = admin_api.patch(f"memories/{card['id']}", always_include=False).json()
    assert (edited["example_queries"], edited["always_include"]) == (card["example_queries"], False)
    assert "always_include" not in Memory.objects.get().details


@pytest.mark.parametrize(
    ("queries", "message"),
    [
        ([f"Question {index}" for index in range(13)], "at most 12"),
        (["x" * 201], "200 characters"),
        ("x", "list"),
    ],
)
def test_admin_api_rejects_invalid_examples(admin_api, queries, message):
    response = admin_api.post("memories", **CARD, example_queries=queries)
    assert response.status_code == 400
    assert message in response.text


def test_bot_key_sets_examples_but_not_always_include(api):
    post_conversation(api, "I tore the box open yesterday.", "Fine", id="c1")
    queries = ["Can I return it?", "I tore the box open yesterday", "Mail me at ann@example.com"]
    output = CARD | {"has_issue": True, "example_queries": queries, "always_include": True}
    (card,) = api.post("reflections", user_id="ann", conversation_id="c1", output=output).json()["memories"]
    assert (card["example_queries"], card["always_include"]) == (["Can I return it?"], False)


def test_merge_combines_both_fields_and_undo_restores_them(bot, admin_api):
    older = make_card(bot, "Wrong return rule", details={"example_queries": ["One?", "Two?"]})
    newer = make_card(bot, "Bad rule", details={"example_queries": ["two", "Three?"], "always_include": True})
    change_id = admin_api.post(f"memories/{older.pk}/merge", other=newer.pk).json()["change_id"]
    assert reload_row(older).details == {
        "example_queries": ["One?", "Two?", "Three?"],
        "always_include": True,
    }
    changes.undo_change(bot.changes.get(pk=change_id), make_change(bot))
    assert reload_row(older).details == older.details


def test_rewording_preserves_both_fields(bot):
    card = make_card(bot, "Old", details={"example_queries": ["One?"], "always_include": True})
    newer = Memory(bot=bot, kind=Kind.EXPERIENCE, text="New", issue_type="fact_error", confidence=1)
    changes.reword_memories(to_queryset(card), make_change(bot), newer)
    assert (reload_row(card).text, reload_row(card).details) == ("New", card.details)


def test_form_edit_appears_in_history_and_release_diff(bot, curator, admin_api):
    card = make_card(bot, "Wrong return rule")
    assert admin_api.post("releases", name="v1", despite_blockers=True).status_code == 201
    fields = {"text": card.text, "issue_type": card.issue_type, "version": 1, "always_include": "on"}
    curator.post("memory:edit", card.pk, **fields, example_queries="<b>One?\r\n\r\nTwo?")
    assert reload_row(card).details == {"example_queries": ["<b>One?", "Two?"], "always_include": True}
    release_id = admin_api.post("releases", name="v2", despite_blockers=True).json()["id"]
    for page in (curator.get_text("history:list"), curator.get_text("releases:detail", release_id)):
        assert "&lt;b&gt;One? · Two?" in page
        assert "Always include" in page


def test_settings_page_saves_card_sensitivity(bot, admin):
    fields = {"serve_threshold": 0.7, "block_tokens": 800, "card_sensitivity": "high"}
    admin.post("settings:general", section="serving", **fields)
    assert reload_row(bot).card_sensitivity == Bot.CardSensitivity.HIGH


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Can I return it?\r\n\nRefund; or swap?", ["Can I return it?", "Refund; or swap?"]),
        ("- One\n• Two\n3. Three\n（4）四", ["One", "Two", "Three", "四"]),
        ("1、能退吗 2、1.5米的能换吗", ["能退吗", "1.5米的能换吗"]),
        ("能退吗；能换吗；", ["能退吗", "能换吗"]),
        ("One | Two", ["One", "Two"]),
        ("Can I return it? Is it free?", ["Can I return it?", "Is it free?"]),
        ("内衣、袜子能退吗、能换吗", ["内衣、袜子能退吗", "能换吗"]),
        ("“能退吗”，“能换吗”", ["能退吗", "能换吗"]),
        ('["One; two", "Three"]', ["One; two", "Three"]),
        ("", []),
    ],
)
def test_cell_is_parsed_into_example_queries(cell, expected):
    assert parse_example_cell(cell) == expected
    assert parse_example_cell(format_example_cell(expected)) == expected


@pytest.mark.parametrize(
    "queries", [["能退吗", "Yes; or no?"], ["Is it? Really; truly?"], ["-5 OK?", "1. x"]]
)
def test_card_fields_round_trip_through_export_and_import(bot, curator, queries):
    card = make_card(bot, "Wrong return rule", details={"example_queries": queries, "always_include": True})
    content = b"".join(curator.get("exports:memories").streaming_content)
    other_bot = create_bot("other").bot
    preview = import_csv(
        DashboardClient(make_operator(other_bot, OperatorRole.CURATOR, "li"), other_bot), content
    )
    assert queries[0] in preview
    assert other_bot.memories.get().details == card.details


def test_import_reports_invalid_rows_and_flags_personal_data(bot, curator):
    excess_queries = ";".join(f"Question {index}" for index in range(13))
    rows = [
        "问题类型,问题描述,示例问题,始终提供",
        f"事实错误,运费说错了,{excess_queries},",
        "事实错误,尺码说错了,,maybe",
        "事实错误,退货期限说错了,打13800000000能退吗,否",
    ]
    preview = import_csv(curator, "\n".join(rows).encode())
    assert "at most 12" in preview
    assert "always_include must be true or false" in preview
    assert Flag.PERSONAL_DATA in bot.memories.get().flags


def test_erasure_removes_the_users_sentence_from_examples_and_keeps_the_card(bot, api, admin_api, curator):
    sentence = "Can I send back the quokka headphones I unboxed"
    post_conversation(api, f"{sentence}?", "No")
    card = make_card(bot, "Wrong return rule", details={"example_queries": ["Can I return it?"]})
    curator.post("cards:add-example", card.pk, question=sentence, version=1)
    admin_api.post("releases", name="v1", despite_blockers=True)
    assert "reviews_releasedcard" in find_tables_containing("quokka")
    erase_user(bot, "ann", actor="tester")
    assert find_tables_containing("quokka") == []
    assert reload_row(card).example_queries == ["Can I return it?"]
