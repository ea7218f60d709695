"""Decode clients' JSON into typed structs, keeping what is sound in an odd record."""

import codecs
import functools
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Generic, TypeVar, cast, get_args, get_origin

import msgspec

from memrato.transcripts import json_stream, torn_lines

Shape = TypeVar("Shape", bound=msgspec.Struct)

COMPRESSED = ".zst"

# JavaScript writes half a surrogate pair when it cuts a string inside an emoji.
_ESCAPE = re.compile(
    rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE
)


def decode(data: bytes | msgspec.Raw, shape: type[Shape]) -> Shape | None:
    """The record, with defaults for fields of an unexpected type; None if it is no JSON object."""
    try:
        return msgspec.json.decode(data, type=shape)
    except (ValueError, RecursionError):
        pass
    try:
        record: Shape = _salvage(repaired(bytes(data)), shape)
    except (ValueError, RecursionError):
        return None
    return record


def repaired(data: bytes) -> bytes:
    """JSON text as a strict decoder wants it: plain UTF-8, with no lone surrogate."""
    data = data.removeprefix(codecs.BOM_UTF8)
    if not data.isascii():
        data = data.decode(errors="replace").encode()
    return _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], data)


@functools.cache
def _fields(shape: type[msgspec.Struct]) -> tuple[msgspec.structs.FieldInfo, ...]:
    """Resolving their annotations takes far longer than decoding a record."""
    return msgspec.structs.fields(shape)


def _salvage(data: bytes | msgspec.Raw, shape: Any) -> Any:
    with suppress(msgspec.ValidationError):
        return msgspec.json.decode(data, type=shape)
    if get_origin(shape) is list:
        items = []
        for item in msgspec.json.decode(data, type=list[msgspec.Raw]):
            with suppress(ValueError):
                items.append(_salvage(item, get_args(shape)[0]))
        return items
    if isinstance(shape, type) and issubclass(shape, msgspec.Struct):
        given = msgspec.json.decode(data, type=dict[str, msgspec.Raw])
        fields = {}
        for field in _fields(shape):
            if field.encode_name not in given:
                continue
            with suppress(ValueError):
                fields[field.name] = _salvage(given[field.encode_name], field.type)
        return shape(**fields)
    for member in get_args(shape):
        with suppress(ValueError):
            return _salvage(data, member)
    raise ValueError("unexpected type")


class Lines(Generic[Shape]):
    """The records of a JSON Lines file, each with its line's byte offset.

    `offset` follows what was consumed, and `problem` says what could not be read.
    """

    def __init__(self, path: Path, shape: type[Shape], offset: int = 0) -> None:
        self.path = path
        self.shape = shape
        self.offset = offset
        self._faults: dict[str, list[int]] = {}

    @property
    def problem(self) -> str:
        sentences = []
        for fault, offsets in self._faults.items():
            more = f", like {len(offsets) - 1} more," if len(offsets) > 1 else ""
            sentences.append(
                f"{self.path}: the line at byte {offsets[0]}{more} {fault}."
            )
        return " ".join(sentences)

    def __iter__(self) -> Iterator[tuple[int, Shape]]:
        strict = msgspec.json.Decoder(self.shape).decode
        try:
            with _opened(self.path) as file:
                file.seek(self.offset)
                while line := file.readline(json_stream.PIECE_BYTES):
                    start = self.offset
                    try:
                        record = strict(line)
                    except (ValueError, RecursionError):
                        for record in self._read_unusual_line(file, line):
                            yield start, record
                    else:
                        self.offset += len(line)
                        yield start, record
                    if self.offset == start:
                        return  # The client is still writing this line.
        except _BrokenStream as error:
            self._note(
                f"cannot be decompressed ({error}), so the file was read only up to there"
            )

    def _read_unusual_line(self, file: IO[bytes], beginning: bytes) -> list[Shape]:
        """A line that is long, or odd, or holds something other than one record."""
        line, is_whole = json_stream.fit(_line_in_pieces(file, beginning))
        record = decode(line, self.shape)
        if record is not None:
            records, is_damaged = [record], False
        else:
            spans, is_damaged = torn_lines.whole_records(line)
            records = [
                found
                for span in spans
                if (found := decode(span, self.shape)) is not None
            ]
            if (
                line
                and not line.endswith(b"\n")
                and not torn_lines.ends_with_record(line, spans)
            ):
                return []
        if not line:
            self._note(f"{json_stream.TOO_LARGE}, and was skipped")
        elif not is_whole:
            self._note(
                f"{json_stream.TOO_LARGE}, so only the start of its longest texts was read"
            )
        if is_damaged:
            self._note("is damaged, and what is no whole record in it was skipped")
        self.offset = file.tell()
        return records

    def _note(self, fault: str) -> None:
        self._faults.setdefault(fault, []).append(self.offset)


def _line_in_pieces(file: IO[bytes], piece: bytes) -> Iterator[bytes]:
    yield piece
    while len(piece) == json_stream.PIECE_BYTES and not piece.endswith(b"\n"):
        piece = file.readline(json_stream.PIECE_BYTES)
        yield piece


class _BrokenStream(Exception):
    pass


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    """Offsets count the bytes after decompression, so they stay valid when a client compresses a file."""
    if path.suffix != COMPRESSED:
        with path.open("rb", buffering=1 << 16) as file:
            yield file
        return
    # Hooks read transcripts too, and never a compressed one.
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.open(path) as decompressed:
            yield cast(IO[bytes], decompressed)
    except (zstd.ZstdError, EOFError) as error:
        raise _BrokenStream(error) from error
