"""Ranges of versions, as npm, pip, Poetry, Cargo and Bundler write them."""

import re
from typing import NamedTuple

Version = tuple[int, ...]

_BOUND = re.compile(
    r"(?:(\^|~[=>]?|[<>!]=?|={1,3})\s*)?v?(\d{1,9}(?:\.\d{1,9})*)[\w.*+-]*"
)
_ENDLESS = (10**9,)


class Range(NamedTuple):
    low: Version
    high: Version
    """The first version that is too new."""

    def meets(self, other: "Range") -> bool:
        return self.low < other.high and other.low < self.high

    @property
    def is_a_minimum(self) -> bool:
        return self.high == _ENDLESS


def parse(text: str) -> list[Range]:
    """The alternatives that it allows; none for the likes of `latest`, `workspace:*` or a URL."""
    text = re.sub(r"(\S+) - (\S+)", r">=\1 <=\2", text[:200])
    if _BOUND.sub("", text).strip(" \t\n,|"):
        return []
    alternatives = [
        [_bounded(*bound) for bound in _BOUND.findall(part)] for part in text.split("|")
    ]
    return [
        Range(max(r.low for r in each), min(r.high for r in each))
        for each in alternatives
        if each
    ]


def _bounded(operator: str, number: str) -> Range:
    version = tuple(map(int, number.split(".")))
    low = _trimmed(version)
    if operator in (">", ">="):
        return Range(low, _ENDLESS)
    if operator in ("<", "<="):
        return Range((), low if operator == "<" else _next(version))
    if operator.startswith("!"):
        return Range((), _ENDLESS)
    if operator == "^":
        fixed = next(
            (place for place, part in enumerate(version, 1) if part), len(version)
        )
    else:
        all_but_last = max(len(version) - 1, 1)
        fixed = {"~": 2, "~=": all_but_last, "~>": all_but_last}.get(
            operator, len(version)
        )
    return Range(low, _next(version[:fixed]))


def _next(version: Version) -> Version:
    return (*version[:-1], version[-1] + 1)


def _trimmed(version: Version) -> Version:
    """So that 18.0.0 compares equal to 18."""
    return _trimmed(version[:-1]) if version[-1:] == (0,) else version
