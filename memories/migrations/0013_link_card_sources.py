"""Links stored experience cards to their sources, and checks each wording against the remaining transcripts.

A source whose transcript is gone is marked as unchecked, so that erasing its user withholds the card.
"""

import hmac
from collections import defaultdict
from functools import partial
from itertools import batched
from typing import Any

from django.db import migrations

from memories.text.personal_data import DIGEST_PURPOSE, AllowList, PersonalDataMatcher, SourceMessage

BATCH_SIZE = 500

# A card's wording came from the run that created or reworded it, and from the duplicates merged into it.
LINK_SOURCES_SQL = """
WITH RECURSIVE source (card_id, user_id, conversation_id) AS (
    (
        SELECT card.id, coalesce(conversation.user_id, run.user_id), conversation.id
        FROM memories_memory AS card
        LEFT JOIN memories_conversation AS conversation ON conversation.id = card.conversation_id
        LEFT JOIN memories_run AS run ON run.id = card.run_id
        WHERE card.kind = 'experience' AND coalesce(conversation.user_id, run.user_id) IS NOT NULL
        UNION
        SELECT item.memory_id, run.user_id, run.conversation_id
        FROM memories_runitem AS item JOIN memories_run AS run ON run.id = item.run_id
        WHERE item.kind = 'experience' AND item.outcome = 'reworded' AND item.memory_id IS NOT NULL
          AND item.applied_at IS NOT NULL
    )
    UNION
    SELECT duplicate.merged_into_id, source.user_id, source.conversation_id
    FROM source JOIN memories_memory AS duplicate ON duplicate.id = source.card_id
    WHERE duplicate.merged_into_id IS NOT NULL
)
INSERT INTO memories_cardsource (card_id, user_id, conversation_id, is_checked)
SELECT card_id, source.user_id, conversation_id, conversation.transcript_dropped_at IS NULL
FROM source LEFT JOIN memories_conversation AS conversation ON conversation.id = source.conversation_id
"""


def compute_digest(hash_key: str, purpose: str, value: str) -> int:
    """Return the result of `Bot.compute_digest`, which a historical model does not have."""
    return int.from_bytes(
        hmac.digest(hash_key.encode(), f"{purpose}:{value}".encode(), "sha256")[:8], signed=True
    )


def load_wordings(apps: Any, card_ids: set[int]) -> dict[int, list[dict[str, Any]]]:
    """Return the current and former wordings of each card. A release's copy equals one of them."""
    cards = apps.get_model("memories", "Memory").objects.filter(pk__in=card_ids)
    wordings = {row["id"]: [row] for row in cards.values("id", "text", "details", "tags")}
    revisions = apps.get_model("memories", "Revision").objects.filter(
        memory__in=card_ids, before__has_any_keys=["text", "details", "tags"]
    )
    for card_id, before in revisions.values_list("memory", "before"):
        wordings[card_id].append(before)
    return wordings


def load_matcher(apps: Any, user: Any, conversation_ids: set[int]) -> PersonalDataMatcher:
    """Return a matcher for the identifiers of `user`, and for their words in `conversation_ids`."""
    allow_list = AllowList(f"{user.bot.name}\n{user.bot.policy_text}")
    matcher = PersonalDataMatcher(user.external_id, partial(compute_digest, user.bot.hash_key), allow_list)
    messages = apps.get_model("memories", "Message").objects.filter(conversation__user=user)
    transcripts = defaultdict(list)
    for message in map(
        SourceMessage._make, messages.order_by("position").values_list(*SourceMessage._fields)
    ):
        if message.conversation_id in conversation_ids:
            transcripts[message.conversation_id].append(message)
        elif message.role == "user":
            matcher.add_identifiers_from(message.content)
    for transcript in transcripts.values():
        matcher.add_transcript(transcript, guess_names=True)
    return matcher


def check_cards(apps: Any, schema_editor: Any) -> None:
    """Store the terms of each source's user. Link an edited card to any other conversation that it repeats."""
    source_model, term_model, evidence_model, user_model = (
        apps.get_model("memories", name) for name in ("CardSource", "PersonalTerm", "Evidence", "EndUser")
    )
    links: defaultdict[int, dict[tuple[int, int | None], bool]] = defaultdict(dict)  # True if it is stored
    edited_evidence = evidence_model.objects.filter(
        memory__kind="experience",
        memory__edited=True,
        conversation__isnull=False,
        conversation__transcript_dropped_at=None,
    )
    for user_id, *link in edited_evidence.values_list(
        "conversation__user", "memory", "conversation"
    ).iterator():
        links[user_id][link[0], link[1]] = False
    for user_id, *link in source_model.objects.values_list("user", "card", "conversation").iterator():
        links[user_id][link[0], link[1]] = True
    for user_ids in batched(links, BATCH_SIZE, strict=False):
        wordings = load_wordings(apps, {card_id for pk in user_ids for card_id, _ in links[pk]})
        for user in user_model.objects.filter(pk__in=user_ids).select_related("bot"):
            matcher = load_matcher(apps, user, {pk for _, pk in links[user.pk] if pk})
            terms = set()
            for (card_id, conversation_id), is_stored in links[user.pk].items():
                is_repeated = not is_stored and any(
                    term.category != "possible_name"
                    for wording in wordings[card_id]
                    for term in matcher.find_wording_terms(wording)
                )
                if is_repeated:
                    source_model.objects.create(card_id=card_id, user=user, conversation_id=conversation_id)
                if is_stored or is_repeated:
                    terms |= matcher.get_terms_to_record(wordings[card_id])
            rows = [
                term_model(
                    user=user,
                    category=term.category,
                    digest=compute_digest(user.bot.hash_key, DIGEST_PURPOSE, term.key),
                    token_count=term.token_count,
                )
                for term in terms
            ]
            term_model.objects.bulk_create(rows, ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("memories", "0012_link_review_cards")]

    operations = [
        migrations.RunSQL(LINK_SOURCES_SQL, migrations.RunSQL.noop),
        migrations.RunPython(check_cards, migrations.RunPython.noop),
    ]
