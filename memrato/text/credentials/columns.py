"""Credentials under a heading that names them, in markdown, CSV and the like."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memrato.text.credentials import Secret, compiled, values
from memrato.text.credentials.names import Announces, Name

_SEPARATORS = "|,\t;│"
_LONGEST_HEADING = 300
_RULE = r"[-+|:=─┼├┤ ]+$"


class _Column(NamedTuple):
    number: int
    separator: str
    cells_in_a_row: int
    first_row: int
    """Where the row below the heading starts."""


def find_in_columns(text: str, names: Iterable[Name]) -> Iterator[Secret]:
    read_to: dict[int, int] = {}
    for name in names:
        column = _column_headed_by(name, text)
        # Each row may hold such a name. Reading on from each would take quadratic time.
        if not column or name.start < read_to.get(column.number, 0):
            continue
        kind = "password" if name.announces is Announces.PASSWORD else "secret"
        for start, end in _cells(text, column):
            read_to[column.number] = end
            if _is_credential(text[start:end], name):
                yield Secret(kind, start, end)


def _column_headed_by(name: Name, text: str) -> _Column | None:
    following = text[name.end : name.end + 40].lstrip(' "*`')[:1]
    line_end = text.find("\n", name.end, name.end + _LONGEST_HEADING)
    if line_end < 0 or not following or following not in _SEPARATORS + "\n":
        return None
    earliest = max(0, name.start - _LONGEST_HEADING)
    before = text[earliest : name.start].rpartition("\n")[2]
    heading = before + text[name.start : line_end]
    separator = max(_SEPARATORS, key=heading.count)
    earlier_words_of_cell = before.rpartition(separator)[2].split()
    if separator not in heading or len(earlier_words_of_cell) > 2:
        return None
    cells = heading.count(separator) + 1
    return _Column(before.count(separator), separator, cells, line_end + 1)


def _cells(text: str, column: _Column) -> Iterator[tuple[int, int]]:
    """Where the column's values are, as long as rows have the heading's width."""
    for row in compiled(r"[^\n]{0,2000}\n?").finditer(text, column.first_row):
        if compiled(_RULE).match(row[0]):
            continue
        cells = row[0].split(column.separator)
        if len(cells) != column.cells_in_a_row:
            return
        *earlier, cell = cells[: column.number + 1]
        value = cell.strip(' "*`\r\n')
        cell_start = row.start() + sum(len(each) + 1 for each in earlier)
        value_start = cell_start + cell.find(value)
        yield value_start, value_start + len(value)


def _is_credential(value: str, name: Name) -> bool:
    is_named_password = (
        name.announces is Announces.PASSWORD or name.text.lower() == "pass"
    )
    is_password = is_named_password and values.looks_chosen(value) and len(value) >= 6
    if not (is_password or values.looks_random(value)):
        return False
    is_code = values.is_expression(value) or compiled(r"""['"]|=\w""").search(value)
    return values.is_literal(value) and not is_code
