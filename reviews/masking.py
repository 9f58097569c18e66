"""Masks the secrets that reflection reports in the text that this app copied from conversations and cards."""

from typing import Any

from django.db.models import Q, QuerySet
from django.dispatch import receiver

from memories.models import Conversation, Memory
from memories.privacy.masking import mask_columns
from memories.signals import secrets_masked
from memories.text.secrets.spans import SecretMask
from reviews.models import RecallCheck, ReleasedCard, ReplayQuestion, Trial, TrialAnswer


@receiver(secrets_masked)
def mask_copied_secrets(
    conversations: QuerySet[Conversation], memories: QuerySet[Memory], secret_mask: SecretMask, **kwargs: Any
) -> None:
    """Apply `secret_mask` to the replays, recall checks and releases linked to `conversations` or `memories`."""
    has_source = Q(source__conversation__in=conversations)
    has_user = Q(user__in=conversations.values("user"))
    mask_columns(ReplayQuestion.objects.filter(has_source | has_user), secret_mask, "question", "expected")
    trials = Trial.objects.filter(has_source | has_user | Q(given__memory__in=memories)).distinct()
    mask_columns(trials, secret_mask, "question", "expected")
    mask_columns(TrialAnswer.objects.filter(trial__in=trials), secret_mask, "text", "reason")
    mask_columns(
        RecallCheck.objects.filter(has_user | Q(memory__in=memories)), secret_mask, "question", "phrase"
    )
    mask_columns(ReleasedCard.objects.filter(memory__in=memories), secret_mask, "text", "details", "tags")
