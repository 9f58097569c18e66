"""A state machine that drives the product through HTTP, and checks that removals are complete and exact.

Rules take an `index`, which selects among the current candidates modulo their count, so that a failing
sequence can be pasted into a plain test.
"""

from collections import Counter
from contextlib import contextmanager
from datetime import timedelta
from unittest import mock

from django.db import transaction
from django.db.models import Q
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from memories.bots import create_bot
from memories.changes import forget
from memories.models import FACT_KINDS, Action, Evidence, Flag, Kind, Message, Run, RunItem, RunStatus, Status
from reviews.cleanup import saved_cleanups
from tests.memories.privacy import removal_oracle as oracle
from tests.memories.privacy.removal_oracle import REMOVED_STATUSES, MarkerType
from tests.support.api_client import ApiClient
from tests.support.chat_server import make_issue_payload, make_operation_payload
from tests.support.chats import post_and_reflect
from tests.support.review_cards import make_card_reply

USER_IDS = ("100", "ann", "bo")
OPERATOR_TEXT = "Orders over $100 ship free; 100 are in stock"
AUDITED_REPLY = "Refunds take ninety days"
KINDS_BY_CATEGORY = {"fact": FACT_KINDS, "review": [Kind.REVIEW], "experience": [Kind.EXPERIENCE]}

indexes = st.integers(0, 11)
categories = st.sampled_from(["fact", "fact", "review", "experience"])
conversation_options = {
    "user_id": st.sampled_from([*USER_IDS, "100", "100"]),
    "index": indexes,
    "declares_links": st.booleans(),
    "audit": st.sampled_from([None, "generic", "named", "named_unreported"]),
}


def select_item(items, index):
    """Return the item at `index` modulo the length of `items`, or None if there is none."""
    items = list(items)
    return items[index % len(items)] if items else None


class RemovalMachine(RuleBasedStateMachine):
    """`step_counts` counts the steps that took effect. `echo_tables` may retain a purged fact's echo."""

    def __init__(self, chat_model, step_counts=None, echo_tables=()):
        super().__init__()
        self.chat_model, self.echo_tables = chat_model, set(echo_tables)
        self.step_counts = Counter() if step_counts is None else step_counts
        self.markers, self.names, self.conversation_count = oracle.MarkerRegistry(), {}, 0
        self.erased_words, self.named_card_ids = set(), {user_id: set() for user_id in USER_IDS}
        self.consenting_ids, self.removed_ids = set(), set()
        keys = create_bot("shop")
        self.bot, self.api, self.admin_api = keys.bot, ApiClient(keys.bot_key), ApiClient(keys.admin_key)
        self.bot.audit_percent = 100
        self.bot.save()
        self._create_operator_rows()
        for user_id in USER_IDS:
            self._grant_consent(user_id)

    def _create_operator_rows(self):
        self.admin_api.post("recall-checks", question=OPERATOR_TEXT, must=False, phrase="100")
        saved_cleanups.save_cleanup(self.bot, OPERATOR_TEXT, "reject", {"q": ["100"]}, {})
        self.bot.saved_filters.create(name=OPERATOR_TEXT, query="q=100")
        self.bot.replay_questions.create(question=OPERATOR_TEXT, expected=OPERATOR_TEXT)
        assert self.bot.recall_checks.count() == 1

    def _grant_consent(self, user_id):
        assert self.api.put(f"users/{user_id}/consent", allow_review=True).status_code == 200
        self.consenting_ids.add(user_id)
        if user_id not in self.names:
            words = (self.markers.create_marker(MarkerType.IDENTIFIER, user_id).word for _ in range(2))
            self.names[user_id] = " ".join(words).title()
            response = self.admin_api.post(
                "recall-checks", question=OPERATOR_TEXT, must=False, phrase="100", user_id=user_id
            )
            assert response.status_code == 201

    def _select_memory(self, category, index, **filters):
        memories = self.bot.memories.filter(kind__in=KINDS_BY_CATEGORY[category], **filters)
        return select_item(memories.select_related("user").order_by("pk"), index)

    def _record_response(self, step, response):
        """Count `step` and return True if `response` is a success. A refusal is valid, a server error is not."""
        assert response.status_code in (200, 201, 400, 404, 409), response.content
        self.step_counts[step] += response.status_code < 300
        return response.status_code < 300

    def _post_decision(self, step, path, **body):
        return self._record_response(step, self.admin_api.post(path, reason=OPERATOR_TEXT, **body))

    def _get_status(self, memory):
        return self.bot.memories.get(pk=memory.pk).status

    # Reflection

    @initialize(declares_links=st.booleans())
    def add_initial_facts(self, declares_links):
        for user_id, audit in (("100", "generic"), ("ann", "generic"), ("100", "named")):
            self.reflect("add", user_id, declares_links=declares_links, audit=audit)
        self.create_release(0)
        self.approve_memory("experience", 1)
        self.approve_memory("fact", 0)

    @rule(**conversation_options)
    def reflect_add(self, **options):
        self.reflect("add", **options)

    @rule(**conversation_options)
    def reflect_confirm(self, **options):
        self.reflect("confirm", **options)

    @rule(**conversation_options)
    def reflect_update(self, **options):
        self.reflect("update", **options)

    @rule(**conversation_options)
    def reflect_close(self, **options):
        self.reflect("close", **options)

    @rule(**conversation_options)
    def reflect_forget(self, **options):
        self.reflect("forget", **options)

    def reflect(self, operation, user_id, index=0, declares_links=True, audit=None):
        """Reflect on a conversation that applies `operation` to one fact, and echoes another that it was served."""
        if user_id not in self.consenting_ids:
            return
        self.conversation_count += 1
        conversation_id, first_marker_index = f"chat-{self.conversation_count}", len(self.markers)
        facts = self.bot.memories.filter(user__external_id=user_id, kind__in=FACT_KINDS).unexpired()
        facts = facts.filter(status__in=[Status.ACTIVE, Status.PENDING]).order_by("pk")
        facts = facts.exclude(flags__contains=[Flag.AFTER_PURGE])  # the prompt does not list these
        target = None if operation == "add" else select_item(facts, index)
        operation = operation if target else "add"
        recall = self.api.post("recall", user_id=user_id, conversation_id=conversation_id).json()
        served_ids = {memory["id"] for memory in recall["memories"]} - {target and target.pk}
        served_fact = select_item(facts.filter(pk__in=served_ids), index)

        def create_word(marker_type, fact=None):
            return self.markers.create_marker(marker_type, user_id, fact and fact.pk).word

        payload = self._make_operation_payload(operation, target, lambda: create_word(MarkerType.WORDING))
        echo, served_echo = create_word(MarkerType.ECHO), create_word(MarkerType.ECHO, served_fact)
        reference = payload["id"] or payload["text"]
        relies_on = {"summary": [reference], "key_facts": [reference]}
        relies_on["conclusion"] = [served_fact.text if served_fact else reference]
        notes_reply = make_card_reply(
            payload,
            relies_on=relies_on if declares_links else None,
            summary=f"Parcel delivery, {create_word(MarkerType.PARAPHRASE)}",
            key_facts=[create_word(MarkerType.PARAPHRASE)],
            conclusion=f"Courier pickup, {create_word(MarkerType.PARAPHRASE, served_fact)}",
            conclusion_quote=f"Courier pickup suits {served_echo}",
            unresolved="Tracking number missing",
            confidence=0.9,
            **({} if audit == "named_unreported" else {"identifiers": [self.names[user_id]]}),
        )
        new_markers = self.markers[first_marker_index:]
        card_marker = self._script_replies(notes_reply, user_id, audit)
        run = post_and_reflect(
            self.api,
            f"My name is {self.names[user_id]}. Where is the parcel delivery?",
            f"{AUDITED_REPLY}.",
            f"{payload['quote']}.",
            f"Noted {echo}. Courier pickup suits {served_echo}.",
            user=user_id,
            id=conversation_id,
        )
        assert run.status == RunStatus.DONE, (run.status, run.reason, run.detail)
        self._register_run(run, operation, target, new_markers)
        if card_marker:
            card_marker.memory_id = run.items.get(kind=Kind.EXPERIENCE).memory_id
            self.named_card_ids[user_id] |= set() if audit == "generic" else {card_marker.memory_id}
            self.step_counts[f"audit {audit}"] += 1
        self.step_counts["declared links" if declares_links else "undeclared links"] += 1
        self.step_counts["paraphrase of a served fact"] += served_fact is not None

    def _make_operation_payload(self, operation, target, create_word):
        if operation == "add":
            word = create_word()
            return make_operation_payload("add", f"I have {word} {create_word()}", f"{word} {create_word()}")
        retained_word = target.text.split()[0]
        if operation == "update":
            word = create_word()
            quote, text = f"I have {word} {create_word()}", f"{retained_word} is with the {word}"
        elif operation == "confirm":
            quote, text = f"I have {retained_word} {create_word()}", ""
        else:
            quote, text = f"{'Please forget' if operation == 'forget' else 'I sold'} {retained_word}", ""
        return make_operation_payload(operation, quote, text, target.text)

    def _script_replies(self, notes_reply, user_id, audit):
        """Script the next reflection, and return the marker of its experience card, or None without `audit`."""
        self.chat_model.default_replies |= {"notes": notes_reply, "audit": {"issues": []}}
        if not audit:
            return None
        marker = self.markers.create_marker(MarkerType.WORDING, None)
        text = f"Gave the wrong {marker.word}" + ("" if audit == "generic" else f" to {self.names[user_id]}")
        issue = make_issue_payload(
            text, AUDITED_REPLY, correct_approach=f"Check the {marker.word}", example_queries=["Is it late?"]
        )
        self.chat_model.default_replies["audit"] = {"issues": [issue]}
        return marker

    def _register_run(self, run, operation, target, new_markers):
        """Assign `new_markers` to the fact and the review card that `run` wrote."""
        item = run.items.get(kind__in=FACT_KINDS)
        assert item.memory_id, f"{operation} was refused: {item.reason}"
        fact_id = item.memory_id if operation in ("add", "update") else target.pk
        card = self.bot.memories.filter(run=run, kind=Kind.REVIEW).first()
        for marker in new_markers:
            marker.memory_id = marker.memory_id or fact_id
            marker.card_id = card.pk if card and marker.type == MarkerType.PARAPHRASE else None
        if operation == "update":
            self.markers.get_marker(target.text.split()[0]).update_ids.add(fact_id)
        if operation == "forget":
            assert self._get_status(target) == Status.FORGOTTEN
        self.step_counts[f"reflect {operation}"] += 1

    # Operator decisions

    @rule(category=categories, index=indexes)
    def approve_memory(self, category, index):
        memory = self._select_memory(category, index)
        if memory and self._post_decision("approve", f"memories/{memory.pk}/approve"):
            self.removed_ids.discard(memory.pk)
            unservable_words = self.markers.find_unservable_words(self.bot)
            for marker in self.markers:
                marker.is_approved |= marker.card_id == memory.pk and marker.word in unservable_words

    @rule(category=categories, index=indexes)
    def reject_memory(self, category, index):
        memory = self._select_memory(category, index)
        if memory and self._post_decision("reject", f"memories/{memory.pk}/reject"):
            assert self._get_status(memory) == Status.REJECTED
            for marker in self.markers:
                marker.is_approved &= marker.memory_id != memory.pk or memory.status == Status.REJECTED

    @rule(category=categories, index=indexes)
    def edit_memory(self, category, index):
        """Reword a memory. A review card's new summary paraphrases the same fact as its first one."""
        if not (memory := self._select_memory(category, index)):
            return
        user_id = memory.user and memory.user.external_id
        if category == "review":
            original = next(marker for marker in self.markers if marker.card_id == memory.pk)
            if original.is_deleted:
                return
            marker = self.markers.create_marker(MarkerType.PARAPHRASE, user_id, original.memory_id)
            marker.card_id, marker.is_approved = memory.pk, original.is_approved
        else:
            marker = self.markers.create_marker(MarkerType.WORDING, user_id, memory.pk)
        response = self.admin_api.patch(f"memories/{memory.pk}", text=marker.word, reason=OPERATOR_TEXT)
        self._record_response("edit", response)

    @rule(category=st.sampled_from(["fact", "experience"]), index=indexes, other_index=indexes)
    def merge_memories(self, category, index, other_index):
        if not (memory := self._select_memory(category, index)):
            return
        other = self._select_memory(category, other_index, user=memory.user, pk__lt=memory.pk)
        other = other or self._select_memory(category, other_index, user=memory.user, pk__gt=memory.pk)
        if other and self._post_decision("merge", f"memories/{memory.pk}/merge", other=other.pk):
            self.removed_ids -= {memory.pk, other.pk}

    @rule(index=indexes)
    def create_release(self, index):
        """Approve an experience card, so that releases differ, and create a release."""
        self.approve_memory("experience", index)
        name = f"Release 100.{self.bot.releases.count()}"
        self._record_response("release", self.admin_api.post("releases", name=name, despite_blockers=True))

    @rule(index=indexes)
    def roll_back_release(self, index):
        if release := select_item(self.bot.releases.order_by("pk"), index):
            path = f"releases/{release.pk}/rollback"
            fingerprint = self.admin_api.post(path).json()["fingerprint"]
            if self._post_decision("rollback", path, fingerprint=fingerprint):
                self.removed_ids -= set(release.cards.values_list("memory", flat=True))

    @rule(index=indexes)
    def undo_change(self, index):
        change = select_item(self.bot.changes.order_by("-pk"), index)
        if change and self._post_decision("undo", f"changes/{change.pk}/undo"):
            assert change.action != Action.PURGE
            self.removed_ids -= set(change.revisions.values_list("memory", flat=True))

    # Consent and removal

    @rule(index=indexes)
    def toggle_consent(self, index):
        """Grant consent again for a user who has none, or else withdraw that of one user."""
        if user_id := select_item(sorted(set(USER_IDS) - self.consenting_ids), index):
            self._grant_consent(user_id)
            self.step_counts["grant"] += 1
        else:
            self.consenting_ids.remove(user_id := select_item(USER_IDS, index))
            assert self._record_response(
                "withdraw", self.api.put(f"users/{user_id}/consent", allow_review=False)
            )

    @rule(category=st.sampled_from(["fact", "fact", "review"]), index=indexes)
    def forget_memory(self, category, index):
        if memory := self._select_memory(category, index):
            response = self.api.post("forget", user_id=memory.user.external_id, memory_id=memory.pk)
            if self._record_response("forget", response):
                assert self._get_status(memory) == Status.FORGOTTEN

    @rule(category=categories, index=indexes)
    def purge_memory(self, category, index):
        if not (memory := self._select_memory(category, index)):
            return
        purged_ids = oracle.find_merged_ids({memory.pk})
        card_ids = purged_ids if category == "experience" else ()
        with (
            self._check_isolation(memory.user, card_ids, redacts_messages=True),
            self._track_purge(purged_ids),
        ):
            assert self._post_decision("purge", f"memories/{memory.pk}/purge")

    @rule()
    def purge_forgotten_memories(self):
        forgotten_ids = set(self.bot.memories.filter(status=Status.FORGOTTEN).values_list("pk", flat=True))
        with self._track_purge(forgotten_ids), mock.patch.object(forget, "FORGOTTEN_RETENTION", timedelta()):
            self.step_counts["purge forgotten"] += bool(forget.purge_forgotten_memories(self.bot))

    @rule(user_id=st.sampled_from(USER_IDS))
    def erase_user(self, user_id):
        if not (user := self.bot.users.filter(external_id=user_id).first()):
            return
        sourced_cards = self.bot.memories.cards().filter(evidence__conversation__user=user)
        card_ids = oracle.find_merged_ids(set(sourced_cards.values_list("pk", flat=True)))
        # A reason may quote the user only if its change concerns their memories or a card that named them.
        own_ids = oracle.find_merged_ids(
            {*user.memories.values_list("pk", flat=True), *self.named_card_ids[user_id]}
        )
        own_changes = (
            Q(revisions__memory__in=own_ids) | Q(tombstones__memory_id__in=own_ids) | Q(tombstones__user=user)
        )
        with self._check_isolation(user, card_ids, own_changes=own_changes):
            assert self._record_response("erase", self.api.delete(f"users/{user_id}"))
        self.markers.mark_erased(user_id)
        self.erased_words |= {marker.word for marker in self.markers if marker.user_id == user_id}
        self.consenting_ids.discard(user_id)
        del self.names[user_id]

    @contextmanager
    def _track_purge(self, expected_ids):
        """Assert that the block deletes `expected_ids`, and mark the markers of every memory that it deletes."""
        previous_ids = set(self.bot.memories.values_list("pk", flat=True))
        yield
        deleted_ids = previous_ids - set(self.bot.memories.values_list("pk", flat=True))
        assert expected_ids <= deleted_ids
        self.markers.mark_purged(deleted_ids)

    @contextmanager
    def _check_isolation(self, user, card_ids, *, redacts_messages=False, own_changes=None):
        """Assert that the block changes only rows of `user`, the shared `card_ids` and reasons of `own_changes`.

        The model output that wrote those cards may change too, as may the quoted messages if `redacts_messages`.
        """
        sources = list(Evidence.objects.filter(memory__in=card_ids).values_list("conversation", flat=True))
        filters = {Run: Q(conversation__in=sources), RunItem: Q(run__conversation__in=sources)}
        if redacts_messages:
            filters |= dict.fromkeys([Message, Evidence], Q(conversation__in=sources))
        changes = self.bot.changes.filter(reason=OPERATOR_TEXT)
        change_ids = set(changes.exclude(own_changes or Q(pk__in=[])).values_list("pk", flat=True))
        expected_rows = oracle.snapshot_rows(
            excluded_user_pk=user and user.pk, excluded_card_ids=card_ids, excluded_filters=filters
        )
        yield
        rows = oracle.snapshot_rows()
        changed_rows = {
            key: (row, rows.get(key)) for key, row in expected_rows.items() if rows.get(key) != row
        }
        assert not changed_rows, f"unrelated rows changed: {changed_rows}"
        cleared_ids = change_ids - set(changes.values_list("pk", flat=True))
        assert not cleared_ids, f"unrelated rows changed: the reasons of changes {cleared_ids}"

    # Invariants

    @invariant()
    def check_removals(self):
        self._check_decisions_persist()
        self._check_served_text()
        self._check_stored_text()

    def _check_decisions_persist(self):
        """Assert that a removed memory changed status only through an operator's decision on it."""
        memories = self.bot.memories.values_list("pk", "status")
        removed_ids = {pk for pk, status in memories if status in REMOVED_STATUSES}
        revived_ids = self.removed_ids & {pk for pk, _ in memories} - removed_ids
        assert not revived_ids, f"removed memories were reactivated: {revived_ids}"
        self.removed_ids = removed_ids

    def _check_served_text(self):
        unservable_words = self.markers.find_unservable_words(self.bot)
        for user_id in USER_IDS:
            allowed_owners = {None, user_id} if user_id in self.consenting_ids else {None}
            markers = [marker for marker in self.markers if marker.user_id in (None, user_id)]
            query = " ".join(marker.word for marker in markers if marker.word in unservable_words) or "parcel"
            # The serving log is rolled back: it would link later cards to every fact and hide a missing link.
            with transaction.atomic():
                recall = self.api.post("recall", user_id=user_id, query=f"parcel {query}", max_tokens=32_000)
                search = self.api.post("search", user_id=user_id, query=query, limit=1000, min_score=-1)
                transaction.set_rollback(True)
            for endpoint, response in (("recall", recall), ("search", search)):
                assert response.status_code == 200, response.content
                served = list(map(self.markers.get_marker, sorted(oracle.find_marker_words(response.text))))
                leaked = [
                    marker
                    for marker in served
                    if marker.word in unservable_words or marker.user_id not in allowed_owners
                ]
                assert not leaked, f"removed text is served by /{endpoint} to {user_id}: {leaked}"
                self.step_counts[f"paraphrase in /{endpoint}"] += any(marker.card_id for marker in served)

    def _check_stored_text(self):
        if not (deleted_markers := [marker for marker in self.markers if marker.is_deleted]):
            return
        tables_by_word = oracle.find_tables_by_marker_word()
        for marker in deleted_markers:
            is_purged_echo = marker.type == MarkerType.ECHO and marker.word not in self.erased_words
            tables = tables_by_word[marker.word] - (self.echo_tables if is_purged_echo else set())
            assert not tables, f"deleted text is stored in {sorted(tables)}: {marker}"
