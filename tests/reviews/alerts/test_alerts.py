"""Tests of incidents and alert delivery, against loopback webhook and SMTP servers."""

import base64
import hmac
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from django.utils import timezone

from memories import changes
from memories.models import Kind, Run, TokenUse
from reviews.alerts import delivery
from reviews.models import Delivery, Destination
from tests.support import alert_servers
from tests.support.chats import find_tables_containing, post_conversation
from tests.support.dashboard import get_toast
from tests.support.factories import make_change, make_fact, to_queryset

TOKEN = "0123456789abcdef0123"
ADDRESSES = {
    "dingtalk": f"https://oapi.dingtalk.com/robot/send?access_token={TOKEN}",
    "feishu": f"https://open.feishu.cn/open-apis/bot/v2/hook/{TOKEN}",
    "wecom": f"https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key={TOKEN}",
    "slack": f"https://hooks.slack.com/services/T1/B1/{TOKEN}",
}


@pytest.fixture(autouse=True)
def webhook_server(monkeypatch):
    """Start a loopback server and patch Apprise's hard-coded chat service URLs to point at it."""
    server = alert_servers.start_webhook_server()
    for name, path in {
        "dingtalk.NotifyDingTalk.notify_url": "/send?access_token={token}",
        "feishu.NotifyFeishu.notify_url": "/{token}",
        "wecombot.NotifyWeComBot.notify_url": "/send?key={key}",
        "slack.NotifySlack.webhook_url": "/services",
    }.items():
        monkeypatch.setattr(f"apprise.plugins.{name}", server.url + path)
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def mail_server():
    server = alert_servers.start_mail_server()
    yield server
    server.shutdown()
    server.server_close()


def submit_destination_form(admin, url_name, url_argument, address, **fields):
    form_data = {"name": "Team", "new_address": address, "sends_alerts": "on", **fields}
    return admin.client.post(
        admin.build_url(url_name, url_argument), form_data, headers={"HX-Request": "true"}
    )


def add_destination(admin, service, address, **fields):
    response = submit_destination_form(admin, "alerts:add", service, address, **fields)
    assert response.status_code == 204, response.text
    return admin.bot.destinations.latest("pk")


@pytest.fixture
def destination(admin, webhook_server):
    return add_destination(
        admin, "webhook", f"{webhook_server.url}/hooks/{TOKEN}?room=1", new_secret="opensesame"
    )


def finish_run_and_send_alerts(user, status, reason="", **fields):
    Run.objects.create(
        bot=user.bot, user=user, status=status, reason=reason, finished_at=timezone.now(), **fields
    )
    delivery.send_bot_alerts(user.bot)


def get_received_titles(webhook_server):
    return [request["body"]["title"] for request in webhook_server.received]


def test_three_consecutive_failures_alert_once_until_a_reflection_succeeds(user, destination, webhook_server):
    for status in ("failed", "failed", "done", "failed", "failed"):
        finish_run_and_send_alerts(user, status)
    finish_run_and_send_alerts(user, "done", "filler")
    finish_run_and_send_alerts(user, "failed", preview=True)
    assert webhook_server.received == []

    for _ in range(3):
        finish_run_and_send_alerts(user, "failed", "unavailable", detail="Zanzibar")
    (alert,) = webhook_server.received
    assert alert["body"]["title"] == "Hindsight: shop – Three reflections failed in a row"
    assert "could not be reached" in alert["body"]["message"] and "Zanzibar" not in str(alert["body"])
    assert (alert["path"], alert["headers"]["Authorization"]) == (
        f"/hooks/{TOKEN}?room=1",
        "Bearer opensesame",
    )

    for status in ("done", "failed", "failed", "failed"):
        finish_run_and_send_alerts(user, status)
    assert len(webhook_server.received) == 2


def test_the_budget_and_an_old_backlog_each_alert_once_with_no_customer_text(
    bot, user, admin, destination, webhook_server
):
    bot.daily_token_budget = 100
    token_use = TokenUse.objects.create(bot=bot, day=bot.get_local_date(), model="m", prompt_tokens=99)
    fact = make_fact(
        user, "Sails to Zanzibar", status="pending", decided_at=timezone.now() - timedelta(days=6)
    )
    delivery.send_bot_alerts(bot)
    assert webhook_server.received == []

    TokenUse.objects.filter(pk=token_use.pk).update(completion_tokens=1)
    admin.post("alerts:rules", backlog_days=5)
    delivery.send_bot_alerts(bot)
    delivery.send_bot_alerts(bot)

    assert [title.split(" – ")[1] for title in get_received_titles(webhook_server)] == [
        "The daily token budget is reached",
        "The review backlog is too old",
    ]
    assert (
        webhook_server.received[1]["body"]["message"]
        == "Memories that have waited for review for over 5 days: 1."
    )
    changes.approve_memories(to_queryset(fact), make_change(bot))
    delivery.send_bot_alerts(bot)
    assert [incident.kind for incident in bot.incidents.filter(closed_at=None)] == ["budget"]


def test_failed_transcript_is_announced_before_retention_drops_it(
    api, bot, user, admin, destination, webhook_server
):
    conversation = post_conversation(api, "I sail to Zanzibar", "Noted")
    bot.runs.update(status="failed")
    delivery.send_bot_alerts(bot)
    assert webhook_server.received == []

    bot.conversations.update(received_at=timezone.now() - timedelta(days=80))
    delivery.send_bot_alerts(bot)

    (alert,) = webhook_server.received
    assert "reflection failed: 1." in alert["body"]["message"] and "Zanzibar" not in str(alert["body"])
    assert "Transcripts whose reflection failed will be dropped" in admin.get_text("overview")
    conversation.runs.update(status="queued")
    delivery.send_bot_alerts(bot)
    assert not bot.incidents.filter(closed_at=None)


def test_failed_delivery_is_shown_and_retried_three_times(bot, admin, destination, webhook_server):
    bot.daily_token_budget, webhook_server.status = 0, 500
    delivery.send_bot_alerts(bot)
    delivery.send_bot_alerts(bot)
    assert len(webhook_server.received) == 1 and "Will be tried again" in admin.get_text("alerts:page")

    for _ in range(5):
        Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())
        delivery.send_bot_alerts(bot)

    page = admin.get_text("alerts:page")
    assert len(webhook_server.received) == 4 and "error=500" in page and "Will be tried again" not in page


@pytest.mark.parametrize("service", ADDRESSES)
def test_test_message_reaches_each_chat_service_with_mentions_escaped(bot, admin, webhook_server, service):
    bot.name, bot.language = "<!channel> 小店", "zh"
    bot.save()
    webhook_server.reply = b"ok" if service == "slack" else webhook_server.reply

    response = admin.post("alerts:test", add_destination(admin, service, ADDRESSES[service]).pk)

    (request,) = webhook_server.received
    assert get_toast(response)["level"] == "success" and TOKEN in request["path"]
    assert (
        "小店" in str(request["body"])
        and "测试消息" in str(request["body"])
        and "<" not in str(request["body"])
    )


@pytest.mark.parametrize("service", ["dingtalk", "feishu", "wecom"])
def test_error_code_in_an_http_200_body_is_a_failure(admin, webhook_server, service):
    webhook_server.reply = (
        f'{{"errcode": 310000, "code": 310000, "msg": "bad {TOKEN}", "errmsg": "bad {TOKEN}"}}'.encode()
    )

    toast = get_toast(admin.post("alerts:test", add_destination(admin, service, ADDRESSES[service]).pk))

    assert toast["level"] == "error" and "310000" in toast["text"] and TOKEN not in toast["text"]


def test_dingtalk_requests_are_signed(admin, webhook_server):
    admin.post(
        "alerts:test", add_destination(admin, "dingtalk", ADDRESSES["dingtalk"], new_secret="SECdemo").pk
    )

    query = parse_qs(urlsplit(webhook_server.received[0]["path"]).query)
    signature = hmac.digest(b"SECdemo", f"{query['timestamp'][0]}\nSECdemo".encode(), "sha256")
    assert query["sign"] == [base64.b64encode(signature).decode()]


def test_email_is_delivered_and_its_password_requires_tls(admin, mail_server):
    address = f"smtp://bot@shop.test@127.0.0.1:{mail_server.server_address[1]}"

    admin.post("alerts:test", add_destination(admin, "mail", address, recipients="mei@shop.test").pk)
    password_response = admin.post(
        "alerts:test", add_destination(admin, "mail", address, recipients="mei@shop.test", new_secret="pw").pk
    )

    (message,) = mail_server.received
    assert message["To"] == "mei@shop.test" and message["Subject"] == "Hindsight: shop – Test message"
    assert get_toast(password_response)["level"] == "error" and not any(
        "AUTH" in line.upper() for line in mail_server.commands
    )


def test_a_redirect_is_not_followed(admin, destination, webhook_server):
    webhook_server.status = 307

    assert get_toast(admin.post("alerts:test", destination.pk))["level"] == "error"
    assert len(webhook_server.received) == 1


@pytest.mark.parametrize(
    ("service", "address"),
    [("dingtalk", "{server_url}/send"), ("slack", "slack://T1/B1/c"), ("webhook", "not an address")],
)
def test_address_must_match_the_url_format_of_the_service(admin, webhook_server, service, address):
    response = submit_destination_form(
        admin, "alerts:add", service, address.format(server_url=webhook_server.url)
    )

    assert response.status_code == 422 and "The address looks like" in response.text
    assert not Destination.objects.exists()


def test_credentials_are_admin_only_never_shown_and_cleared_on_address_change(
    admin, curator, destination, webhook_server
):
    assert (
        curator.get("alerts:page").status_code
        == curator.post("alerts:test", destination.pk).status_code
        == 403
    )
    assert not find_tables_containing(TOKEN) and not find_tables_containing("opensesame")
    assert TOKEN not in admin.get_text("alerts:page") + admin.get_text("alerts:edit", destination.pk)

    for address in ("", f"{webhook_server.url}/other"):
        submit_destination_form(admin, "alerts:edit", destination.pk, address)
        admin.post("alerts:test", destination.pk)

    assert [request["headers"]["Authorization"] for request in webhook_server.received] == [
        "Bearer opensesame",
        None,
    ]


def test_previous_week_digest_is_sent_once_to_subscribers_from_monday_morning(
    bot, user, admin, destination, webhook_server, monkeypatch
):
    now = timezone.now()
    make_fact(user, "A chat", Kind.REVIEW, details={"conclusion": "Refund agreed"})
    add_destination(admin, "webhook", f"{webhook_server.url}/digest", sends_digest="on", sends_alerts="")
    Destination.objects.update(updated_at=now)
    monday = (now + timedelta(days=7 - now.weekday())).replace(hour=9, minute=0, second=0, microsecond=0)

    request_counts = []
    for timestamp in (monday - timedelta(minutes=1), monday, monday + timedelta(days=1)):
        monkeypatch.setattr(timezone, "now", lambda timestamp=timestamp: timestamp)
        delivery.send_bot_alerts(bot)
        request_counts.append(len(webhook_server.received))

    assert request_counts == [0, 1, 1] and webhook_server.received[0]["path"] == "/digest"
    assert "- Refund agreed" in webhook_server.received[0]["body"]["message"]
