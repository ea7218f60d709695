"""An entry's details: the sub-items under it that have a meaning to memrato.

    - Use pnpm, not npm
      - blocks: `npm install`, `npm i`

A sub-item is a detail only if it is one of the keys and a list of code spans. Any other
is part of the entry's text.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from memrato.text.markdown import blocks
from memrato.text.markdown.code import code_span
from memrato.text.patterns import lazy_pattern

Key = Literal["paths", "errors", "before", "blocks", "unless", "protects"]
KEYS: tuple[Key, ...] = get_args(Key)

_LISTED_SPAN = lazy_pattern(
    r"(?P<ticks>`+)(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)(?P<comma>\s*,\s*)?"
)


@dataclass(frozen=True)
class Detail:
    key: Key
    values: tuple[str, ...]


def write(detail: Detail) -> str:
    """Return the sub-item's text, without a bullet."""
    return f"{detail.key}: {', '.join(map(code_span, detail.values))}"


def parse(text: str) -> Detail | None:
    """Return the detail that a sub-item's text is, or None if it is only text."""
    name, _, listed = text.partition(": ")
    for key in KEYS:
        if key == name:
            values = _code_spans(listed.strip())
            return Detail(key, values) if values else None
    return None


def attach(text: str, details: Iterable[Detail]) -> str:
    """Return an entry's markdown: its text, then a line for each detail.

    It has no bullet and no indentation, which depend on the list that it joins.
    """
    return "\n".join([text, *(f"- {write(detail)}" for detail in details)])


def detach(markdown: str) -> tuple[str, tuple[Detail, ...]]:
    """Split an entry's markdown into its details and all the rest."""
    first, *below = markdown.split("\n")
    if not below:
        return first, ()
    import textwrap  # Imported late: it takes 2 ms, and most entries are one line.

    unindented = textwrap.dedent("\n".join(below)).split("\n")
    found = []
    taken: set[int] = set()
    for block in blocks.split(unindented):
        detail = parse(block.text) if block.kind == "entry" else None
        if detail:
            found.append(detail)
            taken.update(range(block.start, block.end))
    rest = [line for index, line in enumerate(below) if index not in taken]
    return "\n".join([first, *rest]), tuple(found)


def _code_spans(listed: str) -> tuple[str, ...] | None:
    """Return what each span holds, or None unless the text is spans and commas."""
    values = []
    position = 0
    while span := _LISTED_SPAN.match(listed, position):
        values.append(span["code"].strip())
        position = span.end()
        if not span["comma"]:
            is_whole = position == len(listed) and all(values)
            return tuple(values) if is_whole else None
    return None
