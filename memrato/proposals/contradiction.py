"""Say how two texts on one subject disagree."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import takewhile

from memrato.text.terms import terms, words

LONGEST_QUOTE = 30

# Stop words say nothing of a text's subject, but one of these in place of another changes its claim.
_OPPOSITES = frozenset(
    {
        "before",
        "after",
        "above",
        "below",
        "over",
        "under",
        "up",
        "down",
        "on",
        "off",
        "must",
        "may",
        "all",
        "only",
    }
)

_ENGLISH_DENIAL = r"\b(?:no longer|not?|never|cannot|avoid|without|instead of|rather than|dont)\b|\b\w+n['’]t\b"
# These deny their whole clause, wherever in it they stand.
_CLAUSE_DENIAL = r"\b(?:forbidden|banned|prohibited)\b|不(?![同过断仅])|禁止|严禁|避免|勿|没有|无需|ない|ません|避け"
_DENIAL = re.compile(f"{_ENGLISH_DENIAL}|{_CLAUSE_DENIAL}")
_CLAUSE_END = re.compile(
    rf"[,.;:!?](?:\s|$)|[()—，。；：、（）\n]| - |\bbut\b|(?={_ENGLISH_DENIAL})"
)
_NUMBER = re.compile(
    r"(?<![a-z\d])v?(\d+(?:[.,]\d+)*(?:[a-z%]{1,3}\b)?)", re.ASCII | re.IGNORECASE
)
_CODE = re.compile(r"`[^`]+`")


def contradiction(old: str, new: str) -> str | None:
    """What changed ("" if it cannot be put briefly), or None if one only repeats or extends the other."""
    if _negates(old, new):
        return "negated"
    for parts in (_NUMBER.findall, _CODE.findall):
        if gone_and_come := _replaced(parts, old, new):
            return _arrow(*gone_and_come) or _changed_phrase(old, new)
    if _replaced(_claims, old, new) or _swapped(old, new):
        return _changed_phrase(old, new)
    return None


def is_correction(old: str, new: str) -> bool:
    """Whether the new text negates the old, or differs from it by one word."""
    before, after = words(old), words(new)
    return (
        len(before) == len(after) and sum(map(str.__ne__, before, after)) == 1
    ) or _negates(old, new)


def _negates(old: str, new: str) -> bool:
    return _denies(old, new) or _denies(new, old)


def _denies(text: str, other: str) -> bool:
    """Whether a clause of one text denies what the other affirms, and not merely one word of it."""
    (_, denials), (affirmed, _) = _stance(text), _stance(other)
    return any(
        2 * len(denied & affirmed) > min(len(denied), len(affirmed))
        for denied in denials
    )


@lru_cache(maxsize=4096)
def _stance(text: str) -> tuple[set[str], list[set[str]]]:
    """The terms that a text only affirms, and the terms of each clause that it denies."""
    affirmed: set[str] = set()
    denials = []
    for clause in (
        _CLAUSE_END.split(text.lower()) if _DENIAL.search(text.lower()) else [text]
    ):
        rest, denied = _DENIAL.subn(" ", clause)
        if denied:
            denials.append(set(terms(rest)))
        else:
            affirmed.update(terms(rest))
    return affirmed.difference(*denials), [denied - affirmed for denied in denials]


@lru_cache(maxsize=4096)
def _claims(text: str) -> list[str]:
    return terms(_DENIAL.sub(" ", text.lower())) + [
        word for word in words(text) if word in _OPPOSITES
    ]


def _replaced(
    parts: Callable[[str], list[str]], old: str, new: str
) -> tuple[str, str] | None:
    """The first part that only the old text has and the first that only the new one has, if both exist."""
    before, after = dict.fromkeys(parts(old)), dict.fromkeys(parts(new))
    gone = next((part for part in before if part not in after), None)
    come = next((part for part in after if part not in before), None)
    return (gone, come) if gone and come else None


def _swapped(old: str, new: str) -> bool:
    """Whether two words changed places, as in "prefer tabs to spaces"."""
    before, after = words(old), words(new)
    if before == after or sorted(before) != sorted(after):
        return False
    first, *rest = (place for place, word in enumerate(before) if word != after[place])
    return len(rest) == 1 and before[first + 1 : rest[0]] not in ([], ["and"], ["or"])


def _changed_phrase(old: str, new: str) -> str:
    before, after = old.rstrip(".。").split(), new.rstrip(".。").split()
    start = _shared_start(before, after)
    before, after = before[start:], after[start:]
    end = _shared_start(before[::-1], after[::-1])
    if not start and not end:
        return ""
    return _arrow(
        " ".join(before[: len(before) - end]), " ".join(after[: len(after) - end])
    )


def _shared_start(before: list[str], after: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, before, after)))


def _arrow(gone: str, come: str) -> str:
    return (
        f"{gone} → {come}"
        if all(0 < len(part) <= LONGEST_QUOTE for part in (gone, come))
        else ""
    )
