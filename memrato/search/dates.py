"""Find the time that a question names: "in March", "last month", "on 8 May 2026"."""

import re
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

_MONTH_NAMES = """
    january february march april may june july august september october november
    december
"""
_MONTHS = {
    **{name: number for number, name in enumerate(_MONTH_NAMES.split(), 1)},
    **{name[:3]: number for number, name in enumerate(_MONTH_NAMES.split(), 1)},
    "sept": 9,
}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_NUMBER_NAMES = "one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {
    **{name: number for number, name in enumerate(_NUMBER_NAMES.split(), 1)},
    "a": 1,
    "couple": 2,
    "few": 3,
}
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_BEFORE_A_MONTH = "in on of during last this since early late mid around from"
_YEARS_BACK = 5
_ONE_DAY = timedelta(days=1)


class Period(NamedTuple):
    first: date
    end: date
    """The day after its last."""
    yearly: bool = False
    """No year was named, so the same days of earlier years count too."""

    def spans(self) -> list[tuple[float, float]]:
        """Return its start and end as timestamps, for each year that counts."""
        spans = []
        for years in range(_YEARS_BACK + 1 if self.yearly else 1):
            shift = timedelta(days=round(365.25 * years))
            spans.append((_midnight(self.first - shift), _midnight(self.end - shift)))
        return spans


class DateMention(NamedTuple):
    period: Period
    words: range
    """The positions of the words that name it."""


def find(words: list[str], today: date) -> DateMention | None:
    """Return the first time named in words of lower case, without punctuation."""
    for at in range(len(words)):
        for form in (_near_today, _counted_back, _in_digits, _with_month):
            try:
                mention = form(words, at, today)
            except (ValueError, OverflowError):
                break  # Such as 31 February.
            if mention:
                return mention
    return None


def _near_today(words: list[str], at: int, today: date) -> DateMention | None:
    """Read "yesterday", "this week", "last month" or "on Monday"."""
    word, second = words[at], _word(words, at + 1)
    if word in ("today", "yesterday"):
        day = today if word == "today" else today - _ONE_DAY
        return DateMention(_unit_around(day, "day"), range(at, at + 1))
    if word in ("last", "this") and second in ("week", "month", "year"):
        period = _unit_around(today, second)
        if word == "last":
            period = _unit_around(period.first - _ONE_DAY, second)
        return DateMention(period, range(at, at + 2))
    if word in ("last", "on") and second in _WEEKDAYS.split():
        days_back = (today.weekday() - _WEEKDAYS.split().index(second)) % 7 or 7
        day = today - timedelta(days_back)
        return DateMention(_unit_around(day, "day"), range(at, at + 2))
    return None


def _counted_back(words: list[str], at: int, today: date) -> DateMention | None:
    """Read "two weeks ago" or "past 3 days"."""
    word, second, third = words[at], _word(words, at + 1), _word(words, at + 2)
    if third == "ago" and _count(word) and _days_in(second):
        middle = today - timedelta(_count(word) * _days_in(second))
        # People are not exact about it, least of all when they say "a few".
        slack = timedelta(_days_in(second) * 2 // 3)
        if word == "few":
            slack += _ONE_DAY
        period = Period(middle - slack, middle + slack + _ONE_DAY)
    elif word in ("last", "past") and _count(second) and _days_in(third):
        first = today - timedelta(_count(second) * _days_in(third))
        period = Period(first, today + _ONE_DAY)
    else:
        return None
    return DateMention(period, range(at, at + 3))


def _in_digits(words: list[str], at: int, today: date) -> DateMention | None:
    """Read "2026-05-08" or "in 2025"."""
    word = words[at]
    if word.startswith("20") and re.fullmatch(r"\d{4}-\d\d-\d\d", word):
        # It stays a search word as well: it may be part of a file's name.
        return DateMention(_unit_around(date.fromisoformat(word), "day"), range(0))
    year = _year(word)
    if year and _word(words, at - 1) in ("in", "during", "of"):
        return DateMention(_unit_around(date(year, 1, 1), "year"), range(at, at + 1))
    return None


def _with_month(words: list[str], at: int, today: date) -> DateMention | None:
    """Read "in March", "8 May", "May 8 2026" or "since June"."""
    month = _MONTHS.get(words[at])
    if not month:
        return None
    start, end = at, at + 1
    before, after = _word(words, at - 1), _word(words, at + 1)
    day = None
    if _day(before):
        day, start = _day(before), start - 1
    elif _day(after):
        day, end = _day(after), end + 1
    year = _year(_word(words, end))
    if not (day or year or before in _BEFORE_A_MONTH.split()):
        return None  # "May" and "march" are words too.

    period = _latest_period(year, month, day, today)
    if _word(words, start - 1) == "since":
        period = Period(period.first, today + _ONE_DAY)
    if before in _BEFORE_A_MONTH.split():
        start -= 1
    if year:
        end += 1
    return DateMention(period, range(start, end))


def _latest_period(
    year: int | None, month: int, day: int | None, today: date
) -> Period:
    first = date(year or today.year, month, day or 1)
    if not year and first > today:
        first = first.replace(year=today.year - 1)
    return _unit_around(first, "day" if day else "month")._replace(yearly=not year)


def _unit_around(day: date, unit: str) -> Period:
    if unit == "day":
        return Period(day, day + _ONE_DAY)
    if unit == "week":
        monday = day - timedelta(day.weekday())
        return Period(monday, monday + timedelta(7))
    if unit == "month":
        first = day.replace(day=1)
        return Period(first, (first + timedelta(31)).replace(day=1))
    return Period(date(day.year, 1, 1), date(day.year + 1, 1, 1))


def _word(words: list[str], at: int) -> str:
    """Return the word at a position, which is empty beyond either end."""
    return words[at] if 0 <= at < len(words) else ""


def _count(word: str) -> int:
    if word.isdecimal() and len(word) <= 2:
        return int(word)
    return _NUMBERS.get(word, 0)


def _days_in(unit: str) -> int:
    return _DAYS_IN.get(unit.removesuffix("s"), 0)


def _day(word: str) -> int | None:
    digits = word[:-2] if word.endswith(("st", "nd", "rd", "th")) else word
    if digits.isdecimal() and len(digits) <= 2 and 1 <= int(digits) <= 31:
        return int(digits)
    return None


def _year(word: str) -> int | None:
    if len(word) == 4 and word.isdecimal() and word.startswith(("199", "20")):
        return int(word)
    return None


def _midnight(day: date) -> float:
    # Some systems have no timestamp for a time before 1970.
    return datetime.combine(max(day, date(1971, 1, 1)), time()).timestamp()
