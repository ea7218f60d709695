"""Private keys in PEM, OpenSSH and PGP armour: whole, cut off at either end, or with escaped newlines."""

from collections.abc import Iterator

from memrato.text.credentials import Secret, compiled

_KIND = "private key"
_MARKER = r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_MATERIAL = (
    r"[A-Za-z0-9+/]{16}|MII|(?:\n|\\n)[ \t]{0,20}[A-Za-z0-9+/=]{3,16}(?:[\r\n]|\\[rn])"
)
# Between two lines of a key there can be escapes, quotes, indentation, diff marks and line numbers.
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
    for index, marker in enumerate(markers):
        if marker.start() < covered:
            continue
        if marker[1] == "END":
            start = _start_of_last_lines(
                text, max(covered, marker.start() - _LONGEST_KEY), marker.start()
            )
            if start is not None:
                yield Secret(_KIND, start, marker.end())
            covered = marker.end()
            continue
        following = markers[index + 1] if index + 1 < len(markers) else None
        limit = following.start() if following else len(text)
        covered = marker.end()
        if following and following[1] == "END" and _is_key_body(text[covered:limit]):
            covered = following.end()
            yield Secret(_KIND, marker.start(), covered)
        elif body := compiled(_CUT_OFF_BODY).match(text, covered, limit):
            covered = body.end()
            yield Secret(_KIND, marker.start(), covered)


def _is_key_body(between_markers: str) -> bool:
    return len(between_markers) <= _LONGEST_KEY and bool(
        compiled(_MATERIAL).search(between_markers)
    )


def _start_of_last_lines(text: str, earliest: int, marker: int) -> int | None:
    """Where the lines of a key begin that has lost its head. Only the last of them may be short."""
    pieces = [
        piece
        for piece in compiled(_PIECE).finditer(text, earliest, marker)
        if not piece["gap"]
    ]
    if pieces and pieces[-1]["material"] and len(pieces[-1][0]) < 16:
        pieces.pop()
    start = None
    while pieces and len(pieces[-1]["material"] or "") >= 16:
        start = pieces.pop().start()
    return start
