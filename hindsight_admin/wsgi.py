"""The WSGI application of each web process."""

import io
import os
import threading
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.urls import get_resolver

from hindsight_admin.runtime.gc import freeze_startup_objects

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hindsight_admin.settings")
_django_application = get_wsgi_application()


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    """Pass the request to Django, first buffering a chunked body so that it has a content length."""
    if "HTTP_TRANSFER_ENCODING" in environ:
        # Django reads a chunked body as empty. One byte past the limit is enough to reject it.
        body = environ["wsgi.input"].read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
        environ |= {"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))}
    return _django_application(environ, start_response)


def _warm_up_process() -> None:
    """Load the embedder, whose module can be imported only after Django is set up."""
    import_module("memories.embeddings.registry").warm_up_embedder()
    connection.close()


get_resolver().check()  # imports every view now, not on the first request
freeze_startup_objects()
threading.Thread(target=_warm_up_process, daemon=True).start()
