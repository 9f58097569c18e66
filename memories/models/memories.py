"""Memories, their evidence, and the query rules for serving and reviewing them."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import Any

from django.contrib.postgres.constraints import ExclusionConstraint
from django.contrib.postgres.fields import ArrayField, RangeOperators
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Case, Exists, F, Func, OuterRef, Q, Value, When
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast
from django.utils import timezone

from memories.models.bots import Bot
from memories.models.choices import (
    BLOCKING_FLAGS,
    PENDING_OR_ACTIVE_STATUSES,
    PROFILE_KINDS,
    Flag,
    IssueType,
    Kind,
    Origin,
    Status,
)
from memories.models.conversations import Conversation, Role
from memories.models.imports import Import
from memories.models.links import build_withdrawn_fact_condition, build_withholding_links_subquery
from memories.models.users import Consent, EndUser

FORGOTTEN_RETENTION = timedelta(days=7)

_CONFLICT_OR_DUPLICATE_FLAGS = [Flag.CONFLICT.value, Flag.DUPLICATE.value]
AWAITING_REVIEW = Q(status=Status.PENDING) | Q(
    status=Status.ACTIVE, flags__overlap=_CONFLICT_OR_DUPLICATE_FLAGS
)
IN_CONFLICT_OR_DUPLICATE = Q(
    status__in=PENDING_OR_ACTIVE_STATUSES, flags__overlap=_CONFLICT_OR_DUPLICATE_FLAGS
)
# Conflicts are listed before duplicates.
CONFLICT_PRIORITY = Case(When(flags__contains=[Flag.CONFLICT], then=1), default=0)
HAS_OPEN_ITEMS = Q(details__has_any_keys=["actions", "unresolved"])

# The review queue's sort key. Shared cards rank first, then flags, then low confidence (0 to 100 points).
RISK_SCORE = (
    Case(When(kind=Kind.EXPERIENCE, then=1000), default=0)
    + Case(
        When(flags__overlap=[Flag.POLICY_CLAIM, Flag.INSTRUCTION, Flag.PERSONAL_DATA], then=400),
        When(flags__overlap=[Flag.CONFLICT, Flag.AFTER_PURGE, Flag.RULED_ON], then=200),
        default=0,
    )
    + Cast(100 - F("confidence") * 100, models.IntegerField())
)


def as_boolean(condition: Q) -> models.ExpressionWrapper:
    """Return `condition` as a boolean expression, for ordering or annotation."""
    return models.ExpressionWrapper(condition, output_field=models.BooleanField())


def _build_not_withheld_condition() -> Q:
    """Return a condition for all memories except review cards withheld because a linked fact changed."""
    return ~Q(kind=Kind.REVIEW) | ~build_withdrawn_fact_condition()


class MemoryQuerySet(models.QuerySet["Memory"]):
    def cards(self) -> MemoryQuerySet:
        """Return the experience cards."""
        return self.filter(kind=Kind.EXPERIENCE)

    def unexpired(self) -> MemoryQuerySet:
        return self.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()))

    def _active_and_unexpired(self) -> MemoryQuerySet:
        return self.filter(status=Status.ACTIVE).unexpired()

    def servable(self, bot: Bot, user: EndUser | None = None) -> MemoryQuerySet:
        """Return the active, unexpired experience cards of `bot`, and memories of `user` if they consent.

        Review cards that rely on a withdrawn fact are excluded; see `build_withholding_link_filter`.
        """
        is_visible = Q(kind=Kind.EXPERIENCE)
        if user and user.allow_review:
            is_visible |= Q(user=user) & _build_not_withheld_condition()
        return self.filter(is_visible, bot=bot)._active_and_unexpired()

    def servable_to_owners(self, kinds: Collection[str]) -> MemoryQuerySet:
        """Return every user's memories of `kinds` that `servable` would return for that user."""
        # Without the OR on `kind`, PostgreSQL can plan the NOT EXISTS as an anti-join.
        is_reviews_only = set(kinds) == {Kind.REVIEW}
        not_withheld = (
            Q(~Exists(build_withholding_links_subquery()))
            if is_reviews_only
            else _build_not_withheld_condition()
        )
        return self.filter(
            not_withheld, kind__in=kinds, user__consent=Consent.GRANTED
        )._active_and_unexpired()

    def weak_hints(self, bot: Bot, user: EndUser | None) -> MemoryQuerySet:
        """Return the pending profile facts of `user` whose only blocking flag is `low_confidence`.

        The result is empty unless `bot.serve_weak_hints` is set and `user` consents.
        """
        if not (bot.serve_weak_hints and user and user.allow_review):
            return self.none()
        # Exclude conflicts: a hint must not contradict an active memory or another hint.
        group_members = Memory.objects.filter(topic=OuterRef("topic"), status__in=PENDING_OR_ACTIVE_STATUSES)
        return (
            self.filter(bot=bot, user=user, kind__in=PROFILE_KINDS, status=Status.PENDING)
            .filter(~Exists(group_members.exclude(pk=OuterRef("pk"))), flags__contains=[Flag.LOW_CONFIDENCE])
            .exclude(flags__overlap=[flag for flag in BLOCKING_FLAGS if flag != Flag.LOW_CONFIDENCE])
            .unexpired()
        )

    # Excluding empty arrays explicitly lets PostgreSQL use the partial indexes on `flags` and `tags`.
    def flagged(self, *flags: str) -> MemoryQuerySet:
        """Return the memories that have any of `flags`."""
        return self.filter(~Q(flags=[]), flags__overlap=flags)

    def tagged(self, tag: str) -> MemoryQuerySet:
        return self.filter(~Q(tags=[]), tags__contains=[tag])

    def awaiting_review(self) -> MemoryQuerySet:
        """Return the pending memories, and the active ones flagged as a conflict or a duplicate."""
        return self.filter(AWAITING_REVIEW)

    def reviewable(self) -> MemoryQuerySet:
        """Exclude the memories of users who have withdrawn consent."""
        return self.exclude(user__in=EndUser.objects.filter(consent=Consent.WITHDRAWN))

    def pending_review(self) -> MemoryQuerySet:
        """Return the pending memories that an operator may review."""
        return self.filter(status=Status.PENDING).reviewable()

    def conflicting_or_duplicate(self) -> MemoryQuerySet:
        """Return the conflicting or duplicate memories that an operator may review."""
        return self.filter(IN_CONFLICT_OR_DUPLICATE).reviewable()

    def in_conflict(self) -> MemoryQuerySet:
        """Return the pending or active memories that have the `conflict` flag."""
        return self.awaiting_review().flagged(Flag.CONFLICT)

    def conflicting_with(self, topic: int | OuterRef, memory_id: int | OuterRef) -> MemoryQuerySet:
        """Return the members of conflict group `topic` other than `memory_id`.

        The active one sorts first and rejected ones last; ties sort by `occurred_at`, newest first.
        """
        members = self.filter(topic=topic).exclude(pk=memory_id)
        return members.order_by(
            as_boolean(Q(status=Status.ACTIVE)).desc(), as_boolean(Q(status=Status.REJECTED)), "-occurred_at"
        )

    def approvable(self) -> MemoryQuerySet:
        """Return the memories that a bulk approval would change. Executes one EXISTS query.

        Rejected and superseded memories and withheld review cards are included only if the queryset has no
        others, so that a broad filter does not reactivate them. Forgotten memories are never included.
        """
        candidates = self.unforgotten()
        current = candidates.filter(_build_not_withheld_condition(), status__in=PENDING_OR_ACTIVE_STATUSES)
        if not current.exists():
            return candidates
        return current.exclude(status=Status.ACTIVE, reviewed_at__isnull=False, flags=[])

    def unforgotten(self) -> MemoryQuerySet:
        return self.exclude(status=Status.FORGOTTEN)

    def rejectable(self) -> MemoryQuerySet:
        """Return the memories that are neither forgotten nor already rejected."""
        return self.unforgotten().exclude(status=Status.REJECTED)

    def retypable(self, issue_type: str) -> MemoryQuerySet:
        """Return the experience cards whose issue type differs from `issue_type`."""
        return self.cards().exclude(issue_type=issue_type)

    def rerunnable(self) -> MemoryQuerySet:
        """Return the memories that have a source conversation to reflect on again."""
        return self.exclude(conversation=None)

    def with_versions(self, versions: Mapping[int, int]) -> MemoryQuerySet:
        """Return the memories whose id is a key of `versions` and whose version still equals its value."""
        has_version = RawSQL(
            '("memories_memory"."id", "memories_memory"."version") IN '
            "(SELECT * FROM unnest(%s::bigint[], %s::integer[]))",
            [list(versions), list(versions.values())],
            output_field=models.BooleanField(),
        )
        return self.filter(has_version)


class Memory(models.Model):
    """A fact, an experience card or a review card. Modify it only through `memories.changes`."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="memories", db_index=False)
    # Null for experience cards, which belong to the whole bot.
    user = models.ForeignKey(EndUser, models.CASCADE, null=True, related_name="memories")
    kind = models.CharField(max_length=12, choices=Kind)
    # A fact, an experience card's issue description, or a review card's summary.
    text = models.TextField()
    text_key = models.BigIntegerField()  # bot.compute_digest("text", make_comparison_key(text))
    issue_type = models.CharField(max_length=12, choices=IssueType, blank=True)
    # Experience card: correct_approach, applicable_scenario, example_queries, always_include.
    # An empty example_queries list is stored only if an operator cleared it.
    # Review card: conclusion, actions (todo, owner, urgency), unresolved, key_facts.
    details = models.JSONField(default=dict, blank=True)
    tags = ArrayField(models.TextField(), default=list, blank=True)

    status = models.CharField(max_length=10, choices=Status)
    confidence = models.FloatField()
    flags = ArrayField(models.TextField(choices=Flag), default=list, blank=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    due_on = models.DateField(null=True, blank=True)  # of a follow-up, which is then overdue, not expired
    forgotten_at = models.DateTimeField(null=True)  # conversation time of the request to forget it
    reviewed_at = models.DateTimeField(null=True)  # when an operator last approved it
    edited = models.BooleanField(default=False)
    decided_at = models.DateTimeField(default=timezone.now)  # when its status or content last changed
    version = models.PositiveIntegerField(default=1)

    # Conflict group id. Memories that contradict each other share it, and at most one is active.
    topic = models.BigIntegerField(null=True)
    similar_to = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+", db_index=False)
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, related_name="merged", db_index=False)

    occurred_at = models.DateTimeField(default=timezone.now)  # conversation time of its latest mention
    # False if `occurred_at` is only the time of an import; such a memory loses every conflict with a dated one.
    is_dated = models.BooleanField(default=True, db_default=True)
    # True until a model has compared this fact with the user's other facts.
    needs_comparison = models.BooleanField(default=False, db_default=False)
    times_seen = models.PositiveIntegerField(default=1)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.MANUAL)
    # The first source conversation; `evidence` lists every source.
    conversation = models.ForeignKey(Conversation, models.SET_NULL, null=True, related_name="memories")
    run = models.ForeignKey("memories.Run", models.SET_NULL, null=True, related_name="memories")
    imported_by = models.ForeignKey(
        Import, models.SET_NULL, null=True, related_name="memories", db_index=False
    )
    created_at = models.DateTimeField(default=timezone.now)

    objects = MemoryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "memories"
        indexes = [
            models.Index(fields=["bot", "-id"], name="memory_recent"),
            models.Index(fields=["bot", "text_key"], condition=Q(kind=Kind.EXPERIENCE), name="memory_cards"),
            models.Index(fields=["bot", "id"], condition=AWAITING_REVIEW, name="memory_awaiting_review"),
            models.Index(
                fields=["bot", "-occurred_at", "-id"], condition=Q(kind=Kind.REVIEW), name="memory_reviews"
            ),
            models.Index(
                fields=["bot", "-occurred_at", "-id"], condition=HAS_OPEN_ITEMS, name="memory_open_items"
            ),
            # These two let analytics count cards and the backlog without reading the table.
            models.Index(
                fields=["bot", "-times_seen", "-id"],
                include=["status", "issue_type", "created_at", "conversation"],
                condition=Q(kind=Kind.EXPERIENCE),
                name="memory_cards_by_use",
            ),
            models.Index(
                fields=["bot", "decided_at"],
                include=["flags", "user"],
                condition=AWAITING_REVIEW,
                name="memory_backlog_age",
            ),
            models.Index(
                "bot",
                RISK_SCORE.desc(),
                "id",
                include=["user", "kind", "expires_at"],
                condition=Q(status=Status.PENDING),
                name="memory_riskiest",
            ),
            models.Index(
                "bot",
                CONFLICT_PRIORITY.desc(),
                F("id").desc(),
                include=["user", "flags"],
                condition=IN_CONFLICT_OR_DUPLICATE,
                name="memory_gravest",
            ),
            models.Index(
                fields=["bot", "-id"],
                include=["status", "issue_type"],
                condition=Q(kind=Kind.EXPERIENCE),
                name="memory_cards_recent",
            ),
            models.Index(fields=["bot", "occurred_at"], include=["id"], name="memory_by_date"),
            models.Index(fields=["bot", "user"], condition=Q(edited=True), name="memory_edited"),
            models.Index(
                fields=["bot", "decided_at"], condition=Q(status=Status.FORGOTTEN), name="memory_forgotten"
            ),
            models.Index(
                fields=["bot", "user"], condition=Q(needs_comparison=True), name="memory_needs_comparison"
            ),
            GinIndex(fields=["flags"], condition=~Q(flags=[]), name="memory_flags"),
            GinIndex(fields=["tags"], condition=~Q(tags=[]), name="memory_tags"),
            *(
                models.Index(fields=[name], condition=Q(**{f"{name}__isnull": False}), name=f"memory_{name}")
                for name in ("topic", "similar_to", "merged_into", "imported_by")
            ),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(kind=Kind.EXPERIENCE, user=None)
                | (~Q(kind=Kind.EXPERIENCE) & Q(user__isnull=False)),
                name="only_cards_are_shared",
            ),
            # Equivalent to a partial unique index on `topic`, but deferrable until commit.
            ExclusionConstraint(
                name="one_active_per_topic",
                expressions=[
                    (Func("topic", "topic", Value("[]"), function="int8range"), RangeOperators.OVERLAPS)
                ],
                condition=Q(status=Status.ACTIVE, topic__isnull=False),
                deferrable=models.Deferrable.DEFERRED,
            ),
        ]

    # Django's default implementations translate every choice on each call, which slows long lists.
    def get_kind_display(self) -> str:  # type: ignore[no-redef]
        return str(Kind(self.kind).label)

    def get_origin_display(self) -> str:  # type: ignore[no-redef]
        return str(Origin(self.origin).label)

    def get_issue_type_display(self) -> str:  # type: ignore[no-redef]
        return self.issue_type and str(IssueType(self.issue_type).label)

    @property
    def reviewed(self) -> bool:
        """Return whether an operator has approved the memory."""
        return self.reviewed_at is not None

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    @property
    def purge_due_at(self) -> datetime | None:
        """Return when the memory will be purged if it is forgotten, otherwise None."""
        return self.decided_at + FORGOTTEN_RETENTION if self.status == Status.FORGOTTEN else None

    @property
    def example_queries(self) -> list[str]:
        return list(self.details.get("example_queries") or [])

    @property
    def always_include(self) -> bool:
        return bool(self.details.get("always_include"))

    @property
    def full_text(self) -> str:
        """Return `search_text` and `example_queries` joined by newlines, for screening and length limits."""
        return "\n".join([self.search_text, *self.example_queries])

    @property
    def search_text(self) -> str:
        """Return the text that is embedded and compared, which excludes `example_queries`."""
        details: dict[str, Any] = self.details
        parts = [
            details.get("applicable_scenario"),
            self.text,
            details.get("correct_approach"),
            details.get("conclusion"),
            details.get("unresolved"),
            *details.get("key_facts", []),
            *(action["todo"] for action in details.get("actions", [])),
            *self.tags,
        ]
        return "\n".join(filter(None, parts))

    @property
    def card_fields(self) -> dict[str, Any]:
        """Return a card's content under the field names of reflection output; empty for a fact."""
        if self.kind == Kind.EXPERIENCE:
            return {
                "issue_description": self.text,
                "correct_approach": "",
                "applicable_scenario": "",
                "example_queries": [],
                "always_include": False,
            } | self.details
        if self.kind == Kind.REVIEW:
            defaults: dict[str, Any] = {
                "conclusion": None,
                "actions": [],
                "unresolved": None,
                "key_facts": [],
            }
            return {"summary": self.text, **defaults, **self.details}
        return {}

    def get_conflicting_memory(self) -> Memory | None:
        """Return the active member of this memory's conflict group, or else the newest other member, or None.

        Rejected members are considered last.
        """
        if self.topic is None:
            return None
        return Memory.objects.filter(bot_id=self.bot_id).conflicting_with(self.topic, self.pk).first()


class Evidence(models.Model):
    """One occurrence of a memory in a conversation. An external reflection gives no position or quote."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="evidence", db_index=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, null=True, related_name="evidence")
    position = models.PositiveIntegerField(null=True)  # of the message
    role = models.CharField(max_length=10, choices=Role, blank=True)
    quote = models.TextField(blank=True)
    start = models.PositiveIntegerField(default=0)  # the quote is content[start:end]
    end = models.PositiveIntegerField(default=0)
    occurred_at = models.DateTimeField()
    # The merge that copied this row from a duplicate; undoing the merge deletes the row.
    copied_by = models.ForeignKey("memories.Change", models.CASCADE, null=True, related_name="+")

    class Meta:
        ordering = ["occurred_at", "id"]
        indexes = [
            models.Index(
                fields=["memory"], include=["occurred_at", "conversation"], name="evidence_of_memory"
            )
        ]
