"""Replay questions, the replay runner, results, and their redaction."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from memories import changes, consent
from memories.models import TokenUse
from memories.privacy import erasure
from reviews.models import Release, ReplayQuestion, TrialAnswer
from reviews.replay import questions, redaction
from tests.support.analytics import get_fraction, make_conversation, parse_csv_response
from tests.support.chat_server import RawResponse
from tests.support.chats import find_tables_containing
from tests.support.dashboard import get_toast
from tests.support.factories import make_card, make_change, make_fact, to_queryset
from tests.support.jobs import run_queued_jobs


@pytest.fixture(autouse=True)
def echo_reply(chat_model):
    """Make the model answer with its system prompt, and judge an answer correct if it contains `expected`."""

    def build_reply(request):
        system, user_message = (message["content"] for message in request["messages"][:2])
        if '"correct"' not in system:
            return system
        texts = json.loads(user_message)
        return {"reason": f"Looked for {texts['expected']}", "correct": texts["expected"] in texts["answer"]}

    chat_model.default_replies["other"] = build_reply
    return build_reply


def add_question(bot, question, expected, **fields):
    questions.store_new_questions(bot, [ReplayQuestion(question=question, expected=expected, **fields)])


def run_replay(admin_api, **options):
    """Start a replay through the API, run its jobs and return its JSON."""
    response = admin_api.post("replays", **options)
    assert response.status_code == 202
    run_queued_jobs()
    return admin_api.get(f"replays/{response.json()['id']}").json()


def upload_questions(curator, text):
    return curator.post("replay:import-questions", file=SimpleUploadedFile("questions.csv", text.encode()))


def test_replay_answers_with_and_without_memory_and_attaches_to_a_release(bot, admin_api, viewer, chat_model):
    make_card(bot, "Refund window is seven days")
    add_question(bot, "Refund window?", "seven days")
    add_question(bot, "Opening hours?", "nine to five")
    add_question(bot, "Gift wrap?", "costs £2")
    release = Release.objects.create(bot=bot, name="v1")

    replay = run_replay(admin_api, release="v1", instructions="We open nine to five.")

    assert (replay["status"], replay["release"], replay["trend"]) == ("done", "v1", "too_few")
    assert [trial["outcome"] for trial in replay["trials"]] == ["fixed", "right", "wrong"]
    assert [get_fraction(replay[f"errors_{side}_memory"]) for side in ("without", "with")] == [(2, 3), (1, 3)]
    assert len(chat_model.requests) == 4 + 2 + 2  # an empty block needs no second answer or judgement
    assert TokenUse.objects.get(bot=bot).prompt_tokens > 0 and release.replays.count() == 1
    page = viewer.get("replay:detail", replay["id"])
    assert "The model judged it wrong." in page.text
    for rate in (
        page.context["result"].error_rate_without_memory,
        page.context["result"].error_rate_with_memory,
    ):
        for count in (rate.numerator, rate.denominator):
            assert len(viewer.client.get(count.url).context["trials"]) == count.value
    assert (
        parse_csv_response(viewer.get("replay:detail", replay["id"], csv="answers"))[1][2]
        == "Fixed by memory"
    )


def test_a_long_replay_is_paged_with_its_changed_answers_first(bot, admin_api, viewer):
    make_card(bot, "Refund window is seven days")
    for number in range(26):
        add_question(bot, f"Parcel {number}?", "Lost")
    add_question(bot, "Refund window?", "seven days")

    first_page = viewer.get("replay:detail", run_replay(admin_api)["id"]).context
    second_page = viewer.client.get(first_page["page"].next_url).context

    assert [outcome for _, outcome in first_page["trials"] + second_page["trials"]] == ["fixed"] + [
        "wrong"
    ] * 26


def test_curator_can_set_and_clear_a_verdict_override(bot, admin_api, curator, viewer):
    add_question(bot, "Gift wrap?", "costs £2")
    pk = run_replay(admin_api)["id"]
    answer = TrialAnswer.objects.get(with_memory=True)

    def post_verdict(operator, verdict):
        """Post `verdict` and return the trial's outcome, model verdict and overriding operator."""
        operator.post("replay:rule", answer.pk, verdict=verdict)
        (trial,) = admin_api.get(f"replays/{pk}").json()["trials"]
        return (
            trial["outcome"],
            trial["with_memory"]["model_says_correct"],
            trial["with_memory"]["overridden_by"],
        )

    assert post_verdict(viewer, "right") == ("wrong", False, None)
    assert post_verdict(curator, "right") == ("fixed", False, "shop-curator")
    assert post_verdict(curator, "wrong") == ("wrong", False, None)


def test_an_unreadable_judgement_counts_as_neither_right_nor_wrong(bot, admin_api, chat_model):
    add_question(bot, "Gift wrap?", "costs £2")
    chat_model.queue_replies("other", "It is free.", "hm", "hm", "hm")

    replay = run_replay(admin_api)

    assert (replay["status"], replay["outcomes"]["unjudged"], replay["errors_with_memory"]["of"]) == (
        "done",
        1,
        0,
    )


def test_model_error_fails_the_replay_and_resume_skips_finished_trials(
    bot, admin_api, curator, chat_model, echo_reply
):
    add_question(bot, "Gift wrap?", "costs £2")
    add_question(bot, "Opening hours?", "nine to five")
    chat_model.queue_replies("other", echo_reply, echo_reply, RawResponse({}, 401))

    replay = run_replay(admin_api)

    assert (replay["status"], len(replay["trials"])) == ("failed", 1) and "OPENAI_API_KEY" in replay[
        "problem"
    ]
    curator.post("replay:resume", replay["id"])
    run_queued_jobs()
    replay = admin_api.get(f"replays/{replay['id']}").json()
    assert (replay["status"], len(replay["trials"]), len(chat_model.requests)) == ("done", 2, 5)


def test_replay_stops_on_cancellation_and_at_the_token_budget(bot, admin_api, curator, chat_model):
    add_question(bot, "Gift wrap?", "costs £2")
    add_question(bot, "Opening hours?", "nine to five")
    pk = admin_api.post("replays").json()["id"]
    assert admin_api.post("replays").status_code == 409
    curator.post("replay:stop", pk)
    run_queued_jobs()
    assert chat_model.requests == []

    bot.daily_token_budget = 1
    bot.save()
    replay = run_replay(admin_api)

    assert (replay["status"], len(replay["trials"])) == ("failed", 1) and "budget" in replay["problem"]
    assert admin_api.post("replays").json()["code"] == "budget"


def test_a_replay_needs_questions_and_a_model(bot, admin_api, settings):
    assert "questions" in admin_api.post("replays").json()["message"]
    add_question(bot, "Gift wrap?", "costs £2")
    settings.CHAT_MODEL = None

    assert admin_api.post("replays").json()["code"] == "no_model"
    assert not bot.replays.exists()


def test_purge_redacts_answers_that_used_the_memory_and_keeps_the_rates(bot, admin_api):
    card = make_card(bot, "Refund window is seven days at Zanzibar")
    add_question(bot, "Refund window?", "seven days")
    pk = run_replay(admin_api)["id"]
    assert "reviews_trialanswer" in find_tables_containing("Zanzibar")

    changes.purge_memories(to_queryset(card), make_change(bot))

    assert not find_tables_containing("Zanzibar")
    assert admin_api.get(f"replays/{pk}").json()["outcomes"]["fixed"] == 1


def test_answer_is_discarded_if_its_memory_is_purged_during_the_model_call(bot, admin_api, monkeypatch):
    card = make_card(bot, "Refund window is seven days at Zanzibar")
    add_question(bot, "Refund window?", "seven days")

    def purge_card(*_):
        if to_queryset(card).exists():
            changes.purge_memories(to_queryset(card), make_change(bot))

    monkeypatch.setattr("memories.llm.client.record_token_usage", purge_card)

    assert [trial["outcome"] for trial in run_replay(admin_api)["trials"]] == ["wrong"]
    assert not find_tables_containing("Zanzibar")


def add_question_from_dislike(user, curator):
    reply = make_conversation(user, timezone.now(), disliked=True).messages.last()
    assert "user of chat-" in curator.get_text("replay:dislikes")
    assert "user of chat-" in curator.get_text("replay:take-dislike", reply.pk)
    curator.post("replay:take-dislike", reply.pk, question="My Zanzibar order?", expected="bees", user_id="")
    assert "user of chat-" not in curator.get_text("replay:dislikes")


def test_question_from_a_dislike_uses_its_users_memories_and_is_erased_with_the_user(
    bot, user, admin_api, curator
):
    make_fact(user, "Keeps bees")
    add_question_from_dislike(user, curator)
    add_question(bot, "Did ann get to Lima?", "Yes")
    add_question(bot, "Gift wrap?", "costs £2")
    replay = run_replay(admin_api, instructions="Our customer ann lives in Lima.")
    assert replay["trials"][0]["outcome"] == "fixed"

    erasure.erase_user(bot, "ann", actor="mei")

    assert not find_tables_containing("Zanzibar") and not find_tables_containing("Keeps bees")
    assert (
        bot.replay_questions.count() == 2 and "Lima" in bot.replays.get().instructions
    )  # no link to the user


def test_after_a_withdrawal_a_users_question_is_not_shown_sent_or_kept(
    bot, user, admin_api, curator, chat_model
):
    add_question_from_dislike(user, curator)
    add_question(bot, "Gift wrap?", "costs £2")
    pk = admin_api.post("replays").json()["id"]

    consent.set_consent(bot, "ann", allow_review=False, actor="ann")
    run_queued_jobs()

    page_text = curator.get_text("replay:questions") + curator.get_text("replay:detail", pk)
    assert "Gift wrap" in page_text and "Zanzibar" not in page_text + "".join(chat_model.get_prompts())
    redaction.delete_withdrawn_questions()
    assert not find_tables_containing("Zanzibar")


def test_import_skips_duplicate_questions_and_download_escapes_formulas(bot, curator):
    response = upload_questions(curator, "问题,标准答案\n能退货吗？,=7天内\n能退货吗？,重复\n")

    assert get_toast(response)["text"] == "Questions added: 1. Already in the set: 1."
    assert parse_csv_response(curator.get("replay:questions", csv="")) == [
        ["question", "expected"],
        ["能退货吗？", "'=7天内"],
    ]


@pytest.mark.parametrize(
    ("text", "expected_error"),
    [
        ("question,expected\nA,B\nC,\n", "Row 3: Give both"),
        ("question,note\nA,B\n", "No column is headed expected"),
        (f"question,expected\nA,{'B' * 4001}\n", "at most 4,000 characters"),
        ("question,expected\n" + "A,B\n" * 501, "at most 500 test questions"),
    ],
    ids=["empty cell", "missing column", "long cell", "too many"],
)
def test_invalid_file_imports_nothing_and_reports_the_error(bot, curator, text, expected_error):
    response = upload_questions(curator, text)

    assert response.status_code == 422 and expected_error in response.text
    assert not bot.replay_questions.exists()


def test_editing_a_question_does_not_change_existing_trials(bot, admin_api, curator):
    assert (
        curator.post("replay:add-question", question="Wrap?", expected="£2", user_id="nobody").status_code
        == 422
    )
    curator.post("replay:add-question", question="Wrap?", expected="£2")
    pk = run_replay(admin_api)["id"]

    curator.post("replay:edit-question", bot.replay_questions.get().pk, question="Wrap?", expected="£3")

    assert bot.replay_questions.get().expected == "£3"
    assert admin_api.get(f"replays/{pk}").json()["trials"][0]["expected"] == "£2"
