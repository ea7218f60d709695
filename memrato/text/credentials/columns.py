"""Credentials under a heading that announces them: in markdown, CSV and the tables that programs print."""

from collections.abc import Iterable, Iterator

from memrato.text.credentials import Secret, compiled, values
from memrato.text.credentials.names import Announces, Name

_SEPARATORS = "|,\t;│"
_LONGEST_HEADING = 300
_RULE = r"[-+|:=─┼├┤ ]+$"


def find_in_columns(text: str, names: Iterable[Name]) -> Iterator[Secret]:
    read_to: dict[int, int] = {}
    for name in names:
        following = text[name.end : name.end + 40].lstrip(' "*`')[:1]
        if not following or following not in _SEPARATORS + "\n":
            continue
        earliest = max(0, name.start - _LONGEST_HEADING)
        before = text[earliest : name.start].rpartition("\n")[2]
        line_end = text.find("\n", name.end, name.end + _LONGEST_HEADING)
        heading = before + text[name.start : line_end]
        separator = max(_SEPARATORS, key=heading.count)
        if (
            line_end < 0
            or separator not in heading
            or len(before.rpartition(separator)[2].split()) > 2
        ):
            continue
        column = before.count(separator)
        # Each row of a table may hold such a name. Reading on from each would take quadratic time.
        if name.start < read_to.get(column, 0):
            continue
        for start, end in _cells(
            text, line_end + 1, separator, heading.count(separator), column
        ):
            read_to[column] = end
            if _is_credential(text[start:end], name):
                yield Secret(
                    "password" if name.announces is Announces.PASSWORD else "secret",
                    start,
                    end,
                )


def _cells(
    text: str, start: int, separator: str, separators: int, column: int
) -> Iterator[tuple[int, int]]:
    """One column of the rows from `start` on, as far as they have as many separators as the heading."""
    for row in compiled(r"[^\n]{0,2000}\n?").finditer(text, start):
        if compiled(_RULE).match(row[0]):
            continue
        cells = row[0].split(separator)
        if len(cells) != separators + 1:
            return
        value = cells[column].strip(' "*`\r\n')
        cell_start = row.start() + sum(len(cell) + 1 for cell in cells[:column])
        value_start = cell_start + cells[column].find(value)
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
