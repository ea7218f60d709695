"""Take JSON of any size apart as it streams by, in bounded memory."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import NamedTuple

PIECE_BYTES = 1 << 20
# The most JSON that is decoded at once. Decoding and redacting it can take several times as much.
MOST_BYTES = 32 << 20
TOO_LARGE = f"is over {MOST_BYTES >> 20} MB"

_UP_TO_A_BRACE = re.compile(rb'(?:"[^"]*"|[^"{}]+)*')


class Fitted(NamedTuple):
    data: bytes
    """Empty if even cutting did not make it fit."""
    is_whole: bool


def fit(pieces: Iterable[bytes]) -> Fitted:
    """Join the pieces of one JSON value. If it is too large, keep only the start of each very long string.

    Such a string is nearly always an image or a tool's output, and the words around it are worth having.
    """
    pieces = iter(pieces)
    held, size = [], 0
    for piece in pieces:
        held.append(piece)
        size += len(piece)
        if size > MOST_BYTES:
            data = _with_long_strings_cut(chain(held, pieces))
            for _ in pieces:
                pass  # The caller goes on from the end of this value.
            return Fitted(data, is_whole=False)
    return Fitted(b"".join(held), is_whole=True)


def _with_long_strings_cut(pieces: Iterable[bytes]) -> bytes:
    kept = bytearray()
    is_cutting = False
    for piece, masked in _with_escapes_masked(pieces):
        quote = masked.find(b'"')
        if not is_cutting:
            kept += piece
            # A full piece without a quote lies inside one string.
            is_cutting = quote < 0 and len(piece) == PIECE_BYTES
            if is_cutting:
                # Whole words only: that halves no escape, no character and no secret.
                del kept[max(kept.rfind(b" "), kept.rfind(b'"')) + 1 :]
        elif quote >= 0:
            kept += piece[quote:]
            is_cutting = False
        if len(kept) > MOST_BYTES:
            return b""
    return bytes(kept)


def _with_escapes_masked(pieces: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Each piece, and a copy of the same length in which every quote opens or closes a string."""
    is_escaped = False
    for piece in filter(None, pieces):
        masked = b"_" + piece[1:] if is_escaped else piece
        masked = masked.replace(b"\\\\", b"__").replace(b'\\"', b"__")
        is_escaped = masked.endswith(b"\\")
        yield piece, masked


def objects(pieces: Iterable[bytes]) -> Iterator[Fitted]:
    """Each object of a list, whose `[` has been read. Raises EOFError if the list does not end."""
    for _, parts in groupby(_numbered_parts(pieces), key=itemgetter(0)):
        yield fit(part for _, part in parts)


def _numbered_parts(pieces: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """The list's objects, divided where a piece ends. The parts of one object have the same number."""
    number = depth = 0
    is_in_string = False
    for piece, masked in _with_escapes_masked(pieces):
        start = position = 0
        if is_in_string and b'"' not in masked:
            position = len(piece)
        elif is_in_string:
            position, is_in_string = masked.index(b'"') + 1, False
        while position < len(piece):
            stretch = _UP_TO_A_BRACE.match(masked, position)
            assert stretch
            if depth == 0 and b"]" in stretch[0]:
                return
            sign, position = (
                masked[stretch.end() : stretch.end() + 1],
                stretch.end() + 1,
            )
            if sign == b'"':
                is_in_string = True
                break
            if sign == b"{":
                if depth == 0:
                    start = position - 1
                depth += 1
            elif sign == b"}" and depth:
                depth -= 1
                if depth == 0:
                    yield number, piece[start:position]
                    number += 1
        if depth:
            yield number, piece[start:]
    # An object is complete only once a part of the next one comes, so this saves the last whole one.
    yield number, b""
    raise EOFError("it ends in the middle")
