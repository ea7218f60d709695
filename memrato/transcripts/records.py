"""Decode clients' JSON into typed structs, keeping what is sound in an odd record."""

import codecs
import functools
import io
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, Generic, TypeVar, get_args, get_origin

import msgspec

from memrato.transcripts import json_stream, torn_lines

Shape = TypeVar("Shape", bound=msgspec.Struct)

COMPRESSED = ".zst"
# Larger blocks are slower: the allocator returns each to the system.
_BLOCK_BYTES = 1 << 16
# Some callers want only the first line.
_FIRST_BLOCK_BYTES = 1 << 12

# JavaScript writes half a surrogate pair when it cuts a string inside an emoji.
_ESCAPE = re.compile(
    rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE
)


def decode(data: bytes | msgspec.Raw, shape: type[Shape]) -> Shape | None:
    """The record, or None if it is no JSON object. A mistyped field has its default."""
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
    """Cached, because resolving annotations takes far longer than decoding a record."""
    return msgspec.structs.fields(shape)


def _salvage(data: bytes | msgspec.Raw, shape: Any) -> Any:
    """Decode the parts of a value that fit `shape`. Raises ValueError if none does."""
    with suppress(msgspec.ValidationError):
        return msgspec.json.decode(data, type=shape)
    if get_origin(shape) is list:
        return _salvage_list(data, get_args(shape)[0])
    if isinstance(shape, type) and issubclass(shape, msgspec.Struct):
        return _salvage_struct(data, shape)
    for member_of_union in get_args(shape):
        with suppress(ValueError):
            return _salvage(data, member_of_union)
    raise ValueError("unexpected type")


def _salvage_list(data: bytes | msgspec.Raw, item_shape: Any) -> list[Any]:
    items = []
    for item in msgspec.json.decode(data, type=list[msgspec.Raw]):
        with suppress(ValueError):
            items.append(_salvage(item, item_shape))
    return items


def _salvage_struct(data: bytes | msgspec.Raw, shape: type[Shape]) -> Shape:
    given = msgspec.json.decode(data, type=dict[str, msgspec.Raw])
    fields = {}
    for field in _fields(shape):
        if field.encode_name in given:
            with suppress(ValueError):
                fields[field.name] = _salvage(given[field.encode_name], field.type)
    return shape(**fields)


def first_and_more(places: list[int]) -> str:
    """Name the places of a fault in a message: "7", or "7, like 2 more,"."""
    first, *others = places
    return f"{first}, like {len(others)} more," if others else str(first)


class Lines(Generic[Shape]):
    """The records of a JSON Lines file, each with its line's byte offset.

    Afterwards, `offset` is where the next read should begin, and `problem` says what
    could not be read.
    """

    def __init__(self, path: Path, shape: type[Shape], offset: int = 0) -> None:
        self.path = path
        self.shape = shape
        self.offset = offset
        self._decode_strictly = msgspec.json.Decoder(shape).decode
        self._faults: dict[str, list[int]] = {}

    @property
    def problem(self) -> str:
        return " ".join(
            f"{self.path}: the line at byte {first_and_more(offsets)} {fault}."
            for fault, offsets in self._faults.items()
        )

    def __iter__(self) -> Iterator[tuple[int, Shape]]:
        return chain.from_iterable(self._batches())

    def _batches(self) -> Iterator[Iterable[tuple[int, Shape]]]:
        """Decode many lines at once where all are sound, which is a tenth quicker."""
        try:
            with _opened(self.path) as file:
                file.seek(self.offset)
                for lines in _batches_of_lines(file):
                    end = self.offset + sum(map(len, lines))
                    try:
                        records = list(map(self._decode_strictly, lines))
                    except (ValueError, RecursionError):
                        yield self._read_one_by_one(file, lines)
                    else:
                        starts = accumulate(map(len, lines), initial=self.offset)
                        self.offset = end
                        yield zip(starts, records, strict=False)
                    if self.offset < end:
                        return  # The client is still writing the last line.
        except _BrokenStream as error:
            self._note(
                f"cannot be decompressed ({error}), "
                "so the file was read only up to there"
            )

    def _read_one_by_one(
        self, file: io.BufferedIOBase, lines: list[bytes]
    ) -> list[tuple[int, Shape]]:
        found = []
        for line in lines:
            start = self.offset
            try:
                found.append((start, self._decode_strictly(line)))
                self.offset += len(line)
            except (ValueError, RecursionError):
                found += [(start, each) for each in self._read_odd_line(file, line)]
        return found

    def _read_odd_line(self, file: io.BufferedIOBase, beginning: bytes) -> list[Shape]:
        """The records of a line that is long, mistyped or damaged."""
        line, is_whole = json_stream.fit(_line_in_pieces(file, beginning))
        record = decode(line, self.shape)
        if record is not None:
            records, is_damaged = [record], False
        else:
            spans, is_damaged = torn_lines.whole_records(line)
            if torn_lines.is_being_written(line, spans):
                return []
            decoded = [decode(span, self.shape) for span in spans]
            records = [record for record in decoded if record is not None]

        if not line:
            self._note(json_stream.SKIPPED)
        elif not is_whole:
            self._note(json_stream.CUT)
        if is_damaged:
            self._note("is damaged, and what is no whole record in it was skipped")
        was_long = len(beginning) == json_stream.PIECE_BYTES
        self.offset = file.tell() if was_long else self.offset + len(beginning)
        return records

    def _note(self, fault: str) -> None:
        self._faults.setdefault(fault, []).append(self.offset)


def _batches_of_lines(file: io.BufferedIOBase) -> Iterator[list[bytes]]:
    """Yield the lines block by block.

    Of a very long line only the first piece comes, alone. The caller reads the rest.
    """
    begun = b""
    size = _FIRST_BLOCK_BYTES
    while block := file.read1(size):
        lines = io.BytesIO(block).readlines()
        lines[0] = begun + lines[0]
        begun = b"" if lines[-1].endswith(b"\n") else lines.pop()
        yield lines
        if len(begun) + _BLOCK_BYTES >= json_stream.PIECE_BYTES:
            yield [begun + file.readline(json_stream.PIECE_BYTES - len(begun))]
            begun = b""
        size = min(4 * size, _BLOCK_BYTES)
    if begun:
        yield [begun]


def _line_in_pieces(file: io.BufferedIOBase, piece: bytes) -> Iterator[bytes]:
    yield piece
    while len(piece) == json_stream.PIECE_BYTES and not piece.endswith(b"\n"):
        piece = file.readline(json_stream.PIECE_BYTES)
        yield piece


class _BrokenStream(Exception):
    pass


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedIOBase]:
    """Open a file, decompressed: offsets stay valid when a client compresses it."""
    if path.suffix != COMPRESSED:
        with path.open("rb") as file:
            yield file
        return
    # Imported late, since hooks read transcripts too, and never a compressed one.
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.open(path) as decompressed:
            yield decompressed
    except (zstd.ZstdError, EOFError) as error:
        raise _BrokenStream(error) from error
