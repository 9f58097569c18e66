"""Random sequences of reflections, decisions and removals leave no removed text and change no unrelated row."""

from collections import Counter
from contextlib import ExitStack

import pytest
from django.db import transaction
from hypothesis import settings
from hypothesis.stateful import run_state_machine_as_test

from memories import changes
from memories.changes import traces
from memories.models import CardFactLink
from memories.privacy import erasure
from tests.memories.privacy.removal_machine import RemovalMachine
from tests.memories.privacy.removal_oracle import MarkerType, find_marker_words
from tests.memories.privacy.test_erasure import dump_database

# A purge does not redact a bot's reply that has no term in common with the fact; see the expected failure
# below. Such an echo must still be absent from every other table, and from all tables after an erasure.
ECHO_TABLES = ["memories_message"]
EXPECTED_STEPS = {
    *(f"reflect {operation}" for operation in ("add", "confirm", "update", "close", "forget")),
    *("declared links", "undeclared links", "audit generic", "audit named", "audit named_unreported"),
    *("approve", "reject", "edit", "merge", "release", "rollback", "undo", "withdraw", "grant"),
    *("forget", "purge", "purge forgotten", "erase"),
    *("paraphrase of a served fact", "paraphrase in /recall", "paraphrase in /search"),
}


class RolledBackMachine(RemovalMachine):
    """Runs each example in a savepoint that is rolled back."""

    def __init__(self, *arguments, **options):
        with ExitStack() as stack:
            stack.enter_context(transaction.atomic())
            super().__init__(*arguments, **options)
            self.exit_stack = stack.pop_all()

    def teardown(self):
        with self.exit_stack:
            transaction.set_rollback(True)


def run_random_sequences(chat_model, **overrides):
    """Run the state machine with the Hypothesis settings `overrides`, and return its step counts."""
    step_counts = Counter()
    run_state_machine_as_test(
        lambda: RolledBackMachine(chat_model, step_counts, ECHO_TABLES),
        settings=settings(**{"max_examples": 10, "stateful_step_count": 25} | overrides),
    )
    return step_counts


def run_sequence(machine, *steps, declares_links=True):
    """Initialize `machine` and run `steps`, each a rule name and its arguments, checking it after each."""
    machine.add_initial_facts(declares_links)
    for name, *arguments in steps:
        getattr(machine, name)(*arguments)
        machine.check_removals()


def test_random_sequences_keep_removals_complete_and_exact(db, chat_model):
    step_counts = run_random_sequences(chat_model)
    # Hypothesis disables some rules in each example, so only the fixed sequence below runs every step.
    assert len(EXPECTED_STEPS & set(+step_counts)) >= 0.75 * len(EXPECTED_STEPS), step_counts


def test_database_dump_after_every_kind_of_step_has_no_deleted_text(transactional_db, chat_model):
    machine = RemovalMachine(chat_model, echo_tables=ECHO_TABLES)
    run_sequence(
        machine,
        ("reflect", "update", "ann"),
        ("reflect", "add", "bo", 0, False, "named_unreported"),
        ("edit_memory", "experience", 2),
        ("create_release", 2),
        ("roll_back_release", 0),
        ("reflect", "confirm", "100", 1),
        ("merge_memories", "fact", 2, 0),
        ("reject_memory", "fact", 0),
        ("undo_change", 0),
        ("reflect", "close", "100"),
        ("toggle_consent", 0),
        ("toggle_consent", 0),
        ("forget_memory", "review", 0),
        ("reflect", "forget", "100"),
        ("purge_memory", "fact", 1),
        ("purge_forgotten_memories",),
        ("erase_user", "100"),
    )
    assert EXPECTED_STEPS - set(+machine.step_counts) == set()

    dumped_words = find_marker_words(dump_database())

    deleted = [marker for marker in machine.markers if marker.is_deleted]
    echo_words = {marker.word for marker in deleted if marker.type == MarkerType.ECHO} - machine.erased_words
    assert {(marker.user_id, marker.type) for marker in deleted} >= {("100", "i"), ("ann", "w"), ("ann", "p")}
    assert dumped_words & {marker.word for marker in deleted} <= echo_words
    assert {marker.word for marker in machine.markers if marker.user_id == "bo"} <= dumped_words


@pytest.mark.xfail(
    strict=True, raises=AssertionError, reason="Echoes in transcripts are matched by their terms."
)
def test_purge_redacts_an_echo_with_no_common_term(db, chat_model):
    run_sequence(RemovalMachine(chat_model), ("purge_memory", "fact", 1))


def inject_missing_card_links(monkeypatch):
    monkeypatch.setattr(
        changes, "link_card_lines", lambda card, *_, **__: CardFactLink.objects.filter(card=card).delete()
    )


def inject_retained_traces(monkeypatch):
    monkeypatch.setattr(traces, "apply_trace_removal", lambda plan: None)


def inject_substring_erasure(monkeypatch):
    def delete_matching_filters(plan, user):
        plan.bot.saved_filters.filter(query__contains=user.external_id).delete()

    monkeypatch.setattr(erasure, "_clear_change_reasons", delete_matching_filters)


@pytest.mark.parametrize(
    ("inject_fault", "expected_message"),
    [
        (inject_missing_card_links, "removed text is served"),
        (inject_retained_traces, "deleted text is stored"),
        (inject_substring_erasure, "unrelated rows changed"),
    ],
)
def test_invariants_detect_an_injected_fault(db, chat_model, monkeypatch, inject_fault, expected_message):
    inject_fault(monkeypatch)
    with pytest.raises(AssertionError, match=expected_message):
        run_sequence(
            RemovalMachine(chat_model, echo_tables=ECHO_TABLES),
            ("reject_memory", "fact", 1),
            ("purge_memory", "fact", 1),
            ("erase_user", "100"),
        )
