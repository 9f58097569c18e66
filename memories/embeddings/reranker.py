"""Rerankers for `thorough` searches, which score each top candidate jointly with the query."""

import logging
import re
import threading
import time
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings

from memories.embeddings.bert import FloatArray, LocalBertModel, ModelInstallError
from memories.embeddings.embedders import make_openai_client
from memories.text.language import HAN_RANGES

logger = logging.getLogger(__name__)

DEFAULT_RERANKER_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
_HAN_PATTERN = re.compile(f"[{HAN_RANGES}]")
# Greek, Cyrillic, Arabic, the Indic scripts, Thai, kana, Han and Hangul.
_NON_LATIN_PATTERN = re.compile(f"[\u0370-\u1dff\u3040-\u30ff{HAN_RANGES}\uac00-\ud7af]")


class LocalReranker:
    """A BERT cross-encoder with one output."""

    is_local = True
    DOWNLOAD_WAIT_SECONDS, DOWNLOAD_RETRY_SECONDS = 30, 600

    def __init__(self, source: str, cache_directory: Path) -> None:
        self.model = LocalBertModel(source, cache_directory, max_tokens=192)
        self._download_lock = threading.Lock()
        self._next_download_at = 0.0

    def ensure_installed(self) -> bool:
        """Return whether the model is installed, starting its download if it is not.

        Only the caller that starts the download waits for it, for at most `DOWNLOAD_WAIT_SECONDS`.
        """
        is_due = time.monotonic() >= self._next_download_at
        if not self.model.is_installed and is_due and self._download_lock.acquire(blocking=False):
            download = threading.Thread(target=self._download_model, daemon=True)
            download.start()
            download.join(self.DOWNLOAD_WAIT_SECONDS)
        return self.model.is_installed

    def _download_model(self) -> None:
        """Install the model, or log the failure and postpone the next attempt. Release `_download_lock`."""
        try:
            self.model.install()
        except ModelInstallError as error:
            logger.warning("%s Thorough searches are not reranked until it is installed.", error)
            self._next_download_at = time.monotonic() + self.DOWNLOAD_RETRY_SECONDS
        finally:
            self._download_lock.release()

    @cached_property
    def _is_multilingual(self) -> bool:
        """Return whether the model's vocabulary has more than 2,000 tokens with Han characters."""
        # An English vocabulary has a few hundred Han tokens; one that supports Chinese has thousands.
        return (
            sum(1 for token in self.model.load().tokenizer.get_vocabulary() if _HAN_PATTERN.search(token))
            > 2000
        )

    def can_score(self, text: str) -> bool:
        """Return whether the model is installed and supports the script of `text`. May start the download."""
        return self.ensure_installed() and (not _NON_LATIN_PATTERN.search(text) or self._is_multilingual)

    def score_texts(self, query: str, texts: Sequence[str]) -> FloatArray | None:
        """Return the relevance logit of each of `texts` for `query`."""
        encoder = self.model.load()
        cls_states = encoder.encode_texts([(query, text) for text in texts], lambda states: states[0])
        pooled = np.tanh(
            cls_states @ encoder.head["pooler.dense.weight"].T + encoder.head["pooler.dense.bias"]
        )
        return pooled @ encoder.head["classifier.weight"][-1]


class RemoteReranker:
    """A `/rerank` endpoint with the API that Cohere, Jina, vLLM and llama.cpp have in common."""

    is_local = False
    TIMEOUT_SECONDS = 3

    def __init__(self, name: str, base_url: str, api_key: str | None) -> None:
        self.name = name
        self.client = make_openai_client(base_url, api_key, self.TIMEOUT_SECONDS)

    def can_score(self, text: str) -> bool:
        """Return True, because a remote model is assumed to support any `text`."""
        return True

    def score_texts(self, query: str, texts: Sequence[str]) -> FloatArray | None:
        """Return the relevance score of each of `texts` for `query`, or None if the request fails."""
        import openai

        try:
            body = {"model": self.name, "query": query, "documents": list(texts)}
            response: Any = self.client.post("/rerank", body=body, cast_to=object)
            score_by_index = {result["index"]: result["relevance_score"] for result in response["results"]}
            return np.array([score_by_index[index] for index in range(len(texts))], dtype=np.float32)
        except (openai.OpenAIError, LookupError, TypeError, ValueError) as error:
            logger.warning("The rerank request failed (%s); results are not reranked.", type(error).__name__)
            return None


_get_local_reranker = cache(LocalReranker)
_get_remote_reranker = cache(RemoteReranker)


def get_reranker() -> LocalReranker | RemoteReranker | None:
    """Return the configured reranker, or None if reranking is disabled."""
    name = settings.RERANKER_MODEL
    # Disabling embeddings also disables the default reranker, so that no model is downloaded.
    if (name or settings.EMBEDDING_MODEL or "").lower() == "none":
        return None
    if name and settings.RERANKER_BASE_URL:
        return _get_remote_reranker(name, settings.RERANKER_BASE_URL, settings.RERANKER_API_KEY)
    return _get_local_reranker(name or DEFAULT_RERANKER_MODEL, settings.CACHE_DIR)
