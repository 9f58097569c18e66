"""Text decoding and size-limited decompression of imported files."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import chardet
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from memories import limits
from memories.exceptions import DomainError, LimitExceededError

# Windows-1252 is omitted: it decodes almost any bytes, so Chinese text would be corrupted without an error.
DETECTABLE_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030"]
ENCODING_SAMPLE_BYTES = 200_000
MAX_LINE_CHARACTERS = 20_000_000
MIN_DECOMPRESSION_LIMIT_BYTES = 20 * 2**20  # allowed at any compression ratio

DECOMPRESSION_ERRORS = (
    gzip.BadGzipFile,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
)

_UNDECODED_BYTE_PATTERN = re.compile("[\udc80-\udcff]")


class TextDecodingError(DomainError):
    def __init__(self, encoding: str) -> None:
        message = _(
            "The text cannot be decoded as %(encoding)s. Choose the encoding, or save the file as UTF-8."
        )
        super().__init__(message % {"encoding": encoding})


@contextmanager
def open_text_stream(file: IO[bytes], encoding: str = "") -> Iterator[io.TextIOWrapper]:
    """Yield `file` as text from offset 0 with universal newlines, detecting `encoding` if it is empty.

    Undecodable bytes become surrogates, which `check_text_decoded` reports. A `UnicodeError` in the block is
    raised as `TextDecodingError`.
    """
    file.seek(0)
    sample = file.read(ENCODING_SAMPLE_BYTES)
    encoding = (
        encoding
        or chardet.detect(sample, include_encodings=DETECTABLE_ENCODINGS, no_match_encoding="utf-8")[
            "encoding"
        ]
        or "utf-8"
    )
    file.seek(0)
    text_stream = io.TextIOWrapper(file, encoding, errors="surrogateescape")
    try:
        yield text_stream
    except UnicodeError:
        raise TextDecodingError(encoding) from None
    finally:
        if not file.closed:
            text_stream.detach()  # the caller closes `file`


def check_text_decoded(text: str, encoding: str) -> None:
    """Raise `TextDecodingError` if `text` contains surrogates for bytes that are invalid in `encoding`."""
    if _UNDECODED_BYTE_PATTERN.search(text):
        raise TextDecodingError(encoding)


def read_lines(text_stream: IO[str]) -> Iterator[str]:
    """Yield each line without leading byte-order marks, which also occur inside concatenated files.

    Raise `LimitExceededError` for a line longer than `MAX_LINE_CHARACTERS`.
    """
    while line := text_stream.readline(MAX_LINE_CHARACTERS + 1):
        check_line_length(len(line))
        yield line.lstrip("\ufeff")


def check_line_length(character_count: int) -> None:
    """Raise `LimitExceededError` if `character_count` exceeds `MAX_LINE_CHARACTERS`."""
    if character_count > MAX_LINE_CHARACTERS:
        limit = f"{MAX_LINE_CHARACTERS:,}"
        raise LimitExceededError(
            _("A line or record exceeds the limit of %(limit)s characters.") % {"limit": limit}
        )


def has_file_signature(file: IO[bytes], *signatures: bytes) -> bool:
    """Return True if `file` starts with one of `signatures`. Changes the file offset."""
    file.seek(0)
    return file.read(8).startswith(signatures)


def check_decompressed_size(
    decompressed_bytes: int, compressed_bytes: int, max_bytes: int = limits.MAX_DECOMPRESSED_BYTES
) -> None:
    """Raise `LimitExceededError` if `decompressed_bytes` exceeds `max_bytes` or the compression ratio limit."""
    limit = min(
        max_bytes, max(MIN_DECOMPRESSION_LIMIT_BYTES, compressed_bytes * limits.MAX_COMPRESSION_RATIO)
    )
    if decompressed_bytes > limit:
        raise LimitExceededError(
            _("The decompressed size exceeds %(limit)s, the limit for a file of this size and type.")
            % {"limit": filesizeformat(limit)}
        )


def make_corrupt_archive_error() -> DomainError:
    return DomainError(_("The compressed file is corrupt or truncated. Download or compress it again."))


def open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    """Open `file` as a ZIP file. Raise `DomainError` if it is corrupt."""
    try:
        zip_file = zipfile.ZipFile(file)
    except zipfile.BadZipFile, NotImplementedError, OSError, ValueError:
        raise make_corrupt_archive_error() from None
    if any(member.header_offset < 0 for member in zip_file.infolist()):  # data is missing mid-file
        raise make_corrupt_archive_error()
    return zip_file


def check_zip_members(members: list[zipfile.ZipInfo], max_bytes: int = limits.MAX_DECOMPRESSED_BYTES) -> None:
    """Raise `DomainError` if any of `members` is encrypted or their total size exceeds the limits.

    Declared sizes are reliable because `zipfile` never reads past them.
    """
    if any(member.flag_bits & 1 for member in members):
        raise DomainError(_("The ZIP file is password-protected. Extract it and import the extracted file."))
    check_decompressed_size(
        sum(member.file_size for member in members),
        sum(member.compress_size for member in members),
        max_bytes,
    )


class SizeLimitedStream(io.RawIOBase):
    """Stream wrapper that applies `check_decompressed_size` on each read, as gzip has no reliable size field."""

    def __init__(self, stream: io.BufferedIOBase, compressed_bytes: int) -> None:
        self.stream, self.compressed_bytes = stream, compressed_bytes

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self.stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        """Read into `buffer`. Raise `LimitExceededError` once the decompressed size exceeds its limit."""
        byte_count = self.stream.readinto(buffer)
        check_decompressed_size(self.stream.tell(), self.compressed_bytes)
        return byte_count
