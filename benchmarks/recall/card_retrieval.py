"""Measures how often a block has the expected card: python -m benchmarks.recall.card_retrieval DATA."""

import argparse
import json
import re
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean
from typing import Any

import yaml

from benchmarks.recall import systems
from benchmarks.recall.data import DataSet, print_result
from benchmarks.recall.systems import HindsightAdminClient, Row

CARDS_DIRECTORY = Path(__file__).parent / "cards"
# Chat about these subjects is not off topic for a voice assistant, whose cards cover them.
ASSISTANT_SUBJECTS = re.compile("歌|乐|影|剧|游戏|新闻|天气|菜|做饭|书|活动")


@dataclass
class CardSet:
    """One bot's cards by topic, and its questions. Sets with the same `label` are reported together."""

    slug: str
    label: str
    cards: dict[str, Row]
    questions: list[Row]  # topic, query
    off_topic: list[str]
    in_context: dict[str, list[Row]] = field(default_factory=dict)  # topic, previous, query


def read_yaml(name: str) -> Any:
    return yaml.safe_load((CARDS_DIRECTORY / f"{name}.yaml").read_bytes())


def load_public_set(data_directory: Path, name: str, off_topic: list[str]) -> CardSet:
    rows = {row["query"]: row for group in DataSet(data_directory, name).queries.values() for row in group}
    questions = [
        {"topic": row["intent"], "query": query} for query, row in rows.items() if row["kind"] != "off_topic"
    ]
    off_topic = off_topic + [query for query, row in rows.items() if row["kind"] == "off_topic"]
    return CardSet(name, name, read_yaml(name), questions, off_topic)


def load_chinese_small_talk(data_directory: Path) -> list[str]:
    lines = (data_directory / "conversations-cdconv.jsonl").read_text(encoding="utf-8").splitlines()
    messages = (message for line in lines for message in json.loads(line)["messages"])
    texts = sorted({message["content"] for message in messages if message["role"] == "user"})
    return [text for text in texts if not ASSISTANT_SUBJECTS.search(text)]


def load_card_sets(data_directory: Path) -> list[CardSet]:
    colloquial_cards = read_yaml("colloquial")
    return [
        load_public_set(data_directory, "banking77", []),
        load_public_set(data_directory, "massive-zh", load_chinese_small_talk(data_directory)),
        *(
            CardSet(
                business,
                "colloquial",
                colloquial_cards[business],
                [
                    {"topic": topic, "query": query}
                    for topic, texts in queries["questions"].items()
                    for query in texts
                ],
                queries["off_topic"],
                {name: queries[name] for name in ("follow_ups", "topic_changes")},
            )
            for business, queries in read_yaml("colloquial-questions").items()
        ),
    ]


def measure_card_set(
    client: HindsightAdminClient, card_set: CardSet, *, with_examples: bool
) -> dict[str, list[bool]]:
    """Store the cards, and return the outcome of every query by the name of its measure."""
    names = ["correct_approach", "applicable_scenario", *(["example_queries"] if with_examples else [])]
    client.store_cards(
        [
            {"id": topic, "text": card["issue_description"], "fields": {name: card[name] for name in names}}
            for topic, card in card_set.cards.items()
        ]
    )
    return {
        "right card": [row["topic"] in client.recall("someone", row["query"]) for row in card_set.questions],
        "off-topic with a card": [bool(client.recall("someone", query)) for query in card_set.off_topic],
    } | {
        f"right card in {name}": [
            row["topic"] in client.recall("someone", row["query"], previous_query=row["previous"])
            for row in rows
        ]
        for name, rows in card_set.in_context.items()
    }


def run_benchmark(data_directory: Path) -> None:
    variants = {
        f"{card_set.slug}-{with_examples}".lower(): (card_set, with_examples)
        for with_examples in (True, False)
        for card_set in load_card_sets(data_directory)
    }
    outcomes: dict[str, list[bool]] = defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as directory,
        systems.start_hindsight_admin(Path(directory), list(variants)) as clients,
    ):
        for slug, (card_set, with_examples) in variants.items():
            label = f"{card_set.label}, {'with' if with_examples else 'no'} examples"
            for name, results in measure_card_set(
                clients[slug], card_set, with_examples=with_examples
            ).items():
                outcomes[f"{label}, {name}"] += results
    for name, results in outcomes.items():
        print_result(name, f"{mean(results):.1%} of {len(results)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of the public data sets")
    run_benchmark(parser.parse_args().data)
