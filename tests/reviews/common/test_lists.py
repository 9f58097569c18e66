"""Tests pagination, bounded counts, escaping and the shared page layout."""

from django.test import RequestFactory
from django.utils import timezone

from memories.models import EndUser, Evidence, Kind, Message
from reviews.common.counts import count_up_to_limit
from reviews.common.pagination import paginate_queryset
from reviews.templatetags.memory_tags import highlight_quotes
from tests.support.factories import make_fact

MARKUP = '<img src=x onerror="alert(1)">'


def get_user_page(url, bot):
    return paginate_queryset(
        RequestFactory().get(url), bot.users.all(), order=("-last_seen_at", "-id"), size=10
    )


def test_pagination_lists_rows_with_equal_timestamps_once_in_both_directions(bot):
    now = timezone.now()
    users = EndUser.objects.bulk_create(EndUser(bot=bot, external_id=n, last_seen_at=now) for n in range(35))
    forwards = [get_user_page("/?q=kept", bot)]
    while forwards[-1].next_url:
        forwards.append(get_user_page(forwards[-1].next_url, bot))
    backwards = forwards[-1:]
    while backwards[-1].previous_url:
        backwards.append(get_user_page(backwards[-1].previous_url, bot))

    assert [user for page in forwards for user in page] == users[::-1]
    assert [page.rows for page in reversed(backwards)] == [page.rows for page in forwards]
    assert "q=kept" in forwards[1].next_url


def test_invalid_cursor_returns_the_first_page(bot, user):
    assert get_user_page("/?after=nonsense", bot).rows == [user]


def test_bounded_count_is_capped_at_its_limit(bot):
    EndUser.objects.bulk_create(EndUser(bot=bot, external_id=n) for n in range(4))
    assert [str(count_up_to_limit(bot.users.all(), limit)) for limit in (3, 4)] == ["3+", "4"]


def test_user_text_is_html_escaped(curator, bot):
    user = EndUser.objects.create(bot=bot, external_id=MARKUP, consent="granted")
    fact = make_fact(user, MARKUP, Kind.IDENTITY)
    for page in [
        ("users:list",),
        ("users:profile", user.pk),
        ("memory:edit", fact.pk),
        ("memory:purge", fact.pk),
    ]:
        text = curator.get_text(*page)
        assert "&lt;img src=x" in text
        assert "<img src=x" not in text


def test_overlapping_quotes_are_marked_once_and_escaped():
    message = Message(conversation_id=1, position=0, content="a<b>穿L码&c")
    spans = [(0, 1, 5), (0, 4, 7), (1, 0, 9)]
    evidence = [
        Evidence(conversation_id=1, position=position, start=start, end=end) for position, start, end in spans
    ]
    assert highlight_quotes(message, evidence) == "a<mark>&lt;b&gt;穿</mark><mark>L码</mark>&amp;c"


def test_sidebar_reports_a_missing_chat_model_and_embedder(viewer, settings):
    text = viewer.get_text("users:list")
    assert "No chat model" in text
    assert "Keyword search only" in text
    settings.CHAT_MODEL = "some-model"
    assert "No chat model" not in viewer.get_text("users:list")


def test_unhandled_exception_renders_a_styled_500_page_without_details(viewer, monkeypatch):
    monkeypatch.setattr("reviews.users.views.profile.search_users", lambda *_: 1 / 0)
    viewer.client.raise_request_exception = False
    response = viewer.get("users:list")
    assert response.status_code == 500
    assert "css/tokens.css" in response.text
    assert "ZeroDivisionError" not in response.text
