"""Whether the person has run `init`. Until then nothing is sent or archived.

Consent is for one project, or where a function is given None, for all folders.
"""

import time
from pathlib import Path
from typing import TypedDict

from memrato.project import Place
from memrato.system import files, folders
from memrato.system.state import StateFile

FILE = "consent.json"


class _Consent(TypedDict):
    since: float


_CONSENT = StateFile(_Consent, remedy=None)


def covers(place: Place) -> bool:
    """Whether the person has opted in for this project, or for all folders."""
    return has_opted_in(place) or has_opted_in(None)


def opted_in_since(place: Place) -> float | None:
    """When the person first opted in, for this project or for all folders."""
    times = [_since(_path(each)) for each in (place, None) if has_opted_in(each)]
    return min(times, default=None)


def has_opted_in(place: Place | None) -> bool:
    """For this very project, or with None for all folders."""
    return files.exists(_path(place))


def opt_in(place: Place | None) -> None:
    if not has_opted_in(place):
        _CONSENT.write(_path(place), _Consent(since=time.time()))


def opt_out(place: Place | None) -> None:
    _CONSENT.remove(_path(place))


def _path(place: Place | None) -> Path:
    return (place.state if place else folders.data()) / FILE


def _since(path: Path) -> float:
    """A damaged file is still consent, given when it was last written."""
    stored = _CONSENT.read(path)
    return stored["since"] if stored else path.stat().st_mtime
