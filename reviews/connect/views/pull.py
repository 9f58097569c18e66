"""Views of the Pull tab. They require an admin, because they show Dify's address and change its credentials."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from memories.dify.pull import request_pull
from memories.encryption import UndecryptableValue
from memories.models import DifySource
from reviews.common.access import BotRequest, require_admin
from reviews.common.responses import add_toast, get_post_data, render_form
from reviews.connect.forms import DifySourceForm

# For an operator to run with psql in Dify's database.
CREATE_READER_ROLE_SQL = """\
CREATE ROLE hindsight_reader LOGIN;
GRANT SELECT ON conversations, messages, message_feedbacks, end_users
  TO hindsight_reader;
GRANT SELECT (id) ON apps TO hindsight_reader;
\\password hindsight_reader"""


@require_admin
def show_pull_status(request: BotRequest) -> HttpResponse:
    """Render the bot's Dify source and recent pulls, or the instructions for linking one."""
    source = DifySource.objects.filter(bot=request.bot).first()
    pulls = list(source.pulls.order_by("-pk")) if source else []
    context = {
        "tab": "pull",
        "source": source,
        "is_secret_undecryptable": source and isinstance(source.secret, UndecryptableValue),
        "pulls": pulls,
        "is_pulling": any(pull.finished_at is None for pull in pulls),
        "last_finished_pull": next((pull for pull in pulls if pull.finished_at), None),
        "reader_role_sql": CREATE_READER_ROLE_SQL,
    }
    return render(request, "connect/pull.html", context)


@require_admin
@sensitive_post_parameters("secret")
def link_dify_source(request: BotRequest, form_class: type[DifySourceForm]) -> HttpResponse:
    """Render `form_class`, or on a valid POST save it as the bot's connection to Dify.

    If the connection has a schedule, also request an import of its conversations now.
    """
    form = form_class(get_post_data(request), request.bot)
    if not form.is_valid():
        return render_form(request, f"connect/link_{form.kind}.html", form)
    source = form.save()
    if source.every_minutes:
        request_pull(source, request.actor)
    add_toast(request, _("Saved."))
    return redirect("connect:pull", request.bot.slug)


@require_admin
@require_POST
def start_manual_pull(request: BotRequest) -> HttpResponse:
    """Request an import of the bot's Dify conversations, if Dify is linked, and redirect to the Pull tab."""
    if source := DifySource.objects.filter(bot=request.bot).first():
        request_pull(source, request.actor)
    return redirect("connect:pull", request.bot.slug)


@require_admin
def unlink_dify_source(request: BotRequest) -> HttpResponse:
    """Render a confirmation dialog on GET, and delete the bot's Dify source on POST."""
    if request.method != "POST":
        return render(request, "connect/unlink.html")
    DifySource.objects.filter(bot=request.bot).delete()
    add_toast(request, _("Unlinked. The credentials are deleted."))
    return redirect("connect:pull", request.bot.slug)
