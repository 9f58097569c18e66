"""Clears the expiries that were derived from words such as "today", and gives follow-ups a due date.

An expiry that an operator, an import or the model set is kept. The model's choice is recorded only in a run's
trace. If the trace has expired and either could have set the expiry, the fact goes to review without one.
"""

import json
import re
from collections import defaultdict
from datetime import date, timedelta
from difflib import SequenceMatcher
from itertools import batched
from typing import Any
from zoneinfo import ZoneInfo

from django.db import migrations
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

BATCH_SIZE = 1000
FOLLOW_UP_GRACE_PERIOD = timedelta(days=7)
MIN_ITEM_SIMILARITY = 0.5
PROFILE_KINDS = ("identity", "preference", "requirement", "follow_up")


def parse_trace_facts(trace: list[dict[str, str]]) -> list[dict[str, Any]]:
    """Return the items of every `facts` list in the replies of `trace`, which may have text around their JSON."""
    facts: list[dict[str, Any]] = []
    for entry in trace:
        reply = entry.get("reply", "")
        for match in re.finditer(r'"facts"\s*:\s*', reply):
            try:
                value = json.JSONDecoder(strict=False).raw_decode(reply, match.end())[0]
            except ValueError:
                continue
            facts += [
                item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)
            ]
    return facts


def parse_date(value: object) -> date | None:
    try:
        return date.fromisoformat(str(value).strip()[:10])
    except ValueError:
        return None


def has_model_expiry(run_item: Any) -> bool | None:
    """Return whether the model gave `until` for the fact of `run_item`, or None if its trace does not say."""

    def compute_similarity(fact: dict[str, Any]) -> float:
        ratios = (
            SequenceMatcher(None, str(fact.get(name)).casefold(), getattr(run_item, name).casefold()).ratio()
            for name in ("text", "quote")
        )
        return sum(ratios) / 2

    similarity, has_until = max(
        (
            (compute_similarity(fact), parse_date(fact.get("until")) is not None)
            for fact in parse_trace_facts(run_item.run.trace)
        ),
        default=(0, False),
    )
    return has_until if similarity >= MIN_ITEM_SIMILARITY else None


def get_restored_values(memory: Any, run_items: list[Any]) -> dict[str, Any]:
    """Return the columns of `memory` to change, given the `run_items` that stored or confirmed it."""
    # The expiry is a midnight in the message's time zone, which may differ from the bot's.
    expiry_day = (memory.expires_at.astimezone(ZoneInfo(memory.bot.time_zone)) + timedelta(hours=12)).date()
    last_day = expiry_day - timedelta(days=1)
    if memory.kind == "follow_up":
        return {"expires_at": None, "due_on": last_day - FOLLOW_UP_GRACE_PERIOD}
    # An external reflection has no `until`.
    verdicts = {False if item.run.trigger == "external" else has_model_expiry(item) for item in run_items}
    verdicts = verdicts or {False if memory.origin == "external" else None}
    if verdicts == {False}:
        return {"expires_at": None}
    # The rule always left the last day in the text, so without that day the expiry is the model's.
    has_last_day = any(str(last_day + timedelta(days=offset)) in memory.text for offset in (-1, 0, 1))
    if True in verdicts or not has_last_day or memory.status not in ("active", "pending"):
        return {}
    return {"expires_at": None, "status": "pending"}


def serialize_values(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value.isoformat() if isinstance(value, date) else value for name, value in values.items()}


def restore_lasting_facts(apps: Any, schema_editor: Any) -> None:
    Memory, Revision, Change, RunItem = (
        apps.get_model("memories", name) for name in ("Memory", "Revision", "Change", "RunItem")
    )
    operator_revisions = Revision.objects.filter(memory=OuterRef("pk"), after__has_key="expires_at").exclude(
        change__action="reflect"
    )
    # An edit form writes every column, so only a revision that changed the value counts.
    operator_revisions = operator_revisions.exclude(before__expires_at=F("after__expires_at"))
    memories = Memory.objects.filter(
        ~Exists(operator_revisions),
        kind__in=PROFILE_KINDS,
        origin__in=["reflection", "external"],
        expires_at__isnull=False,
    )
    change_by_bot_id: dict[int, Any] = {}
    for batch in batched(list(memories.values_list("pk", flat=True)), BATCH_SIZE, strict=False):
        items_by_memory_id = defaultdict(list)
        run_items = RunItem.objects.filter(memory__in=batch).exclude(outcome__in=["refused", "known"])
        for item in run_items.exclude(run__preview=True, applied_at=None).select_related("run"):
            items_by_memory_id[item.memory_id].append(item)
        for memory in Memory.objects.filter(pk__in=batch).select_related("bot"):
            if not (values := get_restored_values(memory, items_by_memory_id[memory.pk])):
                continue
            if memory.bot_id not in change_by_bot_id:
                change_by_bot_id[memory.bot_id] = Change.objects.create(
                    bot_id=memory.bot_id, action="revert", actor="upgrade", created_at=timezone.now()
                )
            change = change_by_bot_id[memory.bot_id]
            change.count += 1
            before = {name: getattr(memory, name) for name in values}
            Revision.objects.create(
                change=change, memory=memory, before=serialize_values(before), after=serialize_values(values)
            )
            Memory.objects.filter(pk=memory.pk).update(version=F("version") + 1, **values)
    for change in change_by_bot_id.values():
        change.save(update_fields=["count"])


class Migration(migrations.Migration):
    dependencies = [("memories", "0010_provenance")]

    operations = [migrations.RunPython(restore_lasting_facts, migrations.RunPython.noop)]
