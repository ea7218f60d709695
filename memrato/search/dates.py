"""Find the time that a question names: "in March", "last month", "on 8 May 2026"."""

import re
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
_MONTH_NUMBERS = {
    name[:size]: at for at, name in enumerate(_MONTHS.split(), 1) for size in (3, 9)
} | {"sept": 9}
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_BEFORE_A_MONTH = {
    "in",
    "on",
    "of",
    "during",
    "last",
    "this",
    "since",
    "early",
    "late",
    "mid",
    "around",
    "from",
}


class Period(NamedTuple):
    first: date
    end: date
    """The day after its last."""
    yearly: bool = False
    """No year was named, so the same days of earlier years count too."""

    def spans(self) -> list[tuple[float, float]]:
        shifts = [
            timedelta(days=round(365.25 * years))
            for years in range(6 if self.yearly else 1)
        ]
        return [
            (_midnight(self.first - shift), _midnight(self.end - shift))
            for shift in shifts
        ]


class DateMention(NamedTuple):
    period: Period
    words: range
    """The places of the words that name it."""


def find(words: list[str], today: date) -> DateMention | None:
    """`words` are in lower case, without punctuation."""
    for at in range(len(words)):
        try:
            if mention := _relative(words, at, today) or _absolute(words, at, today):
                return mention
        except (ValueError, OverflowError):
            continue  # 31 February.
    return None


def _relative(words: list[str], at: int, today: date) -> DateMention | None:
    word, second, third = (*words[at : at + 3], "", "")[:3]
    unit = second.removesuffix("s")
    if word in ("today", "yesterday"):
        return DateMention(
            _unit_around(today - timedelta(word == "yesterday"), "day"),
            range(at, at + 1),
        )
    if word in ("last", "this") and second in ("week", "month", "year"):
        current = _unit_around(today, second)
        period = (
            current
            if word == "this"
            else _unit_around(current.first - timedelta(1), second)
        )
        return DateMention(period, range(at, at + 2))
    if word in ("last", "on") and second in _WEEKDAYS.split():
        back = (today.weekday() - _WEEKDAYS.split().index(second) - 1) % 7 + 1
        return DateMention(
            _unit_around(today - timedelta(back), "day"), range(at, at + 2)
        )
    if third == "ago" and unit in _DAYS and (count := _count(word)):
        middle, slack = (
            today - timedelta(count * _DAYS[unit]),
            timedelta(_DAYS[unit] * 2 // 3 + (word == "few")),
        )
        return DateMention(
            Period(middle - slack, middle + slack + timedelta(1)), range(at, at + 3)
        )
    if (
        word in ("last", "past")
        and third.removesuffix("s") in _DAYS
        and (count := _count(second))
    ):
        first = today - timedelta(count * _DAYS[third.removesuffix("s")])
        return DateMention(Period(first, today + timedelta(1)), range(at, at + 3))
    return None


def _absolute(words: list[str], at: int, today: date) -> DateMention | None:
    word, before = words[at], words[at - 1] if at else ""
    if word[:2] == "20" and re.fullmatch(r"\d{4}-\d\d-\d\d", word):
        # It stays a search word as well: it may be part of a file's name.
        return DateMention(_unit_around(date.fromisoformat(word), "day"), range(0))
    if _year(word) and before in ("in", "during", "of"):
        return DateMention(
            _unit_around(date(int(word), 1, 1), "year"), range(at, at + 1)
        )
    if word not in _MONTH_NUMBERS:
        return None
    start, end = at, at + 1
    after = [*words[end : end + 2], "", ""]
    if day := _day(before):
        start -= 1
    elif day := _day(after[0]):
        end += 1
    year = _year(after[end - at - 1])
    if not (day or year or before in _BEFORE_A_MONTH):
        return None  # "May" and "march" are words too.
    first = date(year or today.year, _MONTH_NUMBERS[word], day or 1)
    if not year and first > today:
        first = first.replace(year=today.year - 1)
    period = _unit_around(first, "day" if day else "month")._replace(yearly=not year)
    if start and words[start - 1] == "since":
        period = Period(first, today + timedelta(1))
    return DateMention(
        period, range(start - (before in _BEFORE_A_MONTH), end + bool(year))
    )


def _unit_around(day: date, unit: str) -> Period:
    if unit == "day":
        return Period(day, day + timedelta(1))
    if unit == "week":
        monday = day - timedelta(day.weekday())
        return Period(monday, monday + timedelta(7))
    if unit == "month":
        first = day.replace(day=1)
        return Period(first, (first + timedelta(31)).replace(day=1))
    return Period(date(day.year, 1, 1), date(day.year + 1, 1, 1))


def _count(word: str) -> int:
    named = {name: at for at, name in enumerate(_NUMBERS.split())} | {
        "a": 1,
        "couple": 2,
        "few": 3,
    }
    return int(word) if word.isdecimal() and len(word) < 3 else named.get(word, 0)


def _day(word: str) -> int:
    digits = word[:-2] if word.endswith(("st", "nd", "rd", "th")) else word
    return (
        int(digits)
        if digits.isdecimal() and len(digits) < 3 and int(digits) <= 31
        else 0
    )


def _year(word: str) -> int:
    return (
        int(word)
        if len(word) == 4 and word.isdecimal() and word.startswith(("199", "20"))
        else 0
    )


def _midnight(day: date) -> float:
    return datetime.combine(max(day, date(1971, 1, 1)), time()).timestamp()
