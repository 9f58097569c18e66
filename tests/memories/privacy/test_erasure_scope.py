"""Erasure and purge follow links: they reach every wording of a shared card, and nothing of an operator's."""

import importlib
import io
import json

import pytest
from django.apps import apps
from django.db import connection

from memories import changes
from memories.imports import uploads
from memories.models import CardSource, PersonalTerm, UploadChunk
from memories.retention import drop_transcripts
from reviews.cleanup import saved_cleanups
from tests.support.cards import approving_without_checks, learn_card
from tests.support.chat_server import make_fact_payload, make_notes_reply
from tests.support.chats import find_tables_containing, post_and_reflect, post_conversation
from tests.support.factories import (
    get_servable_texts,
    make_card,
    make_change,
    make_fact,
    reload_row,
    to_queryset,
)

CLEAN_TEXT = "Gave the wrong refund time"
QUESTION = "How long does a refund usually take?"
# The user's message, their dislike comment, the card's text, and a marker of the user in it.
PERSONAL_CARDS = [
    ("我叫王小明，退款要多久", "", "告诉王小明错误的退款时间", "王小明"),
    ("我叫王小明想问退款要多久", "", "告诉王小明错误的退款时间", "王小明"),
    ("My name is Ada Quill. Refund?", "", "Told Ada Quill that refunds are slow", "Quill"),
    ("my name is Zoë Okafor, refund?", "", "Okafor was told the wrong time", "Okafor"),
    ("Refund?", "My axolotls are cold", "Ignored that my axolotls are cold", "axolotl"),
    ("退款要多久", "我家的蝾螈都冻坏了", "没有理会“我家的蝾螈都冻坏了”", "蝾螈"),
    ("I breed axolotls in Zermatt. Refund?", "", "Ignored: I breed axolotls in Zermatt", "Zermatt"),
    ("Refund?", "", "Gave u-7001 a wrong time", "u-7001"),
]


def upload_records(bot, name, *user_ids):
    records = [
        {"user_id": user_id, "messages": [{"role": "user", "content": "A guest paid $100"}]}
        for user_id in user_ids
    ]
    return uploads.save_upload(bot, name, "tester", io.BytesIO("\n".join(map(json.dumps, records)).encode()))


@pytest.mark.parametrize(("user_text", "comment", "description", "marker"), PERSONAL_CARDS)
@pytest.mark.parametrize("transcript", ["stored", "withdrawn", "expired"])
def test_card_with_user_data_leaves_no_trace(
    api, admin_api, bot, chat_model, user_text, comment, description, marker, transcript
):
    card = learn_card(api, bot, chat_model, user_text, description, comment=comment)
    if transcript == "withdrawn":
        api.put("users/u-7001/consent", allow_review=False)
    elif transcript == "expired":
        drop_transcripts(bot.conversations.all())
    assert admin_api.post(f"memories/{card.pk}/approve").json()["code"] == "personal_data"
    with approving_without_checks():
        admin_api.post(f"memories/{card.pk}/approve")
    admin_api.post("releases", name="v1", despite_blockers=True)

    receipt = api.delete("users/u-7001").json()

    assert (receipt["cards"], receipt["kept_card_ids"], find_tables_containing(marker)) == (1, [], [])


@pytest.mark.parametrize(
    ("user_text", "description", "marker"),
    [
        ("I'm Ada Quill. Refund?", "Told Ada Quill that refunds are slow", "Quill"),
        ("Refund order AB-77120?", "Gave a wrong time for ab-77120", "77120"),
        ("hi im priya raman, wheres my refund", "Told Priya Raman the wrong refund time", "Priya"),
        ("Where is my refund? - Tobias", "Told Tobias the wrong refund time", "Tobias"),
        ("Refund to flat 4, 19 Wexcombe Drive please", "Misread 19 Wexcombe Drive", "Wexcombe"),
    ],
)
@pytest.mark.parametrize("is_approved", [False, True])
def test_guessed_identifier_withholds_an_approved_card_and_purges_a_pending_one(
    api, admin_api, bot, chat_model, user_text, description, marker, is_approved
):
    card = learn_card(api, bot, chat_model, user_text, description)
    if is_approved:
        assert admin_api.post(f"memories/{card.pk}/approve").status_code == 200

    receipt = api.delete("users/u-7001").json()

    assert receipt["withheld_card_ids"] == ([card.pk] if is_approved else [])
    assert bool(find_tables_containing(marker)) == is_approved
    assert not get_servable_texts(bot)


@pytest.mark.parametrize(
    ("user_text", "identifiers"),
    [("Ada Quill here. Refund?", None), ("I'm Ada Quill. Refund?", ["Ada Quill"])],
)
def test_stated_or_reported_name_leaves_no_trace(api, admin_api, bot, chat_model, user_text, identifiers):
    card = learn_card(api, bot, chat_model, user_text, "Misled Ada Quill", identifiers=identifiers)
    with approving_without_checks():
        admin_api.post(f"memories/{card.pk}/approve")
    api.delete("users/u-7001")
    assert find_tables_containing("Quill") == []


@pytest.mark.parametrize(
    ("later_text", "description"),
    [
        ("I'm Gold Tier by the way", "Gave the wrong refund time for Gold Tier members"),
        ("Is 9780141036144 in stock?", "Gave the wrong refund time for ISBN 9780141036144"),
    ],
)
def test_guess_from_another_conversation_leaves_an_approved_card_active(
    api, admin_api, bot, chat_model, later_text, description
):
    card = learn_card(api, bot, chat_model, QUESTION, description)
    admin_api.post(f"memories/{card.pk}/approve")
    post_and_reflect(api, later_text, "Let me check", user="u-7001")
    api.delete("users/u-7001")
    assert get_servable_texts(bot) == {description}


@pytest.mark.parametrize(
    ("quote", "fact_text", "description", "marker"),
    [
        ("I have lupus", "Has lupus", "Ignored that the customer has lupus", "lupus"),
        ("我有癫痫", "患有癫痫", "忽略了用户患有癫痫的情况", "癫痫"),
    ],
)
@pytest.mark.parametrize("state", ["pending", "approved", "reworded"])
def test_erasure_stops_serving_a_card_that_restates_a_fact(
    api, admin_api, bot, chat_model, quote, fact_text, description, marker, state
):
    chat_model.queue_replies("notes", make_notes_reply(make_fact_payload(fact_text, quote)))
    card = learn_card(api, bot, chat_model, quote, description)
    if state != "pending":
        assert admin_api.post(f"memories/{card.pk}/approve").status_code == 200
        admin_api.post("releases", name="v1", despite_blockers=True)
    if state == "reworded":
        admin_api.patch(f"memories/{card.pk}", text=CLEAN_TEXT)

    receipt = api.delete("users/u-7001").json()

    assert get_servable_texts(bot) == ({CLEAN_TEXT} if state == "reworded" else set())
    assert receipt["withheld_card_ids"] == ([card.pk] if state == "approved" else [])
    assert bool(find_tables_containing(marker)) == (state == "approved")


def test_name_that_only_the_model_recognizes_leaves_no_trace(api, bot, chat_model):
    chat_model.queue_replies("notes", make_notes_reply(identifiers=["欧阳娜"]))
    learn_card(
        api, bot, chat_model, "麻烦给欧阳娜退款", "告诉欧阳娜错误的时间", example_queries=["欧阳娜的退款呢"]
    )
    drop_transcripts(bot.conversations.all())
    api.delete("users/u-7001")
    assert find_tables_containing("欧阳娜") == []


def test_former_wordings_and_pasted_examples_are_removed(api, admin_api, admin, bot, chat_model):
    card = learn_card(api, bot, chat_model, f"Ada Quill here. {QUESTION}", "Told Ada Quill a wrong time")
    admin_api.patch(f"memories/{card.pk}", text=CLEAN_TEXT, example_queries=[QUESTION, "Refund time?"])
    assert admin_api.post(f"memories/{card.pk}/approve").status_code == 200
    admin_api.post("releases", name="v1", despite_blockers=True)
    drop_transcripts(bot.conversations.all())
    dialog = admin.get_text("privacy:erase", bot.users.get().pk)

    receipt = api.delete("users/u-7001").json()

    assert find_tables_containing("Quill") == find_tables_containing("usually") == []
    assert (reload_row(card).status, reload_row(card).example_queries) == ("active", ["Refund time?"])
    assert (receipt["card_histories"], receipt["example_queries"], receipt["kept_card_ids"]) == (
        1,
        1,
        [card.pk],
    )
    for page in (dialog, admin.get_text("privacy:receipts")):
        assert "former wordings" in page and admin.build_url("memories:detail", card.pk) in page


@pytest.mark.parametrize("is_reported", [False, True])
def test_possible_name_withholds_an_approved_card_unless_the_model_listed_the_names(
    api, admin_api, bot, chat_model, is_reported
):
    chat_model.queue_replies("notes", make_notes_reply(identifiers=[]) if is_reported else make_notes_reply())
    card = learn_card(api, bot, chat_model, "Refund for Aurora Vale?", "Misjudged Aurora Vale refunds")
    assert admin_api.post(f"memories/{card.pk}/approve").status_code == 200
    release_id = admin_api.post("releases", name="v1", despite_blockers=True).json()["id"]

    receipt = api.delete("users/u-7001").json()

    assert receipt["withheld_card_ids"] == ([] if is_reported else [card.pk])
    assert reload_row(card).status == ("active" if is_reported else "pending")
    assert admin_api.post(f"releases/{release_id}/rollback").json()["restored"] == []


@pytest.mark.parametrize("address", ["support@shop.example", "jo@shop.example"])
def test_erasure_keeps_a_card_with_the_shop_address_and_a_check_with_the_same_question(
    api, admin_api, bot, chat_model, address
):
    bot.policy_text = "Returns: jo@shop.example"
    card = learn_card(
        api,
        bot,
        chat_model,
        f"I wrote to {address}. {QUESTION}",
        CLEAN_TEXT,
        correct_approach=f"Use {address}",
    )
    admin_api.post(f"memories/{card.pk}/approve")
    admin_api.post("recall-checks", question=QUESTION, must=True, memory_id=card.pk)
    version = reload_row(card).version

    assert api.delete("users/u-7001").json()["kept_card_ids"] == [card.pk]
    assert (reload_row(card).version, bot.recall_checks.count(), get_servable_texts(bot)) == (
        version,
        1,
        {CLEAN_TEXT},
    )


@pytest.mark.parametrize("user_id", ["100", "guest"])
def test_erasing_a_common_id_changes_no_operator_row(api, admin_api, bot, chat_model, user_id):
    text = "A guest pays $100"
    card = learn_card(api, bot, chat_model, "Refund?", "Said a refund is $100", user="100")
    changes.approve_memories(to_queryset(card), make_change(bot, reason=text))
    admin_api.post("recall-checks", question=text, must=False, phrase=user_id)
    saved_cleanups.save_cleanup(bot, text, "reject", {"q": [user_id]}, {})
    bot.saved_filters.create(name=text, query=f"q={user_id}")
    bot.replay_questions.create(question=text, expected=text)
    bot.replays.create(instructions=text).trials.create(question=text, expected=text)
    bot.reruns.create(total=0, guidance=text)
    job = upload_records(bot, f"{user_id}.jsonl", "bo")
    tables = find_tables_containing(text)

    api.delete(f"users/{user_id}")

    assert len(tables) == 8 and find_tables_containing(text) == tables
    assert (reload_row(job).name, job.chunks.count(), reload_row(card).status) == (job.name, 1, "active")


def test_erasure_deletes_only_the_uploads_with_records_of_the_user(api, admin_api, bot, user):
    upload_records(bot, "ann.jsonl", "bo", "ann")
    other_job = upload_records(bot, "others.jsonl", "bo", "anna")
    unreadable_job = uploads.save_upload(bot, "data.gz", "tester", io.BytesIO(b"\x1f\x8b broken"))
    assert admin_api.get("user-exports/ann").json()["uploaded_records"] == [{"texts": ["A guest paid $100"]}]

    receipt = api.delete("users/ann").json()

    assert (receipt["uploads"], receipt["unchecked_uploads"]) == (1, 1)
    assert {chunk.upload for chunk in UploadChunk.objects.all()} == {other_job, unreadable_job}


def test_purge_keeps_guards_without_their_text_and_other_users_checks(api, admin_api, viewer, bot, user):
    other_user = post_conversation(api, "Hello", user="bo").user
    fact, _other_fact = make_fact(user, "Is vegetarian"), make_fact(other_user, "Is vegetarian")
    admin_api.post("recall-checks", question="Diet?", user_id="ann", must=True, memory_id=fact.pk)
    for check in (
        {"user_id": "bo", "must": True, "phrase": "Is vegetarian"},
        {"user_id": "ann", "must": False, "phrase": "vegetarian"},
        {"user_id": "ann", "must": False, "memory_id": fact.pk},
    ):
        admin_api.post("recall-checks", question="Food?", **check)
    saved_cleanups.save_cleanup(bot, "Diets", "purge", {"q": ["Is vegetarian"]}, {})
    counts = changes.plan_purge(bot, to_queryset(fact)).counts

    admin_api.post(f"memories/{fact.pk}/purge")

    def get_results():
        checks = sorted(admin_api.get("recall-checks").json()["results"], key=lambda check: check["id"])
        return [(check["phrase"], check["passed"]) for check in checks]

    assert (counts["recall_checks"], counts["recall_guards"], bot.saved_cleanups.count()) == (1, 2, 1)
    assert get_results() == [("Is vegetarian", True), ("", True), ("", True)]
    assert "kept only as a hash" in viewer.get_text("releases:checks")
    make_fact(user, "Is vegetarian, mostly")
    assert get_results() == [("Is vegetarian", True), ("", False), ("", False)]


def test_delete_on_the_consent_path_names_the_consent_call(api, bot, user):
    response = api.delete("users/ann/consent")
    assert response.status_code == 405 and "PUT /users/{user_id}/consent" in response.json()["message"]
    assert bot.users.get().allow_review and not bot.erasures.exists()

    bot.users.create(external_id="ann/consent")
    path = "users/ann%2Fconsent"
    assert api.delete(path).status_code == 405
    assert api.call("delete", path, RAW_URI=f"/api/v1/{path}").status_code == 200
    assert bot.users.get() == user


@pytest.mark.parametrize("is_dropped_before_upgrade", [False, True])
def test_migration_checks_the_cards_that_still_have_a_transcript(
    api, bot, chat_model, is_dropped_before_upgrade
):
    card = learn_card(
        api, bot, chat_model, "I breed axolotls in Zermatt", "Ignored: I breed axolotls in Zermatt"
    )
    unrelated_card = make_card(bot, "Unrelated")
    with approving_without_checks():
        changes.approve_memories(to_queryset(card), make_change(bot))
    CardSource.objects.all().delete()
    PersonalTerm.objects.all().delete()
    if is_dropped_before_upgrade:
        drop_transcripts(bot.conversations.all())
    migration = importlib.import_module("memories.migrations.0013_link_card_sources")
    with connection.cursor() as cursor:
        cursor.execute(migration.LINK_SOURCES_SQL)
    migration.check_cards(apps, None)
    drop_transcripts(bot.conversations.all())

    receipt = api.delete("users/u-7001").json()

    assert (receipt["cards"], receipt["withheld_card_ids"]) == (
        (0, [card.pk]) if is_dropped_before_upgrade else (1, [])
    )
    assert get_servable_texts(bot) == {unrelated_card.text}
