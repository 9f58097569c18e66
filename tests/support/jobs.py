"""Runs queued jobs in the test's own thread and transaction, by the rules of a real worker."""

import json
from datetime import timedelta

from django.db import connection
from procrastinate.contrib.django import app
from procrastinate.jobs import Job

# The worker's own function, which honours priorities, locks and `scheduled_at`.
FETCH_JOB_SQL = """
SELECT id, queue_name, lock, queueing_lock, task_name, args::text, attempts
FROM procrastinate_fetch_job_v2(NULL, NULL) WHERE id IS NOT NULL
"""


def run_queued_jobs(limit=1000):
    """Run up to `limit` jobs that are due and not blocked by a lock, and return how many ran.

    A job that raises is rescheduled if its task's retry strategy says so. Otherwise the exception propagates.
    """
    app.perform_import_paths()
    for job_count in range(limit):
        if (job := _fetch_job()) is None:
            return job_count
        task, retry = app.tasks[job.task_name], None
        try:
            task.func(**job.task_kwargs)
        except Exception as error:
            if (retry := task.get_retry_exception(error, job)) is None:
                _delete_job(job)
                raise
        if retry:
            _execute_sql(
                "UPDATE procrastinate_jobs SET status = 'todo', attempts = attempts + 1, scheduled_at = %s "
                "WHERE id = %s",
                retry.retry_decision.retry_at,
                job.id,
            )
        else:
            _delete_job(job)
    return limit


def advance_job_schedule(seconds):
    """Move every scheduled job `seconds` closer, counted from the clock and not from the transaction's start."""
    _execute_sql(
        "UPDATE procrastinate_jobs SET scheduled_at = scheduled_at - %s - (clock_timestamp() - now())",
        timedelta(seconds=seconds),
    )


def _fetch_job():
    with connection.cursor() as cursor:
        cursor.execute(FETCH_JOB_SQL)
        if (row := cursor.fetchone()) is None:
            return None
    job_id, queue, lock, queueing_lock, task_name, arguments, attempts = row
    return Job(
        id=job_id,
        queue=queue,
        lock=lock,
        queueing_lock=queueing_lock,
        task_name=task_name,
        task_kwargs=json.loads(arguments),
        attempts=attempts,
    )


def _delete_job(job):
    _execute_sql("DELETE FROM procrastinate_jobs WHERE id = %s", job.id)


def _execute_sql(statement, *params):
    with connection.cursor() as cursor:
        cursor.execute(statement, params)
