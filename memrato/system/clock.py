"""The time, and the ways people write one."""

import re
from datetime import datetime, timedelta

from memrato.errors import MemratoError

_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30, "y": 365}
_NAMED_DAYS = {"today": 0, "yesterday": 1}


def now() -> datetime:
    return datetime.now().astimezone()


def stamp() -> str:
    return now().isoformat(timespec="seconds")


def local_day(seconds: float) -> str:
    """Return a moment's date here, as `2026-12-01`, or nothing if it has none."""
    try:
        return datetime.fromtimestamp(seconds).date().isoformat()
    except (ValueError, OverflowError, OSError):
        return ""


def since(text: str) -> datetime:
    """The moment that `30d`, `yesterday` or `2026-12-01` names."""
    word = text.strip().lower()
    age = re.fullmatch(r"(\d+) ?([hdwmy])", word)
    try:
        if word in _NAMED_DAYS:
            midnight = now().replace(hour=0, minute=0, second=0, microsecond=0)
            return midnight - timedelta(days=_NAMED_DAYS[word])
        if age:
            return now() - timedelta(days=int(age[1]) * _DAYS[age[2]])
        return datetime.fromisoformat(text.strip()).astimezone()
    except (ValueError, OverflowError) as error:
        raise MemratoError(
            f"{text!r} is not a time. "
            "Give an age (12h, 30d, 2w, 6m, 1y) or a date (2026-12-01)."
        ) from error
