"""Aligning text in columns, by the room that it takes in a terminal."""

import unicodedata
from collections.abc import Container, Sequence

from memrato.text.strings import visible

GAP = "  "

Row = Sequence[str]


def lines(
    rows: Sequence[Row], *, right: Container[int] = (), at_least: Sequence[int] = ()
) -> list[str]:
    """One line for each row, with no spaces at its end. The options are `align`'s."""
    aligned = align(rows, right=right, at_least=at_least)
    return [GAP.join(row).rstrip() for row in aligned]


def align(
    rows: Sequence[Row], *, right: Container[int] = (), at_least: Sequence[int] = ()
) -> list[list[str]]:
    """The rows, with each cell padded to the width of its column.

    `right` holds the indexes of the columns that are aligned right. `at_least` gives
    the least widths of the first columns.
    """
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for index, least in enumerate(at_least[: len(widths)]):
        widths[index] = max(widths[index], least)
    return [
        [pad(cell, widths[i], right=i in right) for i, cell in enumerate(row)]
        for row in rows
    ]


def pad(text: str, columns: int, *, right: bool = False) -> str:
    """The text, with as many spaces as it needs to fill that many columns."""
    spaces = " " * (columns - width(text))
    return spaces + text if right else text + spaces


def width(text: str) -> int:
    """How many columns the text fills. Colour codes fill none."""
    shown = visible(text)
    if shown.isascii():
        return len(shown)
    # macOS spells file names with Hangul syllables taken apart.
    return sum(map(_character_width, unicodedata.normalize("NFC", shown)))


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):  # Accents and joiners.
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
