"""Private keys in PEM, OpenSSH and PGP armour: whole, cut off, or with escapes."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from memrato.text.credentials import Secret, compiled

_KIND = "private key"
_MARKER = r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_MATERIAL = (
    r"[A-Za-z0-9+/]{16}|MII|(?:\n|\\n)[ \t]{0,20}[A-Za-z0-9+/=]{3,16}(?:[\r\n]|\\[rn])"
)
# Escapes, quotes, indentation, diff marks and line numbers may part two lines of a key.
_GAP = r"""(?:[\s"'>#,→-]|\\{1,4}[rn"\n]|\+ |\d{1,6}[\t→:]){0,80}?"""
_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}"
_LINE = r"(?:[A-Za-z0-9+/=]{16,}|MII[A-Za-z0-9+/]*)"
_LAST_LINE = (
    r"""(?:\r?\n|\\n)[ \t]{0,20}[A-Za-z0-9+/=]{1,15}(?=["']|\.\.\.|…|\r?\n|\Z)"""
)
_CUT_OFF_BODY = rf"(?:{_GAP}{_HEADER}){{0,4}}(?:{_GAP}{_LINE})+(?:{_LAST_LINE})?"
_PIECE = r"(?P<gap>(?:\s|\\[nr])+)|(?P<material>[A-Za-z0-9+/=]+)|."
_LONGEST_KEY = 20_000


def find_key_blocks(text: str) -> Iterator[Secret]:
    markers = list(compiled(_MARKER).finditer(text))
    covered = 0
    for marker, following in zip_longest(markers, markers[1:]):
        if marker.start() < covered:
            continue
        if marker[1] == "END":
            earliest = max(covered, marker.start() - _LONGEST_KEY)
            start = _start_of_last_lines(text, earliest, marker.start())
            end: int | None = marker.end()
        else:
            start, end = marker.start(), _end_of_key(text, marker, following)
        if start is not None and end is not None:
            yield Secret(_KIND, start, end)
        covered = end or marker.end()


def _end_of_key(
    text: str, begin: re.Match[str], following: re.Match[str] | None
) -> int | None:
    """Where the key after a BEGIN marker ends. `following` is the next marker."""
    limit = following.start() if following else len(text)
    if following and following[1] == "END" and _is_key_body(text[begin.end() : limit]):
        return following.end()
    body = compiled(_CUT_OFF_BODY).match(text, begin.end(), limit)
    return body.end() if body else None


def _is_key_body(between_markers: str) -> bool:
    if len(between_markers) > _LONGEST_KEY:
        return False
    return bool(compiled(_MATERIAL).search(between_markers))


def _start_of_last_lines(text: str, earliest: int, marker: int) -> int | None:
    """Where a key begins that has lost its head. Only its last line may be short."""
    before_marker = compiled(_PIECE).finditer(text, earliest, marker)
    pieces = [piece for piece in before_marker if not piece["gap"]]
    if pieces and pieces[-1]["material"] and len(pieces[-1][0]) < 16:
        pieces.pop()
    start = None
    while pieces and len(pieces[-1]["material"] or "") >= 16:
        start = pieces.pop().start()
    return start
