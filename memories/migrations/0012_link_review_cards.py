"""Links each existing review card to every fact that its conversation or run stated, or that it was served.

A card with neither is linked to every fact of its user.
Exposure 3 is STATED, 2 is SERVED and 1 is POSSIBLE. Links from earlier releases stay, as POSSIBLE.
"""

from django.db import migrations

LINK_REVIEW_CARDS_SQL = """
WITH card AS (
    SELECT card.id, card.user_id, card.conversation_id, card.run_id, card.decided_at, conversation.digest,
           conversation.started_at, coalesce(conversation.started_at, card.created_at) AS earliest_at,
           lower(card.details ->> 'conclusion') AS conclusion
    FROM memories_memory card
    LEFT JOIN memories_conversation conversation ON conversation.id = card.conversation_id
    WHERE card.kind = 'review'
), pair AS (
    SELECT card_id, fact_id, max(exposure) AS exposure FROM (
        SELECT card.id, memory_id, 3 FROM card JOIN memories_evidence USING (conversation_id)
        UNION ALL
        SELECT card.id, fact.id, 3 FROM card JOIN memories_memory fact USING (run_id)
        UNION ALL
        SELECT card.id, memory_id, 3 FROM card JOIN memories_runitem USING (run_id)
        UNION ALL
        SELECT card.id, fact.id, 1 FROM card JOIN memories_memory fact USING (user_id)
        WHERE card.conversation_id IS NULL AND card.run_id IS NULL
        UNION ALL
        SELECT card.id, memory_id, CASE WHEN conversation_digest = digest THEN 2 ELSE 1 END
        FROM card JOIN memories_serving USING (user_id)
        WHERE first_served_at <= card.decided_at AND (
            conversation_digest = digest
            OR (conversation_digest IS NULL OR digest IS NULL) AND last_served_at >= earliest_at - interval '1 day')
    ) AS source (card_id, fact_id, exposure)
    GROUP BY card_id, fact_id
)
INSERT INTO memories_repeat (card_id, fact_id, exposure, lines, is_declared, fact_text_key)
SELECT card_id, fact_id, exposure,
    CASE WHEN strpos(conclusion, lower(fact.text)) > 0 OR exposure = 3 AND NOT EXISTS (
        SELECT FROM memories_evidence WHERE memory_id = card_id AND position IS NOT NULL
    ) OR EXISTS (
        SELECT FROM memories_evidence card_quote JOIN memories_evidence fact_quote USING (conversation_id, position)
        WHERE card_quote.memory_id = card_id AND fact_quote.memory_id = fact_id
          AND card_quote.start < fact_quote."end" AND fact_quote.start < card_quote."end"
    ) THEN '{summary,conclusion}' WHEN exposure = 3 THEN '{summary}' ELSE '{}' END::text[],
    false,
    CASE WHEN NOT (fact.edited AND fact.decided_at > coalesce(started_at, '-infinity')) THEN fact.text_key END
FROM pair
JOIN card ON card.id = card_id
JOIN memories_memory fact ON fact.id = fact_id AND fact.user_id = card.user_id AND fact.kind <> 'review'
ON CONFLICT (card_id, fact_id) DO UPDATE
SET exposure = excluded.exposure, lines = excluded.lines, fact_text_key = excluded.fact_text_key
"""


class Migration(migrations.Migration):
    dependencies = [("memories", "0011_restore_lasting_facts")]

    operations = [migrations.RunSQL([LINK_REVIEW_CARDS_SQL], migrations.RunSQL.noop)]
