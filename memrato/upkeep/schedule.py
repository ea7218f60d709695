"""Starting the daily run. To know if it is due, only the config and a file are read."""

import time
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from memrato import config
from memrato.config import Config
from memrato.system import clock, detach, due, folders, notices
from memrato.system.state import StateFile

_RETRY_SECONDS = 3600


@dataclass(frozen=True)
class _LastAttempt:
    at: float
    retry: bool


_LAST_ATTEMPT = StateFile(_LastAttempt, remedy=None)


def scheduled_upkeep(session_folder: Path | None = None) -> bool:
    """Start the day's run if it is due, in its own process, and say whether it did.

    A process that a session started must give the session's folder. Settings there can
    redirect the API through the environment, so only the person's home and personal
    store may start a run.
    """
    settings = config.load()
    if not settings["maintain.daily_at"] or settings.problems:
        return False
    if not (_is_due(settings["maintain.daily_at"]) and is_coordinator(settings)):
        return False
    if session_folder and session_folder.resolve() not in (
        Path.home().resolve(),
        settings.home,
    ):
        notices.post_once(
            "Daily upkeep does not run from a project's sessions. "
            "Run `memrato service install`, or `memrato maintain` by hand."
        )
        return False
    note_attempt(retry=True)
    detach.start("memrato.upkeep.daily", str(settings.home))
    return True


def is_coordinator(settings: Config) -> bool:
    wanted = settings["maintain.coordinator"].strip().lower()
    if not wanted:
        return True
    # Imported late: `socket` is slow to load, and every background run checks upkeep.
    from memrato.system import hostname

    here = hostname.current().lower()
    return bool(wanted.partition(".")[0] == here.partition(".")[0])


def note_attempt(*, retry: bool) -> None:
    """With `retry`, the day's run is still owed, and is tried again in an hour."""
    _LAST_ATTEMPT.write(_path(), _LastAttempt(time.time(), retry))


def _is_due(daily_at: str) -> bool:
    """A time that passed while the machine was off is made up for."""
    hour, minute = map(int, daily_at.split(":"))
    now = clock.now()
    latest = now.replace(hour=hour, minute=minute, second=0, microsecond=0)
    if latest > now:
        latest -= timedelta(days=1)
    last = _LAST_ATTEMPT.read(_path())
    if last is None or not latest.timestamp() <= last.at <= time.time():
        return True
    return last.retry and due.has_passed(_RETRY_SECONDS, last.at)


def _path() -> Path:
    return folders.data() / "upkeep.json"
