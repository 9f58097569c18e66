"""How much of an exact scan the index of a large card set finds: python -m benchmarks.card_index FOLDER."""

import argparse
import random
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks import phrases
from benchmarks.folders import open_data_directory

QUERY_COUNT, TOP_K = 300, 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a store made by benchmarks.store")
    with open_data_directory(parser.parse_args().folder):
        from memories.models import Bot, Memory
        from memories.search.servable import load_servable_card_corpus
        from memories.search.service import build_search_query

        bot, chance = Bot.objects.get(slug="big"), random.Random()
        cards = Memory.objects.servable(bot)
        ids, stored = zip(*cards.values_list("pk", "entry__vector"), strict=True)
        vectors = np.array(
            [vector.to_numpy() if hasattr(vector, "to_numpy") else vector for vector in stored], np.float32
        )
        shares = []
        for _ in range(QUERY_COUNT):
            query = build_search_query(phrases.generate_question(chance))
            exact = {ids[row] for row in np.argsort(vectors @ query.vector)[-TOP_K:]}
            found = load_servable_card_corpus(bot, query).ids.tolist()
            shares.append(len(exact.intersection(found)) / TOP_K)
    print(f"{len(ids):,} cards: the index nominates {mean(shares):.3f} of an exact scan's top {TOP_K}")


if __name__ == "__main__":
    main()
