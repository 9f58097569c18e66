"""Pages for the scan summary, the findings of one rule and the serving report of one memory."""

from typing import NamedTuple

from django.db.models import Prefetch
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from memories.db.bulk import NESTED_LOOP_PLANNER_SETTINGS
from memories.db.planner import override_planner_settings
from memories.models import Bot, MemoryQuerySet
from memories.recall import serving_log
from reviews.cleanup import filters, findings, rules, scanner, serving_report
from reviews.cleanup.blocked_topics.keys import get_topics_by_key
from reviews.cleanup.blocked_topics.status import get_topic_scan_status
from reviews.cleanup.forms import BulkSelectionForm
from reviews.cleanup.visibility import get_visible_memories
from reviews.common.access import BotRequest, require_curator, require_viewer
from reviews.common.counts import BoundedCount, count_up_to_limit
from reviews.common.downloads import make_csv_response
from reviews.common.forms import validate_form
from reviews.common.pagination import paginate_queryset
from reviews.common.responses import add_toast
from reviews.curation.queries import annotate_for_display
from reviews.models import Finding, ScanRule

# Counting a finding hashes its memory's content. A bulk preview reports the exact count.
MAX_COUNTED_FINDINGS = 1000


class FindingGroup(NamedTuple):
    """One rule's row on the scan summary page."""

    rule: ScanRule
    advice: rules.RuleAdvice
    finding_count: BoundedCount


@require_viewer
def show_scan_summary(request: BotRequest) -> HttpResponse:
    """Render the progress of the running scan, or else the number of open findings of each rule."""
    if running_scan := request.bot.scans.filter(finished_at=None).first():
        context = {"running_scan": running_scan, "scan": scanner.get_latest_finished_scan(request.bot)}
        return render(request, "cleanup/home.html", context)
    open_findings = findings.load_findings(request.bot)
    topic_status = get_topic_scan_status(request.bot)
    # The blocked-topic scan has findings before the first full scan.
    counted_rules = [
        rule for rule in ScanRule if (topic_status if rule == ScanRule.BLOCKED_TOPIC else open_findings.scan)
    ]
    groups = _count_findings_by_rule(open_findings, counted_rules)
    open_groups = [group for group in groups if group.finding_count]
    return render(
        request,
        "cleanup/home.html",
        {
            "scan": open_findings.scan,
            "is_current": open_findings.is_current,
            "topic_status": topic_status,
            "suspected_count": count_up_to_limit(request.bot.conversations.with_suspected_excluded_turns()),
            "blocking_groups": [group for group in open_groups if group.rule in rules.RELEASE_BLOCKING_RULES],
            "nonblocking_groups": [
                group for group in open_groups if group.rule not in rules.RELEASE_BLOCKING_RULES
            ],
            "empty_groups": [group for group in groups if not group.finding_count],
        },
    )


def _count_findings_by_rule(
    open_findings: findings.OpenFindings, counted_rules: list[ScanRule]
) -> list[FindingGroup]:
    """Return each of `counted_rules` with its advice and number of matches, capped at `MAX_COUNTED_FINDINGS`."""
    with override_planner_settings(*NESTED_LOOP_PLANNER_SETTINGS):
        return [
            FindingGroup(
                rule,
                rules.ADVICE_BY_RULE[rule],
                count_up_to_limit(open_findings.get_memories(rule), MAX_COUNTED_FINDINGS),
            )
            for rule in counted_rules
        ]


@require_curator
@require_POST
def request_scan(request: BotRequest) -> HttpResponse:
    """Queue a full scan and redirect to its progress."""
    scanner.start_scan(request.bot)
    return redirect("cleanup:home", request.bot.slug)


def _get_rule_or_404(name: str) -> ScanRule:
    if name not in ScanRule.values:
        raise Http404
    return ScanRule(name)


def _get_listed_memories(bot: Bot, rule: ScanRule, *, dismissed: bool) -> MemoryQuerySet:
    """Return the memories with an open finding of `rule`, or with a dismissed one if `dismissed`."""
    if dismissed:
        return rules.get_memories_with_finding(bot, rule, dismissed=True)
    return findings.load_findings(bot).get_memories(rule)


@require_viewer
def list_findings(request: BotRequest, rule: str) -> HttpResponse:
    """Render a page of the memories with an open finding of `rule`; `?view=dismissed` lists dismissed ones."""
    dismissed = request.GET.get("view") == "dismissed"
    memories = _get_listed_memories(request.bot, _get_rule_or_404(rule), dismissed=dismissed)
    prefetch = Prefetch(
        "findings", Finding.objects.filter(rule=rule).select_related("keeper"), to_attr="rule_findings"
    )
    if is_topic_rule := rule == ScanRule.BLOCKED_TOPIC:
        memories = memories.select_related("topic_verdict")
    with override_planner_settings(*NESTED_LOOP_PLANNER_SETTINGS):
        page = paginate_queryset(request, annotate_for_display(memories).prefetch_related(prefetch))
        total = page.count_total_rows(memories, MAX_COUNTED_FINDINGS)
    context = {
        "rule": ScanRule(rule),
        "advice": rules.ADVICE_BY_RULE[rule],
        "blocks_release": rule in rules.RELEASE_BLOCKING_RULES,
        "dismissed": dismissed,
        "topic_status": get_topic_scan_status(request.bot) if is_topic_rule else None,
        "topics_by_key": get_topics_by_key(request.bot),
        "page": page,
        "total": total,
        "filter_query": f"{filters.FINDING_FILTER_NAME}={rule}",
    }
    return render(request, "cleanup/findings.html", context)


@require_curator
@require_POST
def dismiss_selected_findings(request: BotRequest, rule: str) -> HttpResponse:
    """Dismiss the findings of `rule` on the selected memories, or reopen them if `restore` is posted."""
    form, restore = BulkSelectionForm(request.POST), "restore" in request.POST
    memories = (
        _get_listed_memories(request.bot, _get_rule_or_404(rule), dismissed=restore)
        if validate_form(form)["everything"]
        else form.get_selected_memories(request.bot)
    )
    count = scanner.dismiss_findings(request.bot, _get_rule_or_404(rule), memories, restore=restore)
    if restore:
        text = ngettext("%(count)s finding is open again.", "%(count)s findings are open again.", count)
    else:
        text = ngettext("Dismissed %(count)s finding.", "Dismissed %(count)s findings.", count)
    add_toast(request, text % {"count": f"{count:,}"})
    return HttpResponseClientRefresh()


@require_viewer
def show_serving_report(request: BotRequest, pk: int) -> HttpResponse:
    """Render the users and conversations to which memory `pk` was served."""
    memory = get_object_or_404(annotate_for_display(get_visible_memories(request.bot)), pk=pk)
    context = {
        "memory": memory,
        "summary": serving_report.summarize_servings(memory),
        "page": paginate_queryset(request, serving_report.get_memory_servings(memory)),
        "retention_days": serving_log.SERVING_LOG_RETENTION.days,
    }
    return render(request, "cleanup/trace.html", context)


@require_curator
def download_serving_report(request: BotRequest, pk: int) -> HttpResponseBase:
    """Stream the serving log of memory `pk` as CSV, newest first."""
    memory = get_object_or_404(request.bot.memories.reviewable(), pk=pk)
    servings = serving_report.get_memory_servings(memory).order_by("-pk").iterator()
    return make_csv_response(
        f"memory-{pk}-served-to",
        serving_report.SERVING_COLUMNS,
        ([*serving_report.serialize_serving(serving).values()] for serving in servings),
    )
