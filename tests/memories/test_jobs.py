"""Deferred jobs wait for their lock and schedule, and are retried after a database error."""

import pytest
from django.db import OperationalError
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateJob

from memories.jobs import TaskName, defer_job
from tests.support.jobs import advance_job_schedule, run_queued_jobs


@pytest.fixture
def replace_pull_task(db, monkeypatch):
    app.perform_import_paths()
    return lambda function: monkeypatch.setattr(app.tasks[TaskName.PULL], "func", function)


def test_a_scheduled_job_blocks_later_jobs_with_its_lock_until_it_is_due(replace_pull_task):
    pull_ids = []
    replace_pull_task(lambda pull_id: pull_ids.append(pull_id))
    defer_job(TaskName.PULL, {"pull_id": 1}, lock="shared", schedule_in={"seconds": 600})
    defer_job(TaskName.PULL, {"pull_id": 2}, lock="shared")
    defer_job(TaskName.PULL, {"pull_id": 3}, lock="other")

    run_queued_jobs()
    assert pull_ids == [3]
    advance_job_schedule(600)
    run_queued_jobs()
    assert pull_ids == [3, 1, 2]


def test_a_database_error_is_retried_and_any_other_is_not(replace_pull_task):
    errors = [OperationalError("deadlock"), ValueError("bug")]

    def raise_next_error(pull_id):
        raise errors.pop(0)

    replace_pull_task(raise_next_error)
    defer_job(TaskName.PULL, {"pull_id": 1})

    run_queued_jobs(limit=1)
    assert ProcrastinateJob.objects.get().attempts == 1
    advance_job_schedule(60)
    with pytest.raises(ValueError, match="bug"):
        run_queued_jobs()
    assert not ProcrastinateJob.objects.exists()
