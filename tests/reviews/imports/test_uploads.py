"""Tests of the upload, preview and report pages."""

import io
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from memories.imports import importer, upload_retention, uploads
from memories.models import Conversation, Import, Run, UploadChunk
from memories.privacy.erasure import erase_user
from tests.support import import_samples
from tests.support.chats import find_tables_containing
from tests.support.dashboard import get_toast
from tests.support.import_samples import SAMPLE_FILES, encode_csv, encode_jsonl
from tests.support.jobs import run_queued_jobs
from tests.support.operators import make_logged_in_client


def upload_file(curator, content):
    curator.post("imports:upload", file=SimpleUploadedFile("三月.csv", content))
    return Import.objects.latest("pk")


def start_import(curator, job, **options):
    return curator.post("imports:preview", job.pk, **{"start": "", "consent": "granted", **options})


def test_upload_is_previewed_imported_and_deleted(curator, monkeypatch):
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 100)
    job = upload_file(curator, SAMPLE_FILES["xlsx"])
    assert "Do you ship to Leeds?" in curator.get_text("imports:preview", job.pk)
    assert not Conversation.objects.exists()
    start_import(curator, job)
    run_queued_jobs()
    assert Conversation.objects.filter(on_hold=True).count() == 2
    assert not UploadChunk.objects.exists()
    assert "tokens</strong>" in curator.get_text("imports:detail", job.pk)
    curator.post("imports:reflect", job.pk)
    run_queued_jobs()
    assert Run.objects.filter(actor=curator.operator.username).count() == 2


def test_start_requires_a_consent_option(curator):
    job = upload_file(curator, SAMPLE_FILES["own"])
    assert start_import(curator, job, consent="").status_code == 422
    assert run_queued_jobs() == 0


def test_column_and_role_mappings_from_the_preview_are_applied(curator):
    job = upload_file(
        curator,
        encode_csv(
            import_samples.make_log_rows(["单子", "谁的", "几点", "哪边", "说了啥"], ["买方", "小蜜"])
        ),
    )
    assert "No column is headed" in start_import(curator, job).text
    columns = {"column-conversation_id": "单子", "column-role": "哪边", "column-content": "说了啥"}
    start_import(curator, job, user_names="甲，买方", bot_names="小蜜", **columns)
    run_queued_jobs()
    assert Import.objects.get().counts == {"conversations": 2, "messages": 6}


def test_pasted_text_is_previewed_with_its_secrets_masked(curator):
    response = curator.post("imports:paste", text="用户: 我的密码是 Fake-Pw-000\n助手: <b>收到</b>")
    page = curator.client.get(response["HX-Redirect"]).text
    assert "[masked]" in page
    assert "&lt;b&gt;收到" in page


def test_record_errors_are_shown_and_downloaded_in_the_operator_language(curator):
    job = upload_file(
        curator, SAMPLE_FILES["own"] + encode_jsonl([{"messages": [{"role": "=bob", "content": "x"}]}])
    )
    curator.client.cookies["hindsight_language"] = "zh-hans"
    start_import(curator, job)
    run_queued_jobs()
    assert "第 3 行" in curator.get_text("imports:detail", job.pk)
    assert '"\'=bob"' in curator.get("imports:problems", job.pk).getvalue().decode()


def test_erasure_deletes_uploads_and_redacts_reports(curator, bot):
    start_import(
        curator,
        upload_file(
            curator,
            SAMPLE_FILES["own"] + encode_jsonl([{"messages": [{"role": "Bob Smith", "content": "x"}]}]),
        ),
    )
    run_queued_jobs()
    draft, queued = upload_file(curator, SAMPLE_FILES["own"]), upload_file(curator, SAMPLE_FILES["own"])
    start_import(curator, queued, user_id="bob")
    assert find_tables_containing("Bob Smith")
    assert erase_user(bot, "bob", actor="test").counts["uploads"] == 2
    run_queued_jobs()
    assert not UploadChunk.objects.exists()
    assert find_tables_containing("bob") == []
    assert all("has been deleted" in curator.get_text("imports:detail", job.pk) for job in (draft, queued))


def test_abandoned_draft_upload_expires(curator):
    expired_job, recent_job = (
        upload_file(curator, SAMPLE_FILES["own"]),
        upload_file(curator, SAMPLE_FILES["own"]),
    )
    Import.objects.filter(pk=expired_job.pk).update(created_at=timezone.now() - timedelta(hours=3))
    upload_retention.expire_abandoned_imports()
    assert [chunk.upload for chunk in UploadChunk.objects.all()] == [recent_job]


def test_import_left_running_is_completed_on_retry(curator):
    start_import(curator, upload_file(curator, SAMPLE_FILES["own"]))
    Import.objects.update(status="running")
    run_queued_jobs()
    assert Import.objects.get().status == "done"


def test_stopping_a_running_import_keeps_stored_records(curator, monkeypatch):
    job = upload_file(
        curator,
        encode_jsonl(
            import_samples.make_native_records()[0] | {"conversation_id": f"c{index}"} for index in range(600)
        ),
    )
    start_import(curator, job)
    ingest_conversations = importer.ingest_conversations

    def stop_then_ingest(*arguments):
        curator.post("imports:stop", job.pk)
        return ingest_conversations(*arguments)

    monkeypatch.setattr(importer, "ingest_conversations", stop_then_ingest)
    monkeypatch.setattr(importer, "PROGRESS_INTERVAL_SECONDS", 0)
    run_queued_jobs()
    job.refresh_from_db()
    assert job.status == "failed"
    assert 0 < job.counts["conversations"] == Conversation.objects.count() < 600


class UnreadableStream(io.RawIOBase):
    def read(self, size=-1):
        raise AssertionError("the body was read")


def post_with_content_length(client, url, content_length):
    """POST to `url` with the given Content-Length and a body that fails the test if it is read."""
    client.cookies["hindsight_csrf"] = "a" * 32  # with a CSRF cookie, the CSRF check reads the body
    client.handler.enforce_csrf_checks = True
    environ = {
        "CONTENT_TYPE": "multipart/form-data; boundary=x",
        "CONTENT_LENGTH": str(content_length),
        "wsgi.input": UnreadableStream(),
    }
    return client.request(REQUEST_METHOD="POST", PATH_INFO=url, **environ)


@pytest.mark.parametrize(
    "case", ["anonymous", "viewer", "curator on another URL", "curator over the upload limit"]
)
def test_oversized_body_is_rejected_without_being_read(curator, viewer, case):
    client, url_name, content_length, expected_limit = {
        "anonymous": (Client(), "imports:upload", 6 * 2**20, "5 MB"),
        "viewer": (viewer.client, "imports:upload", 6 * 2**20, "5 MB"),
        "curator on another URL": (curator.client, "imports:paste", 6 * 2**20, "5 MB"),
        "curator over the upload limit": (
            make_logged_in_client(curator.operator),
            "imports:upload",
            2**30 + 2**20,
            "1 GB",
        ),
    }[case]
    response = post_with_content_length(client, curator.build_url(url_name), content_length)
    assert response.status_code == 413
    assert expected_limit in response.text


def test_upload_may_exceed_the_default_body_limit(curator):
    assert upload_file(curator, SAMPLE_FILES["own"] + b"\n" * 6 * 2**20).chunks.count() == 7


def test_empty_file_is_rejected(curator):
    assert "empty" in get_toast(curator.post("imports:upload", file=SimpleUploadedFile("a.csv", b"")))["text"]


@pytest.mark.parametrize("language", ["en", "zh-hans"])
@pytest.mark.parametrize(
    ("name", "row"), [("log", "c1,ann,2025-03-01,user,hello"), ("cards", "ambiguity,Was unclear,Ask,Sizes")]
)
def test_completed_template_can_be_imported(viewer, language, name, row):
    viewer.client.cookies["hindsight_language"] = language
    records = import_samples.read_records(viewer.get(f"imports:{name}-template").getvalue() + row.encode())
    assert (len(records), import_samples.get_record_errors(records)) == (1, [])
