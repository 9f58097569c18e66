"""Embedders that convert text to unit vectors, in this process or through an OpenAI-compatible endpoint."""

import re
import time
from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
from cachetools import TTLCache

from memories.db.request_batcher import RequestBatcher
from memories.embeddings.bert import INFERENCE_CONCURRENCY, FloatArray, LocalBertModel
from memories.embeddings.tokenizers import XlmTokenizer

if TYPE_CHECKING:
    import openai

DEFAULT_EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class EmbeddingError(Exception):
    """An embedding request failed. The message never quotes the input, so it is safe to log and show."""


class EmbeddingInputError(EmbeddingError):
    """The endpoint rejected the input with HTTP 400, 413 or 422."""


def _normalize_vectors(vectors: FloatArray) -> FloatArray:
    """Return `vectors` with each row scaled to unit length. A zero row stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def make_openai_client(base_url: str | None, api_key: str | None, timeout_seconds: float) -> openai.OpenAI:
    """Return an SDK client that does not retry and takes neither URL nor key from the environment."""
    import openai

    # The SDK's defaults would send the chat vendor's key from the environment to this endpoint.
    base_url = base_url or "https://api.openai.com/v1"
    return openai.OpenAI(base_url=base_url, api_key=api_key or "none", timeout=timeout_seconds, max_retries=0)


class LocalEmbedder:
    """The default multilingual model, run in this process."""

    is_local = True
    name = DEFAULT_EMBEDDING_MODEL
    MAX_TOKENS = 256

    def __init__(self, cache_directory: Path) -> None:
        """Set up the model, a short-lived vector cache and the request batcher, without loading the model."""
        self.model = self.make_model(cache_directory)
        # Reflection embeds the same text three times: to compare it, to compare it under lock, and to store
        # it.
        self._vector_cache: TTLCache[bytes, FloatArray] = TTLCache(maxsize=2000, ttl=30)
        self._lock = Lock()
        # One core is reserved for the rest of the request handling.
        self._batcher = RequestBatcher(
            self._compute_vectors, concurrency=max(INFERENCE_CONCURRENCY - 1, 1), timeout_seconds=0.1
        )

    def make_model(self, cache_directory: Path) -> LocalBertModel:
        """Return the multilingual model, configured for `cache_directory` but not downloaded or loaded."""
        return LocalBertModel(
            self.name, cache_directory, max_tokens=self.MAX_TOKENS, tokenizer_class=XlmTokenizer
        )

    @property
    def is_available(self) -> bool:
        """Return whether the model is installed. Never downloads."""
        return self.model.is_installed

    def embed(self, texts: Sequence[str]) -> FloatArray:
        """Return one unit vector for each of `texts`. Concurrent single-text calls are batched."""
        keys = [sha256(text.encode()).digest() for text in texts]
        with self._lock:
            vectors = {key: vector for key in keys if (vector := self._vector_cache.get(key)) is not None}
        if uncached := {key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}:
            uncached_texts = list(uncached.values())
            computed = (
                [self._batcher(uncached_texts[0])]
                if len(uncached_texts) == 1
                else self._compute_vectors(uncached_texts)
            )
            new_vectors = dict(zip(uncached, computed, strict=True))
            vectors |= new_vectors
            with self._lock:
                self._vector_cache.update(new_vectors)
        return np.stack([vectors[key] for key in keys])

    def _compute_vectors(self, texts: Sequence[str]) -> list[FloatArray]:
        """Return the mean-pooled unit vector of each of `texts`, loading the model if necessary."""
        pooled = self.model.load().encode_texts(
            [(text,) for text in texts], lambda states: states.mean(axis=0)
        )
        return list(_normalize_vectors(pooled))


class EnglishEmbedder(LocalEmbedder):
    """A smaller and faster local model, for installations whose users write only English."""

    name = "local-english"
    SOURCE = "sentence-transformers/all-MiniLM-L6-v2"
    # Of the four-layer subsets that include the last layer, this one best approximates the full model. Stored
    # vectors are matched by `name`, so different layers need a different name.
    LAYERS = (0, 2, 4, 5)
    # Clause-final punctuation is an eighth of the tokens in chat messages, and does not improve search.
    _CLAUSE_PUNCTUATION_PATTERN = re.compile(r"(?<![.,:;!?])[.,:;!?]++(?!\S)")

    def make_model(self, cache_directory: Path) -> LocalBertModel:
        """Return the English model, reduced to `LAYERS`, without downloading or loading it."""
        return LocalBertModel(self.SOURCE, cache_directory, max_tokens=self.MAX_TOKENS, layers=self.LAYERS)

    def embed(self, texts: Sequence[str]) -> FloatArray:
        """Return one unit vector for each of `texts`, after removing its clause punctuation."""
        return super().embed([self._CLAUSE_PUNCTUATION_PATTERN.sub("", text) for text in texts])


class RemoteEmbedder:
    """A model behind an OpenAI-compatible `/embeddings` endpoint."""

    is_local = False
    # Within the input limit of every common model, even at one token per character.
    MAX_CHARACTERS = 2000
    TIMEOUT_SECONDS = 30
    # After a failure, recall skips the endpoint for this long instead of timing out on every request.
    COOLDOWN_SECONDS = 20

    def __init__(self, name: str, base_url: str | None, api_key: str | None, batch_size: int) -> None:
        self.name, self.base_url, self.api_key, self.batch_size = name, base_url, api_key, batch_size
        self._cooldown_ends_at = 0.0

    @property
    def is_available(self) -> bool:
        """Return False during the cooldown that follows a failure."""
        return time.monotonic() >= self._cooldown_ends_at

    def start_cooldown(self) -> None:
        """Mark the embedder as unavailable for `COOLDOWN_SECONDS`."""
        self._cooldown_ends_at = time.monotonic() + self.COOLDOWN_SECONDS

    @cached_property
    def client(self) -> openai.OpenAI:
        return make_openai_client(self.base_url, self.api_key, self.TIMEOUT_SECONDS)

    def embed(self, texts: Sequence[str]) -> FloatArray:
        """Return one unit vector for each of `texts`, requesting `batch_size` texts at a time.

        Raise `EmbeddingInputError` if the input is rejected, and `EmbeddingError` on any other failure.
        """
        inputs = [text[: self.MAX_CHARACTERS].strip() or "-" for text in texts]
        starts = range(0, len(inputs), self.batch_size)
        rows = [
            row
            for start in starts
            for row in self._request_embeddings(inputs[start : start + self.batch_size])
        ]
        try:
            vectors = np.array(rows, dtype=np.float32)
        except TypeError, ValueError:
            vectors = np.zeros((0, 0), dtype=np.float32)
        if (
            vectors.ndim != 2
            or len(vectors) != len(texts)
            or not vectors.size
            or not np.isfinite(vectors).all()
        ):
            raise EmbeddingError(
                f"The embedding endpoint did not return one vector for each text: expected {len(texts)} "
                f"finite vectors of equal length, received {len(rows)} items."
            )
        return _normalize_vectors(vectors)

    def _request_embeddings(self, inputs: list[str]) -> list[list[float]]:
        """Return the embeddings of `inputs` from one request to the endpoint.

        Raise `EmbeddingInputError` for HTTP 400, 413 or 422, and `EmbeddingError` for any other failure.
        """
        import openai

        try:
            response = self.client.embeddings.create(model=self.name, input=inputs, encoding_format="float")
            # Rely on the order of the items, because some vendors omit `index`.
            return [item.embedding for item in response.data]
        except openai.APIStatusError as error:
            error_class = EmbeddingInputError if error.status_code in (400, 413, 422) else EmbeddingError
            raise error_class(f"The embedding endpoint returned HTTP {error.status_code}.") from None
        except openai.APITimeoutError:
            raise EmbeddingError(f"The embedding request timed out after {self.TIMEOUT_SECONDS} s.") from None
        except openai.APIConnectionError:
            raise EmbeddingError("The connection to the embedding endpoint failed.") from None
        except openai.OpenAIError, AttributeError, TypeError, ValueError:
            raise EmbeddingError("The embedding endpoint's response is not a list of embeddings.") from None


Embedder = LocalEmbedder | RemoteEmbedder
