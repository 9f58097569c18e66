"""Installs the models that the tests load. scripts/test runs it first, because pytest would capture the progress."""

import sys

import platformdirs

from hindsight_admin.runtime.data_directory import APP_NAME
from memories.embeddings.bert import ModelInstallError
from memories.embeddings.embedders import EnglishEmbedder, LocalEmbedder
from memories.embeddings.reranker import DEFAULT_RERANKER_MODEL, LocalReranker


def main():
    cache_directory = platformdirs.user_cache_path(APP_NAME)
    try:
        for component in (
            LocalEmbedder(cache_directory),
            EnglishEmbedder(cache_directory),
            LocalReranker(DEFAULT_RERANKER_MODEL, cache_directory),
        ):
            component.model.install()
    except ModelInstallError as error:
        print(f"{error} The tests that load a missing model will fail.", file=sys.stderr)


if __name__ == "__main__":
    main()
