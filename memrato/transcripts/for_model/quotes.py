"""Check that what a model quotes from a session was really said there."""

import re
from collections.abc import Iterable
from typing import Protocol, TypeVar

from memrato.text.strings import comparable, one_line

_TYPOGRAPHY = str.maketrans("‘’“”", "''\"\"", "*`")
# Anything shorter is found in any conversation.
_SHORTEST_QUOTE_BYTES = 8
_CONTEXT_LENGTH = 60


class Spoken(Protocol):
    """A turn, or a part of one."""

    @property
    def speaker(self) -> str: ...

    @property
    def text(self) -> str: ...


T = TypeVar("T", bound=Spoken)


def find_quote(quote: str, turns: Iterable[T]) -> T | None:
    """Return the first of the person's turns that holds the quote, or else the agent's.

    Case, spacing, the style of quotation marks and markdown's emphasis may differ.
    """
    wanted = _plain(quote).strip('" ')
    if not is_quotable(wanted):
        return None
    for turn in sorted(turns, key=lambda turn: turn.speaker != "user"):
        if wanted in _plain(turn.text):
            return turn
    return None


def is_quotable(text: str) -> bool:
    return len(text.encode()) >= _SHORTEST_QUOTE_BYTES


def find_name(name: str, turns: Iterable[T]) -> tuple[T, str] | None:
    """Return the first turn that has the name as whole words, and a quote around it."""
    pattern = re.compile(rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])", re.IGNORECASE)
    for turn in turns:
        found = pattern.search(turn.text)
        if found:
            start = max(found.start() - _CONTEXT_LENGTH, 0)
            return turn, one_line(turn.text[start : found.end() + _CONTEXT_LENGTH])
    return None


def _plain(text: str) -> str:
    return comparable(text.translate(_TYPOGRAPHY))
