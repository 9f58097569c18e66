"""Tests of backup and restore, deployment checks, health endpoints and error logs."""

import json
import logging
import stat
import subprocess

import psycopg
from django.test import Client

from hindsight_admin.logs import RedactingFormatter
from hindsight_admin.runtime.embedded_postgres import EmbeddedPostgres
from tests.support.product import ServerProcess

WRITE_SCRIPT = """
from memories.consent import set_consent
from memories.models import Bot
from tests.support.factories import make_fact
make_fact(set_consent(Bot.objects.get(), "小周", allow_review=True, actor="x"), "需要发票")
"""
READ_SCRIPT = """
from django.apps import apps
for model in apps.get_app_config("memories").get_models():
    print(model.__name__, list(model.objects.order_by("pk").values()))
"""


def test_restore_recovers_every_row_and_backup_and_restore_refuse_to_overwrite(tmp_path):
    source, target, backup_path = (
        ServerProcess(tmp_path / "old"),
        ServerProcess(tmp_path / "new"),
        str(tmp_path / "备份 1.dump"),
    )
    source.directory.mkdir(parents=True)
    with EmbeddedPostgres(source.directory, fsync="off"):
        assert json.loads(source.run_command("create_bot", "shop").stdout)
        before = source.run_command("shell", "-v0", "-c", WRITE_SCRIPT + READ_SCRIPT).stdout
        assert source.run_command("backup", backup_path).returncode == 0
        assert "already exists" in source.run_command("backup", backup_path).stderr
        assert "overwrites nothing" in source.run_command("restore", backup_path).stderr

    assert target.run_command("restore", backup_path, "--replaces", str(source.directory)).returncode == 0

    assert target.run_command("shell", "-v0", "-c", READ_SCRIPT).stdout == before and "需要发票" in before
    assert stat.S_IMODE((tmp_path / "备份 1.dump").stat().st_mode) == 0o600


def test_copy_of_a_running_data_directory_starts_a_separate_server(tmp_path):
    (original := tmp_path / "original").mkdir()
    with EmbeddedPostgres(original, fsync="off") as first:
        subprocess.run(["cp", "-Rp", original, tmp_path / "copy"], check=True)
        with EmbeddedPostgres(tmp_path / "copy", fsync="off") as second:
            assert second.url != first.url and second.find_server_process() != first.find_server_process()
        psycopg.connect(first.url).close()


def test_the_settings_for_a_tls_proxy_pass_djangos_deployment_check(tmp_path):
    result = ServerProcess(tmp_path).run_command(
        "check", "--deploy", "--fail-level", "WARNING", HINDSIGHT_TLS_PROXY="1"
    )
    assert result.returncode == 0, result.stderr


def test_readiness_fails_without_a_worker(db, client):
    assert client.get("/healthz").status_code == 200
    assert (client.get("/readyz").status_code, client.get("/readyz").json()["code"]) == (503, "no_worker")


def test_unhandled_exception_is_logged_without_user_data(bot_with_keys, caplog, monkeypatch):
    def raise_error(bot, user_id, **decision):
        raise ValueError(f"cannot store {user_id}")

    monkeypatch.setattr("memories.consent.set_consent", raise_error)
    client = Client(
        raise_request_exception=False, headers={"Authorization": f"Bearer {bot_with_keys.bot_key}"}
    )
    with caplog.at_level(logging.ERROR):
        client.put("/api/v1/users/zebedee/consent", {"allow_review": True}, content_type="application/json")

    [line] = map(RedactingFormatter().format, caplog.records)
    assert "PUT /api/v1/users/<text:user_id>/consent answered 500" in line and "in raise_error" in line
    assert "ValueError" in line and "zebedee" not in line
