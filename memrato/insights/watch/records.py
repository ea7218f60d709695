"""Watches on disk: one file each, which holds the question and in the end the answer."""

import os
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import msgspec

from memrato.archive.access import Access, cross, may_widen
from memrato.errors import MemratoError
from memrato.insights import stats
from memrato.insights.study import survey
from memrato.insights.study.answers import StudyAnswer
from memrato.insights.usage import Window
from memrato.insights.watch.locations import FINISHED, RUNNING, folder
from memrato.project import Place, locate
from memrato.system import clock, files, jsonfiles
from memrato.system.agent_session import in_agent_session

_VERSION = 1


@dataclass(frozen=True)
class Watch:
    id: str
    question: str
    origin: str
    """The project or folder that it was started in."""
    everywhere: bool
    scope: str | None
    """The one that it began in, all of whose projects it covers if it is `everywhere`."""
    since: float
    until: float
    finished: bool = False
    answer: StudyAnswer | None = None

    @property
    def window(self) -> Window:
        return Window(self.since, self.until)

    @property
    def state(self) -> str:
        return (
            "finished"
            if self.finished
            else "ended"
            if clock.now().timestamp() >= self.until
            else "running"
        )

    def belongs_in(self, place: Place) -> bool:
        """One that began in a scope stays behind its wall, also once the scope or the binding is removed."""
        return self.scope == place.scope or not (self.scope or self.everywhere)

    def access(self, here: Place) -> Access:
        if self.everywhere:
            return Access(
                here if here.scope == self.scope else cross(here, self.scope or "none"),
                True,
            )
        return Access(
            here if self.origin == str(here.identity) else locate(Path(self.origin))
        )


def start(question: str, origin: Place, access: Access, length: timedelta) -> Watch:
    access.place.require_known_scope()
    now = clock.now()
    watch = Watch(
        os.urandom(3).hex(),
        survey.question(question),
        str(origin.identity),
        access.everywhere,
        access.place.scope,
        now.timestamp(),
        (now + length).timestamp(),
    )
    save(watch)
    return watch


def within(access: Access) -> list[Watch]:
    """Those that may be seen from here, oldest first."""
    place = access.place
    sees_wide = may_widen(place, in_agent_session())
    return [
        watch
        for watch in sorted(
            load(RUNNING) + load(FINISHED), key=lambda watch: watch.since
        )
        if watch.belongs_in(place)
        and (sees_wide if watch.everywhere else stats.covers(access, watch.origin))
    ]


def load(state: str) -> list[Watch]:
    # A crash between finishing's two steps leaves a file in both folders.
    superseded = files.names(folder() / FINISHED) if state == RUNNING else []
    paths = [
        path
        for path in sorted((folder() / state).glob("*.json"))
        if path.name not in superseded
    ]
    return [_parsed(fields, path) for path in paths if (fields := jsonfiles.read(path))]


def save(watch: Watch) -> None:
    fields = {"v": _VERSION, **msgspec.to_builtins(watch)}
    jsonfiles.write(_path(watch, FINISHED if watch.finished else RUNNING), fields)
    if watch.finished:
        files.remove(_path(watch, RUNNING))


def remove(watch: Watch) -> None:
    for state in (RUNNING, FINISHED):
        files.remove(_path(watch, state))


def _path(watch: Watch, state: str) -> Path:
    return folder() / state / f"{watch.id}.json"


def _parsed(fields: dict[str, Any], path: Path) -> Watch:
    if isinstance(version := fields.get("v"), int) and version > _VERSION:
        raise MemratoError(
            f"{path} is of format {version}, from a newer memrato. Run `pipx upgrade memrato`."
        )
    try:
        return msgspec.convert(fields, Watch)
    except msgspec.ValidationError as error:
        raise MemratoError(
            f"{path} is damaged ({error}). Delete it, and start the watch again."
        ) from error
