"""Queues and executes pulls from Dify. Ingestion is idempotent, so any pull can be repeated."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import batched, chain

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from memories.dify import ratings
from memories.dify.ingest import DifyIngester
from memories.dify.readers import open_dify_reader
from memories.dify.types import DifyReader, DifySourceError
from memories.jobs import TaskName, defer_job, handle_job_failure
from memories.models import DifySource, Pull, PulledRating

INITIAL_LOOKBACK = timedelta(days=7)
# A row may be committed well after its timestamp.
PULL_OVERLAP = timedelta(minutes=5)
# A rating younger than this that Dify no longer lists is treated as withdrawn.
RATING_SYNC_WINDOW = timedelta(days=7)
CONVERSATION_BATCH_SIZE = 50
MAX_STORED_PULLS = 20


class SourceUnlinkedError(Exception):
    """The source was changed or removed while it was being read."""


@transaction.atomic
def request_pull(source: DifySource, actor: str = "") -> Pull:
    """Return the unfinished pull of `source`, creating and queueing one if there is none."""
    pull, is_new = source.pulls.get_or_create(finished_at=None, defaults={"actor": actor})
    if is_new:
        defer_job(TaskName.PULL, {"pull_id": pull.pk}, lock=f"pull:{source.bot_id}", priority=30)
    return pull


def request_due_pulls() -> None:
    """Request a pull for each scheduled source whose interval has elapsed."""
    scheduled_sources = DifySource.objects.exclude(every_minutes=DifySource.Schedule.NEVER)
    for source in scheduled_sources.annotate(last_pull_at=Max("pulls__created_at")):
        # This runs once a minute; the 30 s tolerance keeps jitter from delaying a pull by a minute.
        interval = timedelta(minutes=source.every_minutes, seconds=-30)
        if source.last_pull_at is None or source.last_pull_at + interval <= timezone.now():
            request_pull(source)


def run_pull(pull_id: int) -> None:
    """Ingest Dify's new conversations and ratings for pull `pull_id`, unless it is finished or deleted.

    A failure is stored in `Pull.problem`, except that errors from the local database connection propagate, so
    that the job is retried.
    """
    pull = Pull.objects.filter(pk=pull_id, finished_at=None).select_related("source__bot").first()
    if pull is None:
        return
    with handle_job_failure(f"Pull {pull.pk}", partial(_finish_pull, pull, Pull.Problem.CRASHED)):
        try:
            with open_dify_reader(pull.source) as reader:
                _ingest_from_reader(pull, reader)
        except SourceUnlinkedError:
            pass
        except DifySourceError as error:
            _finish_pull(pull, error.code)
        else:
            _finish_pull(pull)


def _finish_pull(pull: Pull, problem: str = "") -> None:
    """Mark `pull` finished, and delete all but the latest `MAX_STORED_PULLS` of its source.

    `problem` is the `Pull.Problem` that made it fail, or "" on success.
    """
    Pull.objects.filter(pk=pull.pk, finished_at=None).update(finished_at=timezone.now(), problem=problem)
    pulls = pull.source.pulls.order_by("-pk")
    pulls.filter(pk__in=list(pulls.values_list("pk", flat=True)[MAX_STORED_PULLS:])).delete()


def _ingest_from_reader(pull: Pull, reader: DifyReader) -> None:
    """Ingest the conversations and ratings changed since the last pull, then advance the source's cursor.

    Each batch is committed separately. Raise `SourceUnlinkedError` if `pull` is deleted meanwhile.
    """
    source, pull_row = pull.source, Pull.objects.filter(pk=pull.pk)
    reader.check_access()
    # Dify's timestamps are whole seconds.
    ingester = DifyIngester(source.bot, reader.get_current_time().replace(microsecond=0), source.pulled_at)
    since = source.resume_at - PULL_OVERLAP if source.resume_at else ingester.started_at - INITIAL_LOOKBACK
    rerated_ids, withdrawn_rating_ids = _apply_or_collect_rating_changes(reader, ingester, since)
    for ids in _batch_unique_ids(chain(rerated_ids, reader.list_active_conversation_ids(since))):
        dify_conversations = reader.fetch_conversations(ids)
        with transaction.atomic():
            if not pull_row.select_for_update():
                raise SourceUnlinkedError
            ingester.ingest_conversations(dify_conversations)
            pull_row.update(**ingester.counts)
    # Any withdrawn rating that remains belongs to a conversation that could not be fetched.
    PulledRating.objects.filter(pk__in=withdrawn_rating_ids).delete()
    if pull_row.update(actor=pull.actor, **ingester.counts):
        resume_at = min(ingester.started_at, ingester.unanswered_since or ingester.started_at)
        DifySource.objects.filter(pk=source.pk).update(pulled_at=ingester.started_at, resume_at=resume_at)


def _apply_or_collect_rating_changes(
    reader: DifyReader, ingester: DifyIngester, since: datetime
) -> tuple[list[str], list[int]]:
    """Return the ids of the conversations to fetch for rating changes, and of obsolete `PulledRating` rows.

    A row is obsolete if its rating was removed in Dify. A rating changed since `since` in a conversation that
    cannot be fetched is stored immediately or, if its reply cannot be identified, counted in
    `ingester.counts["unplaced"]`.
    """
    sync_start = min(since, ingester.started_at - RATING_SYNC_WINDOW)
    rating_by_message_id = {rating.message_id: rating for rating in reader.fetch_ratings(sync_start)}
    conversation_ids = []
    for rating in rating_by_message_id.values():
        if rating.updated_at < since:
            continue
        if reader.can_read_conversation(rating.conversation_id):
            conversation_ids.append(rating.conversation_id)
        elif (changed_count := ratings.apply_rating_by_timestamp(ingester.bot, rating)) is not None:
            ingester.counts["ratings"] += changed_count
        else:
            ingester.counts["unplaced"] += ingester.is_in_pull_window(rating.updated_at)
    pulled_ratings = PulledRating.objects.filter(conversation__bot=ingester.bot, rated_at__gte=sync_start)
    conversation_id_by_withdrawn_id = {
        pk: conversation_id
        for pk, message_id, conversation_id in pulled_ratings.values_list(
            "pk", "message_id", "conversation__external_id"
        )
        if message_id not in rating_by_message_id
    }
    return [*conversation_ids, *conversation_id_by_withdrawn_id.values()], list(
        conversation_id_by_withdrawn_id
    )


def _batch_unique_ids(ids: Iterable[str]) -> Iterator[list[str]]:
    """Yield `ids` without duplicates, in non-empty batches of at most `CONVERSATION_BATCH_SIZE`."""
    seen_ids: set[str] = set()
    for batch in batched(ids, CONVERSATION_BATCH_SIZE, strict=False):
        if new_ids := [
            conversation_id for conversation_id in dict.fromkeys(batch) if conversation_id not in seen_ids
        ]:
            seen_ids.update(new_ids)
            yield new_ids
