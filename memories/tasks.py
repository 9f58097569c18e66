"""Background tasks. Task and argument names are stored in the job queue; arguments are ids, never text."""

from django.utils import timezone
from procrastinate.contrib.django import app

from memories import scheduling
from memories.changes.examples import queue_example_generation
from memories.changes.forget import purge_forgotten_memories
from memories.dify import pull as dify_pull
from memories.embeddings import registry as embedding_registry
from memories.imports import cost_estimate, upload_retention, uploads
from memories.jobs import DATABASE_RETRY, TaskName, queue_vector_backfill
from memories.llm.concurrency import concurrency_limiter
from memories.models import Bot
from memories.recall import serving_log
from memories.reflection import deferred_comparison, example_generation
from memories.reflection import runner as reflection_runner
from memories.retention import apply_retention
from memories.search import backfill, hnsw

# A long job would delay shutdown, so a large backfill is split into time slices.
TIME_SLICE_SECONDS = 5


@app.task(name=TaskName.REFLECT, retry=DATABASE_RETRY)
def run_reflection(run_id: int, urgent: bool = False) -> None:
    """Execute run `run_id` when a concurrency slot is free, or immediately if `urgent`."""
    with concurrency_limiter.acquire_slot(urgent=urgent):
        reflection_runner.execute_run(run_id)


@app.periodic(cron="* * * * * */15")
@app.task(name="queue_due_reflections", lock="sweep", queueing_lock="sweep", priority=90)
def queue_due_reflections(timestamp: int = 0) -> None:
    """Queue every bot's resumable waiting runs, and runs for its idle conversations."""
    for bot in Bot.objects.all():
        scheduling.resume_waiting_runs(bot)
        scheduling.request_idle_reflections(bot)


@app.periodic(cron="5 * * * *")
@app.task(name="run_hourly_maintenance", lock="hourly", queueing_lock="hourly", priority=20)
def run_hourly_maintenance(timestamp: int = 0) -> None:
    """Drop every bot's expired transcripts and traces; at its `NIGHTLY_BATCH_HOUR`, queue its batch runs."""
    for bot in Bot.objects.all():
        if timezone.localtime(timezone=bot.zone).hour == scheduling.NIGHTLY_BATCH_HOUR:
            scheduling.request_batch_reflections(bot)
        apply_retention(bot)


@app.periodic(cron="35 * * * *")
@app.task(name="purge_forgotten", lock="purge_forgotten", queueing_lock="purge_forgotten", priority=20)
def purge_forgotten(timestamp: int = 0) -> None:
    """Purge every bot's forgotten memories whose retention has ended."""
    for bot in Bot.objects.all():
        purge_forgotten_memories(bot)


@app.task(name=TaskName.GENERATE_EXAMPLE_QUERIES)
def generate_example_queries(bot_id: int) -> None:
    """Generate example queries for one batch of the bot's cards, and requeue the job if work remains."""
    bot = Bot.objects.filter(pk=bot_id).first()
    if bot and example_generation.generate_example_batch(bot):
        queue_example_generation(bot)


@app.periodic(cron="*/5 * * * *")
@app.task(name="queue_example_queries", lock="queue_example_queries", queueing_lock="queue_example_queries")
def queue_example_queries(timestamp: int = 0) -> None:
    """Queue example generation for each bot that has cards due and can use the chat model."""
    for bot in Bot.objects.all():
        if (
            not scheduling.get_wait_reason(bot)
            and example_generation.get_cards_due_for_examples(bot).exists()
        ):
            queue_example_generation(bot)


@app.task(name=TaskName.COMPARE_FACTS, retry=DATABASE_RETRY, priority=-10)
def compare_facts(bot_id: int) -> None:
    """Compare one user's facts that were stored without a verdict, and requeue the job if work may remain."""
    bot = Bot.objects.filter(pk=bot_id).first()
    if bot and deferred_comparison.compare_next_user(bot):
        deferred_comparison.queue_comparison(bot)


@app.periodic(cron="*/5 * * * *")
@app.task(
    name="queue_fact_comparisons", lock="queue_fact_comparisons", queueing_lock="queue_fact_comparisons"
)
def queue_fact_comparisons(timestamp: int = 0) -> None:
    """Queue the comparison job for each bot that has uncompared facts and can use the chat model."""
    for bot in Bot.objects.all():
        deferred_comparison.queue_comparison(bot)


@app.task(name=TaskName.PULL, retry=DATABASE_RETRY)
def run_dify_pull(pull_id: int) -> None:
    """Ingest the new conversations and ratings from Dify for the unfinished pull `pull_id`."""
    dify_pull.run_pull(pull_id)


@app.periodic(cron="* * * * *")
@app.task(name="queue_due_pulls", lock="pull-schedule", queueing_lock="pull-schedule", priority=80)
def queue_due_pulls(timestamp: int = 0) -> None:
    """Queue a pull for each scheduled Dify source whose interval has elapsed."""
    dify_pull.request_due_pulls()


@app.task(name=TaskName.IMPORT_UPLOAD, retry=DATABASE_RETRY)
def import_upload(import_id: int) -> None:
    """Import the uploaded file of import `import_id`, if that is queued or running."""
    uploads.run_import(import_id)


@app.task(name=TaskName.RELEASE_IMPORT, retry=DATABASE_RETRY)
def queue_import_reflections(import_id: int, actor: str) -> None:
    """Queue the deferred reflections of import `import_id`, attributed to `actor`."""
    cost_estimate.queue_deferred_reflections(import_id, actor)


@app.periodic(cron="*/10 * * * *")
@app.task(name="delete_abandoned_uploads", queueing_lock="drop_abandoned_uploads", priority=20)
def delete_abandoned_uploads(timestamp: int = 0) -> None:
    """Fail the imports that stayed unfinished past retention, delete their uploads, and redact old reports."""
    upload_retention.expire_abandoned_imports()


@app.periodic(cron="* * * * *")
@app.task(name=TaskName.FILL_VECTORS, lock="fill_vectors", queueing_lock="fill_vectors")
def run_vector_backfill(timestamp: int = 0) -> None:
    """Compute missing vectors for `TIME_SLICE_SECONDS`, and requeue the job if work remains."""
    if backfill.backfill_vectors(TIME_SLICE_SECONDS):
        queue_vector_backfill()


@app.periodic(cron="*/10 * * * *")
@app.task(name="index_large_card_sets", lock="index_large_card_sets", queueing_lock="index_large_card_sets")
def index_large_card_sets(timestamp: int) -> None:
    """Synchronize the per-bot HNSW indexes with the current cards and embedding model."""
    hnsw.sync_hnsw_indexes(embedding_registry.get_embedding_model_name())


@app.periodic(cron="17 3 * * *")
@app.task(name="prune_servings", queueing_lock="prune_servings")
def prune_servings(timestamp: int) -> None:
    """Delete the serving log rows that are past retention, or of users without consent or deleted memories."""
    serving_log.prune_serving_log()
