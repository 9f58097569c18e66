"""Masks a conversation's incoming text, including the secrets that earlier requests or reflection found.

Those secrets are stored only as keyed hashes, in `Conversation.secret_digests` and `EndUser.secret_digests`.
The key includes SECRET_KEY, which no backup contains, because a PIN could otherwise be found by enumeration.

A message's digest is a hash of its text as first masked. That mask depends on the context and the release, so
`Conversation.secret_digests` also maps a hash of the unmasked text to the digest, to recognise a repost.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from django.conf import settings

from memories.models import Bot, Conversation, EndUser
from memories.text.secrets import find_conversation_secrets
from memories.text.secrets.legacy import list_legacy_variants, mask_legacy_conversation
from memories.text.secrets.spans import MASK, Span, is_distinctive, mask_spans

MAX_KNOWN_SECRETS = 30  # for each conversation and for each user; the oldest are dropped

# Every character at which a secret may start: one that is not inside an ASCII word or number.
_ASCII_START_PATTERN = re.compile(r"\[masked\]|[A-Za-z0-9]+|[!-~]")
_NON_ASCII_START_PATTERN = re.compile(r"[^\x00-\x7f]")
_WORD_INTERIOR_PATTERN = re.compile(r"(?<=[A-Za-z0-9])[A-Za-z0-9]")

type RoleAndText = tuple[str, str]


class MaskedMessage(NamedTuple):
    text: str
    digest: int


class _SecretHasher:
    """Hashes text under a key derived from SECRET_KEY and `bot.hash_key`."""

    def __init__(self, bot: Bot) -> None:
        """Derive the hash key from `SECRET_KEY` and the `hash_key` of `bot`."""
        key = hashlib.sha256(f"secret:{settings.SECRET_KEY}:{bot.hash_key}".encode()).digest()
        self._keyed_hash = hashlib.blake2b(key=key, digest_size=8)

    def compute_hash(self, text: str) -> str:
        """Return the hexadecimal keyed hash of `text`, which is specific to the bot."""
        text_hash = self._keyed_hash.copy()
        text_hash.update(text.encode(errors="replace"))
        return text_hash.hexdigest()


class ConversationMasker:
    """Masks text for `conversation` of `user`. Both rows must be locked if `save` is called."""

    def __init__(self, bot: Bot, user: EndUser, conversation: Conversation) -> None:
        """Read the hashes of the secrets already detected for `conversation` and for `user`."""
        self.bot, self.user, self.conversation = bot, user, conversation
        # A secret is [length, whether its first character is ASCII, hash of its lower-case form].
        self._conversation_secrets: list[list] = conversation.secret_digests.get("secrets", [])
        self._user_secrets: list[list] = user.secret_digests
        self._message_digests: dict[str, int] = dict(conversation.secret_digests.get("messages", {}))

    @cached_property
    def _hasher(self) -> _SecretHasher:
        return _SecretHasher(self.bot)

    def mask_messages(
        self, messages: Sequence[RoleAndText], stored_digests: Collection[int] = (), previous_text: str = ""
    ) -> list[MaskedMessage]:
        """Return the masked text and the digest of each of `messages`, which follow `previous_text`.

        A message that was stored before, under any mask, gets its digest from `stored_digests`.
        """
        masked_texts = self._mask_texts([text for _role, text in messages], previous_text)
        known_digests = find_stored_digests(
            self.bot, self.conversation, messages, stored_digests, previous_text
        )
        masked_messages = []
        for (role, text), masked_text, digest in zip(messages, masked_texts, known_digests, strict=True):
            if digest is None:
                digest = self.bot.compute_digest(role, masked_text)
                if masked_text != text:
                    self._message_digests[self._hasher.compute_hash(f"{role}:{text}")] = digest
            elif masked_text == text and digest == self.bot.compute_digest(role, MASK):
                masked_text = MASK  # a bare secret, whose question is no longer the previous message
            masked_messages.append(MaskedMessage(masked_text, digest))
        return masked_messages

    def mask_text(self, text: str) -> str:
        """Return `text`, such as a feedback comment, with detected and known secrets masked."""
        return self._mask_texts([text], "")[0]

    def add_secrets(self, values: Iterable[str]) -> None:
        """Remember hashes of `values`, so that later text of the conversation is masked. `save` stores them.

        A value too long to occur by chance (`is_distinctive`) is also masked in the user's other
        conversations.
        """
        for value in values:
            secret = [len(value), value[0].isascii(), self._hasher.compute_hash(value.lower())]
            if secret not in self._conversation_secrets:
                self._conversation_secrets = [*self._conversation_secrets, secret][-MAX_KNOWN_SECRETS:]
            if secret not in self._user_secrets and is_distinctive(value):
                self._user_secrets = [*self._user_secrets, secret][-MAX_KNOWN_SECRETS:]

    def save(self) -> None:
        """Write new hashes to `secret_digests` of the conversation and the user. No query if there are none."""
        state = {"secrets": self._conversation_secrets, "messages": self._message_digests}
        if any(state.values()) and state != self.conversation.secret_digests:
            self.conversation.secret_digests = state
            Conversation.objects.filter(pk=self.conversation.pk).update(secret_digests=state)
        if self._user_secrets != self.user.secret_digests:
            self.user.secret_digests = self._user_secrets
            EndUser.objects.filter(pk=self.user.pk).update(secret_digests=self._user_secrets)

    def _mask_texts(self, texts: Sequence[str], previous_text: str) -> list[str]:
        """Return `texts`, consecutive messages after `previous_text`, with their secrets masked.

        Masks both newly detected secrets and those with a stored hash, and passes the new ones to `add_secrets`.
        """
        spans_by_text, values = find_conversation_secrets(texts, previous_text)
        if self._conversation_secrets or self._user_secrets:
            for text, spans in zip(texts, spans_by_text, strict=True):
                spans += self._find_known_spans(text)
        self.add_secrets(values)
        return list(map(mask_spans, texts, spans_by_text, strict=True))

    def _find_known_spans(self, text: str) -> list[Span]:
        """Return the ranges of `text`, at word boundaries, whose hash is that of a known secret."""
        lengths: dict[bool, set[int]] = defaultdict(set)
        hashes = set()
        for length, starts_with_ascii, secret_hash in (*self._conversation_secrets, *self._user_secrets):
            lengths[starts_with_ascii].add(length)
            hashes.add(secret_hash)
        return [
            (start, end)
            for starts_with_ascii, secret_lengths in lengths.items()
            for match in (_ASCII_START_PATTERN if starts_with_ascii else _NON_ASCII_START_PATTERN).finditer(
                text
            )
            for length in secret_lengths
            if (end := (start := match.start()) + length) <= len(text)
            and not _WORD_INTERIOR_PATTERN.match(text, end)
            and self._hasher.compute_hash(text[start:end].lower()) in hashes
        ]


def find_stored_digests(
    bot: Bot,
    conversation: Conversation,
    messages: Sequence[RoleAndText],
    stored_digests: Collection[int],
    previous_text: str = "",
) -> list[int | None]:
    """Return, for each of the unmasked `messages`, its digest among `stored_digests`, or None if it has none.

    `messages` are consecutive, and `previous_text` is the end of the last stored message of `conversation`.
    """
    if not stored_digests:
        return [None] * len(messages)

    find_digest = partial(_find_digest, bot, stored_digests)
    digests = [find_digest(role, [text]) for role, text in messages]
    if digest_by_hash := conversation.secret_digests.get("messages"):
        hasher = _SecretHasher(bot)
        for index, (role, text) in enumerate(messages):
            if (digest := digest_by_hash.get(hasher.compute_hash(f"{role}:{text}"))) in stored_digests:
                digests[index] = digest
    if None not in digests:
        return digests

    texts = [text for _role, text in messages]
    for index, variants in enumerate(list_legacy_variants(texts, previous_text)):
        if digests[index] is None:
            digests[index] = find_digest(messages[index][0], sorted(variants))
    # A retried turn that starts with a bare secret lacks its question, and is identified by its reply.
    if len(messages) > 1 and digests[0] is None and (mask_digest := find_digest(messages[0][0], [MASK])):
        _question, secret, reply = mask_legacy_conversation(["Password?", *texts[:2]])
        if secret == MASK and (reply_digest := find_digest(messages[1][0], [reply])):
            digests[:2] = mask_digest, reply_digest
    return digests


def _find_digest(bot: Bot, stored_digests: Collection[int], role: str, variants: Iterable[str]) -> int | None:
    """Return the first digest of the `variants` of a message by `role` that is in `stored_digests`, or None."""
    candidates = (bot.compute_digest(role, variant) for variant in variants)
    return next((digest for digest in candidates if digest in stored_digests), None)
