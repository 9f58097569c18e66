"""Background tasks. Task and argument names are stored in the job queue; arguments are ids, never text."""

from django.utils import timezone
from procrastinate.contrib.django import app

from memories.jobs import DATABASE_RETRY, TaskName
from memories.models import Bot
from memories.scheduling import NIGHTLY_BATCH_HOUR
from reviews.alerts import delivery
from reviews.cleanup import bulk_apply, scanner
from reviews.cleanup.blocked_topics import scan as topic_scan
from reviews.cleanup.revisions import get_latest_revision_id
from reviews.conversations import batches, reruns
from reviews.replay import redaction
from reviews.replay import runner as replay_runner

INCREMENTAL_SCAN_DELAY_SECONDS = 120


@app.periodic(cron="* * * * *")
@app.task(name="send_due_alerts", lock="alerts", queueing_lock="alerts", priority=80)
def send_due_alerts(timestamp: int = 0) -> None:
    """Send every bot's due alerts and weekly digests."""
    for bot in Bot.objects.all():
        delivery.send_bot_alerts(bot)


@app.task(name=TaskName.SCAN, retry=DATABASE_RETRY)
def run_scan_job(scan_id: int) -> None:
    """Check the remaining memories of scan `scan_id` against the cleanup rules, and store the matches."""
    scanner.run_scan(scan_id)


@app.periodic(cron="*/5 * * * *")
@app.task(name="queue_incremental_scans", queueing_lock="queue_incremental_scans", priority=10)
def queue_incremental_scans(timestamp: int = 0) -> None:
    """Schedule `run_incremental_scans` for the revisions made so far, after a short delay.

    Running it regularly limits the number of changed memories that `load_findings` evaluates on each request.
    """
    # Delayed, so that a transaction that holds a lower revision id commits first and is not skipped.
    run_incremental_scans.configure(schedule_in={"seconds": INCREMENTAL_SCAN_DELAY_SECONDS}).defer(
        last_revision_id=get_latest_revision_id()
    )


@app.task(name="run_incremental_scans", lock="run_incremental_scans", priority=10)
def run_incremental_scans(last_revision_id: int) -> None:
    """Store the findings of every bot's memories revised since its last scan, up to `last_revision_id`.

    Also queue each blocked-topic scan that has memories to classify, which resumes a paused one.
    """
    for bot in Bot.objects.all():
        scanner.scan_changed_memories(bot, last_revision_id)
        topic_scan.continue_topic_scan(bot, last_revision_id)


@app.task(name=TaskName.SCAN_BLOCKED_TOPICS)
def scan_blocked_topics(bot_id: int) -> None:
    """Classify one batch of the bot's memories against its blocked topics, and requeue if work may remain."""
    bot = Bot.objects.filter(pk=bot_id).first()
    if bot and topic_scan.scan_next_batch(bot):
        topic_scan.queue_topic_scan(bot)


@app.task(name=TaskName.BULK_ACTION, retry=DATABASE_RETRY)
def run_bulk_action_job(action_id: int) -> None:
    """Apply the remaining batches of the bulk action `action_id`."""
    bulk_apply.run_bulk_action(action_id)


@app.periodic(cron="25 * * * *")
@app.task(
    name="run_cleanup_maintenance", lock="upkeep_of_cleanup", queueing_lock="upkeep_of_cleanup", priority=10
)
def run_cleanup_maintenance(timestamp: int = 0) -> None:
    """Delete expired bulk action previews, and start the daily cleanup scan of each bot that is due.

    A bot is due in the hour after `NIGHTLY_BATCH_HOUR`, in its own time zone.
    """
    bulk_apply.delete_expired_previews()
    for bot in Bot.objects.all():
        if timezone.localtime(timezone=bot.zone).hour == NIGHTLY_BATCH_HOUR + 1:
            scanner.start_scan(bot)


@app.task(name=TaskName.QUEUE_REFLECTIONS, retry=DATABASE_RETRY)
def queue_reflections(ids: list[int], last: bool, actor: str) -> None:
    """Queue a run for each of the conversations `ids` that still needs reflection. `last` is unused."""
    batches.queue_reflections(ids, last, actor)


@app.task(name=TaskName.QUEUE_PREVIEWS, retry=DATABASE_RETRY)
def queue_previews(ids: list[int], last: bool, rerun_id: int) -> None:
    """Queue a reflection that only proposes changes for each of the conversations `ids`, in re-run `rerun_id`.

    `last` marks the final batch.
    """
    reruns.queue_previews(ids, last, rerun_id)


@app.task(name=TaskName.REQUEUE_PREVIEWS, retry=DATABASE_RETRY)
def requeue_previews(ids: list[int], last: bool) -> None:
    """Queue the failed preview runs `ids` again. `last` is unused."""
    reruns.requeue_previews(ids, last)


@app.task(name=TaskName.APPLY_PROPOSALS, retry=DATABASE_RETRY)
def apply_proposals(ids: list[int], last: bool, rerun_id: int, actor: str) -> None:
    """Apply, as `actor`, the memory changes proposed by the RunItems `ids`. `last` marks the final batch."""
    reruns.apply_proposals(ids, last, rerun_id, actor)


@app.task(name=TaskName.REPLAY, retry=DATABASE_RETRY)
def run_replay_job(replay_id: int) -> None:
    """Answer and judge the replay's next test question, with and without memory, and queue the next job."""
    replay_runner.run_next_trial(replay_id)


@app.periodic(cron="*/10 * * * *")
@app.task(name="delete_withdrawn_questions", queueing_lock="drop_withdrawn_questions")
def run_replay_maintenance(timestamp: int = 0) -> None:
    """Delete the replay questions and trials of users who have withdrawn consent."""
    redaction.delete_withdrawn_questions()
