"""Selects, prepares and calibrates the configured embedder, and reports its status."""

import logging
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, lru_cache
from threading import Condition, Lock
from typing import Literal

import numpy as np
from cachetools import LRUCache, TTLCache, cached
from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet

from memories.embeddings.background import BACKGROUND_MESSAGES, BackgroundWhitener
from memories.embeddings.bert import FloatArray, ModelInstallError
from memories.embeddings.embedders import (
    Embedder,
    EmbeddingError,
    EmbeddingInputError,
    EnglishEmbedder,
    LocalEmbedder,
    RemoteEmbedder,
)
from memories.jobs import queue_vector_backfill
from memories.models import Consent, EmbedderState, SearchEntry
from memories.models.search import new_stamp

logger = logging.getLogger(__name__)

# Mutually unrelated texts, whose mean cosine measures a model's baseline similarity.
CALIBRATION_TEXTS = (
    "The parcel arrived two days late.",
    "How do volcanoes form?",
    "She plays the cello on Sundays.",
    "Reset the router and try again.",
    "我对花生过敏。",
    "明天上午的会议取消了吗？",
    "这部电影的结局很感人。",
    "请把发票寄到公司。",
)
# Scores are calibrated on the local model, whose mean cosine on `CALIBRATION_TEXTS` is about this.
LOCAL_BASELINE_COSINE = 0.04

_embedding_executor = ThreadPoolExecutor(32, thread_name_prefix="embed")


def get_embedder() -> Embedder | None:
    """Return the configured embedder, or None if embeddings are disabled."""
    name = (settings.EMBEDDING_MODEL or "").lower()
    if name == "none":
        return None
    if name in LOCAL_EMBEDDERS:
        return LOCAL_EMBEDDERS[name](settings.CACHE_DIR)
    return _get_remote_embedder(
        settings.EMBEDDING_MODEL,
        settings.EMBEDDING_BASE_URL,
        settings.EMBEDDING_API_KEY,
        settings.EMBEDDING_BATCH_SIZE,
    )


# Keyed by the value of HINDSIGHT_EMBEDDING_MODEL.
LOCAL_EMBEDDERS = {"": cache(LocalEmbedder), EnglishEmbedder.name: cache(EnglishEmbedder)}
_get_remote_embedder = cache(RemoteEmbedder)


def get_installed_local_embedder() -> LocalEmbedder | None:
    """Return the configured embedder if it is local and installed, and otherwise None."""
    embedder = get_embedder()
    return embedder if isinstance(embedder, LocalEmbedder) and embedder.is_available else None


def get_embedding_model_name() -> str | None:
    """Return the name of the configured embedder, or None if embeddings are disabled."""
    embedder = get_embedder()
    return embedder.name if embedder else None


def prepare_embedder_and_backfill() -> None:
    """Install or calibrate the embedder and, on success, queue the job that computes missing vectors.

    It may take minutes, so never call it in a request.
    """
    if prepare_embedder():
        queue_vector_backfill()  # for entries with no vector, or a vector from another model


def prepare_embedder() -> bool:
    """Install the local model or calibrate the remote one, and return whether the embedder is usable.

    A failure is stored as the embedder's last error, which a success clears.
    """
    embedder = get_embedder()
    if embedder is None:
        return False
    try:
        if isinstance(embedder, RemoteEmbedder):
            _calibrate_embedder(embedder)
        else:
            embedder.model.install()
    except (EmbeddingError, ModelInstallError) as error:
        report_embedder_failure(embedder, error)
        return False
    EmbedderState.objects.filter(model=embedder.name).exclude(error="").update(error="")
    return True


def warm_up_embedder() -> None:
    """Load the model or the SDK ahead of the first request. Never downloads."""
    embedder = get_embedder()
    if isinstance(embedder, RemoteEmbedder):
        embedder.client  # noqa: B018 - importing the SDK takes a second
    elif embedder and embedder.is_available:
        get_background()


def report_embedder_failure(embedder: Embedder, error: Exception) -> None:
    """Log `error` and store it as the last error of `embedder`, unless it is already stored."""
    if get_last_embedder_error(embedder) != str(error):
        logger.warning("%s Search uses keywords only until the embedder recovers.", error)
        EmbedderState.objects.update_or_create(model=embedder.name, defaults={"error": str(error)})


def get_last_embedder_error(embedder: Embedder) -> str:
    """Return the stored message of the last failure of `embedder`, or "" if there is none."""
    return EmbedderState.objects.filter(model=embedder.name).values_list("error", flat=True).first() or ""


@dataclass(frozen=True)
class PendingEmbedding:
    """Vectors that `embedder` is computing in another thread. With no `future`, no embedder is usable."""

    embedder: Embedder | None = None
    future: Future[FloatArray] | None = None
    timeout_seconds: float | None = None

    def get_vectors(self) -> FloatArray | None:
        """Wait for the vectors and return one for each text, or None if they are unavailable.

        A remote embedder that fails or exceeds `timeout_seconds` enters its cooldown, unless it only rejected
        the input.
        """
        if self.future is None:
            return None
        try:
            return self.future.result(self.timeout_seconds)
        except EmbeddingInputError:
            return None
        except (EmbeddingError, TimeoutError) as error:
            self.future.cancel()
            if isinstance(self.embedder, RemoteEmbedder) and self.embedder.is_available:
                self.embedder.start_cooldown()
                message = str(error) or f"The embedding request timed out after {self.timeout_seconds:g} s."
                report_embedder_failure(self.embedder, EmbeddingError(message))
            return None


def submit_embedding(
    texts: Sequence[str], *, local_only: bool = False, timeout_multiplier: int = 1
) -> PendingEmbedding:
    """Start embedding `texts` in a thread. `local_only` excludes a remote embedder.

    The timeout for a remote embedder is `EMBEDDING_WAIT_MILLISECONDS * timeout_multiplier`.
    """
    embedder = get_embedder()
    if not (texts and embedder and embedder.is_available) or (local_only and not embedder.is_local):
        return PendingEmbedding()
    future = _embedding_executor.submit(embedder.embed, texts)
    time.sleep(0)  # releases the GIL, so that the thread starts before the caller's next statement
    timeout_seconds = timeout_multiplier * settings.EMBEDDING_WAIT_MILLISECONDS / 1000
    return PendingEmbedding(embedder, future, None if embedder.is_local else timeout_seconds)


def get_baseline_cosine() -> float:
    """Return the embedder's cosine for unrelated texts, relative to the local model's.

    It is 0 for a local embedder, and about 0.7 for some remote models.
    """
    embedder = get_embedder()
    return _get_calibration(embedder.name)[0] if isinstance(embedder, RemoteEmbedder) else 0.0


def get_background() -> BackgroundWhitener | None:
    """Return the vector whitener of the configured embedder, or None until that is installed or calibrated."""
    if isinstance(embedder := get_embedder(), RemoteEmbedder):
        return _get_calibration(embedder.name)[1]
    return _compute_background(embedder) if embedder and embedder.is_available else None


@cached(LRUCache(maxsize=2), condition=Condition())
def _compute_background(embedder: LocalEmbedder) -> BackgroundWhitener:
    """Return a vector whitener fitted to the embeddings of `BACKGROUND_MESSAGES`."""
    return BackgroundWhitener(embedder.embed(BACKGROUND_MESSAGES))


@lru_cache(maxsize=2)
def _parse_background(packed_vectors: bytes) -> BackgroundWhitener:
    """Return the whitener for `packed_vectors`, the float16 rows of `EmbedderState.background`."""
    return BackgroundWhitener(
        np.frombuffer(packed_vectors, "<f2").astype(np.float32).reshape(len(BACKGROUND_MESSAGES), -1)
    )


@cached(TTLCache(maxsize=8, ttl=10), lock=Lock())
def _get_calibration(model: str) -> tuple[float, BackgroundWhitener | None]:
    """Return the stored cosine of unrelated texts and the vector whitener of the remote `model`. Cached."""
    states = EmbedderState.objects.filter(model=model).values_list("baseline", "background")
    stored_baseline, background = states.first() or (0.0, None)
    return stored_baseline, _parse_background(bytes(background)) if background else None


def _calibrate_embedder(embedder: RemoteEmbedder) -> None:
    """Embed fixed texts with `embedder`, and store the results in its `EmbedderState`.

    These are a probe vector that identifies the model, the cosine of unrelated texts, and the vectors of
    `BACKGROUND_MESSAGES`. If the probe shows that the name now refers to another model, clear the search
    entry vectors stored under that name. Raise `EmbeddingError` if a request fails.
    """
    vectors = embedder.embed(CALIBRATION_TEXTS)
    mean_cosine = float((vectors @ vectors.T)[np.triu_indices(len(CALIBRATION_TEXTS), k=1)].mean())

    def has_model_changed(state: EmbedderState) -> bool:
        return len(state.probe) != vectors.shape[1] or vectors[0] @ state.probe < 0.98

    state, _ = EmbedderState.objects.get_or_create(model=embedder.name)
    background = state.background or b""
    if has_model_changed(state) or len(background) != 2 * len(BACKGROUND_MESSAGES) * vectors.shape[1]:
        background = embedder.embed(BACKGROUND_MESSAGES).astype("<f2").tobytes()
    with transaction.atomic():
        state = EmbedderState.objects.select_for_update().get(model=embedder.name)
        if state.probe and has_model_changed(state):
            # The name now refers to a different model, whose vectors are not comparable with the stored ones.
            stale_entries = SearchEntry.objects.filter(model=embedder.name)
            stale_entries.update(
                model="",
                vector=None,
                serving_vector=None,
                example_vectors=None,
                stamp=F("stamp").bitxor(new_stamp()),
            )
        state.probe, state.background = vectors[0].tolist(), background
        state.baseline = min(max((mean_cosine - LOCAL_BASELINE_COSINE) / (1 - LOCAL_BASELINE_COSINE), 0), 0.8)
        state.save()
    _get_calibration.cache_clear()


def get_entries_to_embed(embedder: Embedder) -> QuerySet[SearchEntry]:
    """Return the search entries that `embedder` has not processed.

    For a remote embedder, exclude the memories of users without consent.
    """
    # Two range conditions, because a B-tree index does not support "not equal".
    entries = SearchEntry.objects.filter(Q(model__lt=embedder.name) | Q(model__gt=embedder.name))
    if embedder.is_local:
        return entries
    return entries.filter(Q(memory__user=None) | Q(memory__user__consent=Consent.GRANTED))


@dataclass(frozen=True)
class EmbedderStatus:
    """The embedder's state. In `downloading`, `failed` and `off`, search uses keywords only."""

    state: Literal["ready", "embedding", "downloading", "failed", "off"]
    model: str = ""
    error: str = ""
    # In the `embedding` state: the number of embedded memories, and the total.
    embedded_count: int = 0
    total_count: int = 0


def get_embedder_status() -> EmbedderStatus:
    """Return whether the embedder is off, failed, downloading, embedding stored memories, or ready."""
    embedder = get_embedder()
    if embedder is None:
        return EmbedderStatus("off")
    if not get_installed_local_embedder():
        if error := get_last_embedder_error(embedder):
            return EmbedderStatus("failed", embedder.name, error)
        if embedder.is_local:
            return EmbedderStatus("downloading", embedder.name)
    if pending_count := get_entries_to_embed(embedder).count():
        embedded_count = SearchEntry.objects.filter(model=embedder.name).count()
        return EmbedderStatus(
            "embedding",
            embedder.name,
            embedded_count=embedded_count,
            total_count=embedded_count + pending_count,
        )
    return EmbedderStatus("ready", embedder.name)
