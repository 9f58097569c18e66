"""Connection tests for the chat model and the embedder."""

import time
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from memories.embeddings import registry as embedding_registry
from memories.llm import concurrency
from memories.llm.client import ChatClient, ChatModelError
from memories.models import Bot

CHAT_PROBE_TIMEOUT_SECONDS = 30
EMBEDDER_TIMEOUT_MULTIPLIER = 10  # relative to the embedding timeout of a recall


def get_chat_model_host() -> str:
    """Return the host and port of `CHAT_BASE_URL`, without any credentials in the URL."""
    return urlsplit(settings.CHAT_BASE_URL or "https://api.openai.com").netloc.rpartition("@")[2]


@dataclass(frozen=True)
class ProbeResult:
    has_succeeded: bool
    text: str


def probe_chat_model(bot: Bot, model_name: str) -> ProbeResult:
    """Send a fixed prompt with no user text to `model_name`, and return the latency or the error message."""
    with concurrency.acquire_wait_slot() as has_slot:
        if not has_slot:
            return ProbeResult(
                False, _("Too many requests are waiting for the model. Try again in a moment.")
            )
        start_time = time.monotonic()
        try:
            ChatClient(
                bot, model_name, timeout_seconds=CHAT_PROBE_TIMEOUT_SECONDS, max_retries=0
            ).complete_text([{"role": "user", "content": "Say OK."}])
        except ChatModelError as error:
            return ProbeResult(False, str(error))
    return _make_success_result(start_time)


def probe_embedder() -> ProbeResult:
    """Embed a fixed text, and return the latency or the error message."""
    start_time = time.monotonic()
    pending_embedding = embedding_registry.submit_embedding(
        embedding_registry.CALIBRATION_TEXTS[:1], timeout_multiplier=EMBEDDER_TIMEOUT_MULTIPLIER
    )
    if pending_embedding.get_vectors() is None:
        return ProbeResult(
            False, embedding_registry.get_embedder_status().error or _("The embedding model did not answer.")
        )
    return _make_success_result(start_time)


def _make_success_result(start_time: float) -> ProbeResult:
    """Return a successful result with the time elapsed since `start_time`, a `time.monotonic()` value."""
    return ProbeResult(
        True, _("It answered in %(seconds).2f s.") % {"seconds": time.monotonic() - start_time}
    )
