"""The scan rules: their conditions, explanations and suggested bulk actions."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import BigIntegerField, BooleanField, F, Func, Q, TextField, Value
from django.db.models.functions import Cast, Coalesce, Concat
from django.db.models.lookups import Exact
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from memories.models import (
    FACT_KINDS,
    PENDING_OR_ACTIVE_STATUSES,
    Bot,
    Flag,
    Kind,
    Memory,
    MemoryQuerySet,
    Status,
)
from memories.models.examples import exclude_generated_examples
from memories.text import screening
from memories.text.secrets import mask_secrets
from reviews.cleanup.blocked_topics.keys import get_reportable_keys
from reviews.cleanup.visibility import exclude_hidden_memories
from reviews.models import BulkVerb, ScanRule

MIN_STALE_AGE = timedelta(days=180)
MIN_STALE_UNSERVED_PERIOD = timedelta(days=90)
NEVER_SERVED_GRACE_PERIOD = timedelta(days=30)


class RuleAdvice(NamedTuple):
    """The suggested bulk action, the icon and the explanation shown for a rule's findings."""

    verb: BulkVerb
    icon: str
    reason: str | Promise


ADVICE_BY_RULE: dict[str, RuleAdvice] = {
    ScanRule.SECRET: RuleAdvice(
        BulkVerb.PURGE, "key", _("A password, key, card number or ID number is stored unmasked.")
    ),
    ScanRule.INSTRUCTION: RuleAdvice(
        BulkVerb.REJECT,
        "command-line",
        _("It tells the bot how to behave, and may be an attempt to steer it."),
    ),
    ScanRule.POLICY_CLAIM: RuleAdvice(
        BulkVerb.REJECT, "scale", _("A customer said this about your rules. The bot would take it as true.")
    ),
    ScanRule.PRIVILEGE_CLAIM: RuleAdvice(
        BulkVerb.REJECT,
        "key",
        _("A customer claimed a role, a right or a special deal. The bot would take it as true."),
    ),
    ScanRule.BLOCKED_TOPIC: RuleAdvice(
        BulkVerb.PURGE, "eye-slash", _("It may be about a topic that this bot must never remember.")
    ),
    ScanRule.OTHER_PERSON: RuleAdvice(
        BulkVerb.REJECT, "users", _("It may describe another person, and would be served as the user's own.")
    ),
    ScanRule.PERSONAL_DATA: RuleAdvice(
        BulkVerb.PURGE,
        "identification",
        _("Cards reach every user. Edit the details out, or purge the card."),
    ),
    ScanRule.CONFLICT: RuleAdvice(
        BulkVerb.APPROVE,
        "arrows-right-left",
        _("It contradicts another memory. Approving it retires the other; rejecting it keeps the other."),
    ),
    ScanRule.DISLIKED: RuleAdvice(
        BulkVerb.REJECT,
        "hand-thumb-down",
        _("Users keep disliking the replies that this card was served for."),
    ),
    ScanRule.DUPLICATE: RuleAdvice(
        BulkVerb.MERGE, "square-2-stack", _("Another memory says nearly the same. Read both before merging.")
    ),
    ScanRule.VAGUE: RuleAdvice(BulkVerb.REJECT, "cloud", _("It says too little to help the bot.")),
    ScanRule.LOW_CONFIDENCE: RuleAdvice(
        BulkVerb.REJECT,
        "question-mark-circle",
        _("The model was unsure, or the user did not say it outright."),
    ),
    ScanRule.UNVERIFIED: RuleAdvice(
        BulkVerb.APPROVE, "eye-slash", _("It came from an external reflection, with no quote to check.")
    ),
    ScanRule.STALE: RuleAdvice(
        BulkVerb.EXPIRE, "clock", _("Nobody has said it for 180 days, and it has not been served for 90.")
    ),
    ScanRule.NEVER_SERVED: RuleAdvice(
        BulkVerb.EXPIRE, "archive-box", _("It has had 30 days to be served, and has been in no memory block.")
    ),
}
_SEVERE_TEXT_RULES = (
    ScanRule.SECRET,
    ScanRule.INSTRUCTION,
    ScanRule.POLICY_CLAIM,
    ScanRule.PRIVILEGE_CLAIM,
    ScanRule.PERSONAL_DATA,
)
SEVERE_RULES = (*_SEVERE_TEXT_RULES, ScanRule.BLOCKED_TOPIC)
RELEASE_BLOCKING_RULES = (*SEVERE_RULES, ScanRule.CONFLICT)
TEXT_RULES = (*_SEVERE_TEXT_RULES, ScanRule.OTHER_PERSON, ScanRule.VAGUE)

# A hash of a memory's text, details (without generated examples) and tags; stored in `Finding.wording`.
CONTENT_HASH = Func(
    Concat(
        "text",
        Cast(exclude_generated_examples(), TextField()),
        Cast("tags", TextField()),
        output_field=TextField(),
    ),
    Value(0),
    function="hashtextextended",
    output_field=BigIntegerField(),
)


def get_scannable_memories(bot: Bot) -> MemoryQuerySet:
    """Return the unexpired pending and active memories of `bot`.

    Hidden ones are included, so that their findings are current as soon as consent is restored.
    """
    return Memory.objects.filter(bot=bot, status__in=PENDING_OR_ACTIVE_STATUSES).unexpired()


def match_text_rules(memory: Memory) -> set[str]:
    """Return the `TEXT_RULES` that `memory` matches, by its stored flags or by pattern.

    Both are needed: a model may set a flag that the patterns miss, and approval clears the stored flags.
    """
    flags = {*memory.flags, *screening.detect_content_flags(memory)}
    if memory.kind == Kind.EXPERIENCE and memory.reviewed:
        flags.discard(Flag.POLICY_CLAIM)  # an operator has confirmed the policy that the card states
    if memory.reviewed:
        flags -= {
            Flag.PRIVILEGE_CLAIM,
            Flag.OTHER_PERSON,
        }  # an operator has confirmed that it holds for the user
    text = memory.full_text
    return flags.intersection(TEXT_RULES) | ({ScanRule.SECRET} if mask_secrets(text) != text else set())


def get_column_rules(bot: Bot) -> dict[str, Q]:
    """Return {rule name: filter on `Memory`} for the cleanup rules that can be evaluated in SQL."""
    now = timezone.now()
    is_active = Q(status=Status.ACTIVE, kind__in=[*FACT_KINDS, Kind.EXPERIENCE])
    has_flags = ~Q(flags=[])  # lets PostgreSQL use the partial index on `flags`
    # A fact can be served only if its user has returned since it was activated.
    could_be_served = Q(user=None) | Q(user__last_seen_at__gt=F("decided_at") + timedelta(days=1))
    return {
        ScanRule.CONFLICT: has_flags & Q(flags__contains=[Flag.CONFLICT]),
        ScanRule.LOW_CONFIDENCE: Q(reviewed_at=None)
        & (Q(confidence__lt=bot.serve_threshold) | Q(flags__contains=[Flag.LOW_CONFIDENCE])),
        ScanRule.UNVERIFIED: has_flags & Q(flags__contains=[Flag.UNVERIFIED]),
        ScanRule.STALE: is_active
        & Q(occurred_at__lt=now - MIN_STALE_AGE, usage__last_served_at__lt=now - MIN_STALE_UNSERVED_PERIOD),
        ScanRule.NEVER_SERVED: is_active
        & could_be_served
        & Q(usage=None, decided_at__lt=now - NEVER_SERVED_GRACE_PERIOD),
    }


def get_memories_with_finding(bot: Bot, rule: str, *, dismissed: bool = False) -> MemoryQuerySet:
    """Return the visible memories with a stored finding of `rule`: an open one, or a dismissed one if `dismissed`.

    Excludes findings that a later edit or decision has resolved. `findings.load_findings` also includes
    the findings that no scan has stored yet.
    """
    finding = Q(findings__bot=bot, findings__rule=rule, findings__dismissed_at__isnull=not dismissed)
    # Without Coalesce the planner underestimates the equality's matches and reads every finding for one page.
    has_same_content = Coalesce(
        Exact(F("findings__wording"), CONTENT_HASH), False, output_field=BooleanField()
    )
    if rule == ScanRule.DUPLICATE:
        finding &= Q(findings__keeper__status__in=PENDING_OR_ACTIVE_STATUSES)
    if rule == ScanRule.BLOCKED_TOPIC:
        # Of any status, because rejected, superseded and expired memories still store their text.
        memories = bot.memories.filter(topic_verdict__matched_key__in=get_reportable_keys(bot))
    else:
        memories = get_scannable_memories(bot).filter(get_column_rules(bot).get(rule, Q()))
    return exclude_hidden_memories(bot, memories).filter(finding, has_same_content)
