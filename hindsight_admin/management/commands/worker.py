"""The `worker` command."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand
from procrastinate import exceptions, jobs
from procrastinate.contrib.django import app

from hindsight_admin.runtime.gc import freeze_startup_objects
from hindsight_admin.runtime.supervisor import exit_with_parent
from memories.text.tokens import count_tokens

HEARTBEAT_INTERVAL_SECONDS = 3


class Command(BaseCommand):
    help = "Run the job worker alone."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        """Run the job worker at a lower CPU priority until it is stopped."""
        exit_with_parent()
        os.nice(10)  # the web process, which serves recall, has priority
        if settings.CHAT_MODEL:  # on first use, these would delay the first reflections for seconds
            import_module("openai.resources.chat")
            count_tokens("")
        freeze_startup_objects()
        with app.replace_connector(app.connector.get_worker_connector()):  # type: ignore[attr-defined]
            asyncio.run(_run_worker())


async def _run_worker() -> None:
    """Execute queued jobs, `WORKER_CONCURRENCY` at a time, and requeue stalled ones in the background."""
    # Jobs mostly wait for the model, so there are many more threads than cores.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(settings.WORKER_CONCURRENCY + 2))
    async with app.open_async():
        requeue_task = asyncio.create_task(_requeue_stalled_jobs())
        try:
            await app.run_worker_async(
                concurrency=settings.WORKER_CONCURRENCY,
                delete_jobs="always",
                update_heartbeat_interval=HEARTBEAT_INTERVAL_SECONDS,
                fetch_job_polling_interval=1,  # no notification is sent when a job's lock is released
            )
        finally:
            requeue_task.cancel()


async def _requeue_stalled_jobs() -> None:
    """Requeue the jobs of dead workers, in a loop. This is not a job, since that job could stall too."""
    while True:
        with suppress(exceptions.ConnectorException):
            for job in await app.job_manager.get_stalled_jobs(
                seconds_since_heartbeat=settings.WORKER_SILENCE_SECONDS
            ):
                try:
                    await app.job_manager.retry_job(job)
                except exceptions.UniqueViolation:  # its successor is already queued
                    await app.job_manager.finish_job(job, jobs.Status.FAILED, delete_job=True)
        await asyncio.sleep(HEARTBEAT_INTERVAL_SECONDS)
