"""Ranges of versions, as npm, pip, Poetry, Cargo and Bundler write them."""

import re
from typing import NamedTuple

from memrato.text.patterns import lazy_pattern

Version = tuple[int, ...]

_BOUND = lazy_pattern(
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
    """The alternatives that it allows; none for `latest`, `workspace:*` or a URL."""
    text = re.sub(r"(\S+) - (\S+)", r">=\1 <=\2", text[:200])
    if _BOUND.sub("", text).strip(" \t\n,|"):
        return []
    alternatives = []
    for part in text.split("|"):
        bounds = [_bounded(*bound) for bound in _BOUND.findall(part)]
        if bounds:
            lows, highs = zip(*bounds, strict=True)
            alternatives.append(Range(max(lows), min(highs)))
    return alternatives


def _bounded(operator: str, number: str) -> Range:
    version = tuple(map(int, number.split(".")))
    low = _trimmed(version)
    if operator in (">", ">="):
        return Range(low, _ENDLESS)
    if operator in ("<", "<="):
        return Range((), low if operator == "<" else _next(version))
    if operator.startswith("!"):
        return Range((), _ENDLESS)
    return Range(low, _next(version[: _fixed_parts(operator, version)]))


def _fixed_parts(operator: str, version: Version) -> int:
    """How many of the version's leading parts may not change."""
    if operator == "^":
        not_zero = (place for place, part in enumerate(version, 1) if part)
        return next(not_zero, len(version))
    if operator == "~":
        return 2
    if operator in ("~=", "~>"):
        return max(len(version) - 1, 1)
    return len(version)


def _next(version: Version) -> Version:
    return (*version[:-1], version[-1] + 1)


def _trimmed(version: Version) -> Version:
    """Without zeros at its end, so that 18.0.0 compares equal to 18."""
    return _trimmed(version[:-1]) if version[-1:] == (0,) else version
