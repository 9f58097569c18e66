"""When a reflection runs, and which messages it sends to the model."""

from datetime import timedelta
from io import StringIO

from django.core.management import call_command
from django.db.models import F
from django.utils import timezone

from memories import scheduling, tasks
from memories.models import Conversation, Memory, Message, Run
from memories.text.tokens import count_tokens
from tests.support.chat_server import (
    detect_prompt_step,
    make_fact_payload,
    make_issue_payload,
    make_notes_reply,
)
from tests.support.chats import post_and_reflect, post_conversation
from tests.support.factories import reload_row
from tests.support.jobs import run_queued_jobs


def get_reflection_status(api, conversation_id="c1"):
    return api.get(f"conversations/{conversation_id}").json()["reflection"]["status"]


def run_due_reflections():
    tasks.queue_due_reflections()
    return run_queued_jobs()


def test_run_waits_until_a_model_is_configured(api, request):
    post_conversation(api, "I keep bees", id="c1")
    response = api.post("conversations/c1/reflect", wait=True)
    assert response.json()["reflection"]["status"] == "waiting"
    assert "HINDSIGHT_MODEL" in response.json()["reflection"]["error"]
    assert (run_due_reflections(), Memory.objects.count()) == (0, 0)

    request.getfixturevalue("chat_model")
    assert (run_due_reflections(), get_reflection_status(api), Run.objects.count()) == (1, "done", 1)


def test_idle_conversation_is_reflected_once(api, chat_model):
    conversation = post_conversation(api, "I keep bees", id="c1", ended=False)
    assert conversation.due_at - conversation.received_at == timedelta(minutes=30)
    assert (run_due_reflections(), get_reflection_status(api)) == (0, "none")
    Conversation.objects.update(due_at=timezone.now())
    assert (run_due_reflections(), run_due_reflections(), get_reflection_status(api)) == (1, 0, "done")


def test_batch_queues_only_conversations_with_new_messages(api, chat_model):
    post_and_reflect(api, "I keep bees", id="old")
    post_and_reflect(api, "I sail", id="continued")
    post_conversation(api, "I sail", "Noted", "I ski too", id="continued", ended=False)
    post_conversation(api, "I cycle", id="new", ended=False)
    for expected in ("shop: 2 queued.\n", "shop: 0 queued.\n"):
        call_command("reflect", stdout=(output := StringIO()))
        assert output.getvalue() == expected
    assert run_queued_jobs() == 2


def test_reposting_an_ended_conversation_makes_no_model_call(api, chat_model):
    for _ in range(2):
        post_and_reflect(api, "I keep bees", id="c1")
    assert len(chat_model.requests) == Run.objects.count() == 1


def test_short_conversation_is_skipped_unless_requested_manually(api, bot, chat_model):
    bot.min_user_messages = 2
    bot.save()
    assert post_and_reflect(api, "I keep bees", id="c1").reason == "too_short"
    assert api.post("conversations/c1/reflect").status_code == 202
    assert (run_queued_jobs(), get_reflection_status(api), len(chat_model.requests)) == (1, "done", 1)


def test_late_dislike_is_labelled_and_audited_with_priority(api, chat_model):
    for turn_id, answer in [("t1", "You have 60 days"), ("t2", "By post")]:
        body = {
            "query": f"Question {turn_id} on returns",
            "answer": answer,
            "allow_review": True,
            "ended": True,
        }
        api.post("turns", user_id="ann", conversation_id="c1", turn_id=turn_id, **body)
    run_queued_jobs()
    day = timedelta(days=1)
    Message.objects.update(created_at=F("created_at") - day)
    Run.objects.update(created_at=F("created_at") - day, finished_at=F("finished_at") - day)
    Conversation.objects.update(
        received_at=F("received_at") - day, last_message_at=F("last_message_at") - day
    )
    post_conversation(api, "An earlier job that is waiting")
    chat_model.requests.clear()
    chat_model.queue_replies("audit", {"issues": [make_issue_payload("Gave 60 days for returns", "60 days")]})

    api.post("feedback", conversation_id="c1", turn_id="t1", feedback="bad", comment="It is 30")
    run_queued_jobs()

    assert [detect_prompt_step(request) for request in chat_model.requests] == ["audit", "notes"]
    assert "(the user disliked this reply: It is 30): You have 60 days" in chat_model.get_prompts()[0]
    assert Memory.objects.cards().count() == 1
    api.post("feedback", conversation_id="c1", turn_id="t1", feedback="bad", comment="It is 30")
    assert run_queued_jobs() == 0


def test_feedback_on_an_unknown_turn_returns_404(api):
    post_conversation(api, "Hello?", "Hello", id="c1")
    assert api.post("feedback", conversation_id="c1", turn_id="t9", feedback="bad").status_code == 404


def test_audit_sample_is_deterministic_and_approximates_audit_percent(api, bot, chat_model):
    bot.audit_percent, bot.hash_key = 20, "fixed"
    bot.save()
    first_results = [post_and_reflect(api, "I keep bees", id=f"c{number}").audited for number in range(40)]
    second_results = [
        post_and_reflect(api, "I keep bees", "Noted", "And I sail", id=f"c{number}").audited
        for number in range(40)
    ]
    assert first_results == second_results and 3 <= sum(first_results) <= 14


def test_exhausted_budget_defers_runs_until_the_next_day(api, bot, chat_model):
    bot.daily_token_budget = 10
    bot.save()
    first, second = post_conversation(api, "I keep bees"), post_conversation(api, "I sail")
    run_queued_jobs()
    assert (reload_row(first).last_run.status, reload_row(second).last_run.reason, run_due_reflections()) == (
        "done",
        "budget",
        0,
    )

    bot.token_use.update(day=bot.get_local_date() - timedelta(days=1))
    assert (run_due_reflections(), reload_row(second).last_run.status) == (1, "done")


def test_cancelled_run_makes_no_model_call(api, bot, chat_model):
    post_conversation(api, "I keep bees", id="c1")
    assert scheduling.cancel_runs(bot.runs.all()) == 1
    run_queued_jobs()
    assert (get_reflection_status(api), chat_model.requests) == ("skipped", [])


def test_prompt_omits_small_talk_repeated_replies_and_regenerations(api, chat_model):
    banner = "Remember our sale ends on Sunday!"
    post_and_reflect(
        api, "hi", banner, "Is it wool?", "It is silk", "Is it wool?", "It is merino", "Thanks a lot", banner
    )
    assert chat_model.requests[0]["messages"][1]["content"].splitlines()[1:] == [
        f"[2] bot: {banner}",
        "[3] user: Is it wool?",
        "[6] bot: It is merino",
    ]


def test_long_conversation_is_fully_split_and_only_new_parts_are_resent(api, chat_model):
    middle_texts = [
        f"Line {number} is about the weather in the hills, at some length. " * 8 for number in range(61)
    ]
    texts = ["I keep bees", *middle_texts, "filler " * 3000 + "and I sail"]
    chat_model.default_replies["notes"] = lambda request: make_notes_reply(
        *(
            make_fact_payload(text)
            for text in ("I keep bees", "I sail")
            if text in request["messages"][1]["content"]
        )
    )
    run = post_and_reflect(api, *texts, id="c1")

    prompts = chat_model.get_prompts("notes")
    assert run.steps_done == len(prompts) > 2 and max(count_tokens(*prompts)) < 4000
    assert all(f"Line {number} " in "".join(prompts) for number in range(61))
    evidence = Memory.objects.get(text="I sail").evidence.get()
    assert (Memory.objects.count(), texts[-1][evidence.start : evidence.end]) == (2, "I sail")
    assert post_and_reflect(api, *texts, "Noted", "One more thing", id="c1").steps_done == 1
