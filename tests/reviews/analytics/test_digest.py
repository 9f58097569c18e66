"""Tests of the weekly digest."""

from django.utils import timezone

from memories import changes, consent
from memories.models import EndUser, Kind
from reviews.analytics.digest import build_weekly_digest, get_week_containing
from tests.support.analytics import make_conversation, parse_bot_time
from tests.support.factories import make_card, make_change, make_fact, to_queryset


def make_review_card(user, timestamp, status="active", **details):
    return make_fact(
        user,
        "A chat",
        Kind.REVIEW,
        status=status,
        occurred_at=parse_bot_time(user.bot, timestamp),
        details=details,
    )


def make_action(text, urgency):
    return {"todo": text, "owner": "", "urgency": urgency}


def get_section_texts(admin_api, section):
    return [
        entry["text"]
        for entry in admin_api.get("analytics/digest", week="2026-03-04").json()[section]["entries"]
    ]


def test_week_starts_on_monday_and_actions_are_sorted_by_urgency(bot, user, admin_api):
    bot.time_zone = "Asia/Shanghai"
    bot.save()
    make_review_card(user, "2026-03-01 23:59", conclusion="Last week")
    make_review_card(
        user,
        "2026-03-02 00:00",
        conclusion="Monday",
        actions=[make_action("Later", "low"), make_action("Now", "high")],
    )
    make_review_card(user, "2026-03-08 23:59", conclusion="Sunday", actions=[make_action("Soon", "normal")])
    make_review_card(user, "2026-03-09 00:00", conclusion="Next week")
    make_card(bot, "This week's lesson", created_at=parse_bot_time(bot, "2026-03-05"))
    make_card(bot, "Today's lesson")
    make_card(
        bot,
        "Ring Ann",
        status="pending",
        flags=["personal_data"],
        created_at=parse_bot_time(bot, "2026-03-05"),
    )

    assert get_section_texts(admin_api, "conclusions") == ["Sunday", "Monday"]
    assert get_section_texts(admin_api, "actions") == ["Now", "Soon", "Later"]
    assert get_section_texts(admin_api, "lessons") == ["This week's lesson"]
    actions = build_weekly_digest(
        bot, get_week_containing(bot, parse_bot_time(bot, "2026-03-04").date()), max_cards=1
    ).sections[0]
    assert ([entry.text for entry in actions.entries], actions.omitted_card_count) == (["Now", "Later"], 1)


def test_digest_excludes_pending_withdrawn_and_purged_cards(bot, user, admin_api):
    other_user = EndUser.objects.create(bot=bot, external_id="bob", consent="granted")
    make_review_card(user, "2026-03-03", conclusion="Kept")
    make_review_card(user, "2026-03-03", status="pending", conclusion="Waits")
    make_review_card(other_user, "2026-03-03", conclusion="Withdrawn")
    purged = make_review_card(user, "2026-03-03", conclusion="Purged")
    assert len(get_section_texts(admin_api, "conclusions")) == 3

    consent.set_consent(bot, "bob", allow_review=False, actor="bob")
    changes.purge_memories(to_queryset(purged), make_change(bot))

    assert get_section_texts(admin_api, "conclusions") == ["Kept"]


def test_user_text_is_escaped_in_markdown_and_html(user, viewer):
    make_review_card(user, "2026-03-03", conclusion="退款\n# ![x](http://a.test) <b>")

    download = viewer.get("analytics:digest", week="2026-03-03", markdown="")

    assert (
        r"- 退款 \# \!\[x\](http\://a.test) \<b\>"
        in b"".join(download.streaming_content).decode().splitlines()
    )
    assert "(http://a.test) &lt;b&gt;" in viewer.get_text("analytics:digest", week="2026-03-03")


def test_page_defaults_to_previous_week_until_current_week_has_a_conversation(viewer, bot, user):
    this_week = get_week_containing(bot, bot.get_local_date())
    for timestamp, expected_week in [
        (this_week.previous.span.start, this_week.previous),
        (timezone.now(), this_week),
    ]:
        make_conversation(user, timestamp)
        assert viewer.get("analytics:digest").context["digest"].week == expected_week
