"""Opens the reader for a Dify source."""

from contextlib import AbstractContextManager

from memories.dify import api_reader, database_reader
from memories.dify.types import DifyReader, DifySourceError
from memories.encryption import UndecryptableValue
from memories.models import DifySource, Pull


def open_dify_reader(source: DifySource) -> AbstractContextManager[DifyReader]:
    """Return a context manager that yields a database or Service API reader, according to `source.kind`.

    Raise `DifySourceError` if the secret is undecryptable. Opening and reading may raise it too.
    """
    if isinstance(source.secret, UndecryptableValue):
        raise DifySourceError(Pull.Problem.KEY_CHANGED)
    if source.kind == DifySource.Kind.DATABASE:
        return database_reader.open_database_reader(source.address, source.secret)
    return api_reader.open_api_reader(source, source.secret)
