"""Replays a model's recorded replies to the benchmark's customers, and compares outcomes and served lines.

After an intended change in behaviour, update the expected results without a model, and review the diff:

    python -m benchmarks.reflection.scenarios --replay tests/memories/reflection/recorded \\
        --record tests/memories/reflection/recorded

A new customer or model call needs new replies: configure a model, and pass `--only CUSTOMER` and `--record`.
"""

from pathlib import Path

import pytest

from benchmarks.reflection.scenarios.dataset import load_customers
from benchmarks.reflection.scenarios.player import CustomerPlayer
from benchmarks.reflection.scenarios.recording import load_recording, renumber_references
from memories.llm.client import ChatModelError

RECORDINGS_DIRECTORY = Path(__file__).parent / "recorded"


@pytest.mark.parametrize("customer", load_customers(), ids=lambda customer: customer.id)
def test_recorded_replies_produce_the_expected_outcomes_and_served_lines(local_model, chat_model, customer):
    """Use `local_model`, as the recording did, because the evidence checks compare embeddings."""
    recording = load_recording(RECORDINGS_DIRECTORY, customer.id)
    player = CustomerPlayer(customer, recording=recording)
    player.play_chats()
    assert player.build_snapshot(player.fetch_final_state()) == recording["expected"]
    assert all(result.is_done for result in player.chat_results)
    assert chat_model.requests == []


def test_references_are_renumbered_when_the_prompt_shows_facts_in_another_order():
    reply = {"facts": [{"id": 1, "confidence": 1}, {"id": 0}], "relies_on": {"summary": [2, 3]}}
    renumbered_reply = renumber_references(reply, {1: "a", 2: "b"}, {1: "b", 2: "c", 3: "a"})
    assert renumbered_reply == {
        "facts": [{"id": 3, "confidence": 1}, {"id": 0}],
        "relies_on": {"summary": [1, 4]},
    }


def test_a_reference_to_a_fact_that_the_prompt_omits_raises_an_error():
    with pytest.raises(ChatModelError, match="recorded fact 1"):
        renumber_references({"facts": [{"id": 1}]}, {1: "a"}, {1: "b"})
