"""Watches on disk: one file each, which holds the question and in the end the answer."""

import os
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from memrato.archive.access import Access, cross, may_widen
from memrato.clients.agent_session import in_agent_session
from memrato.insights.study import survey
from memrato.insights.study.answers import StudyAnswer
from memrato.insights.usage import Window
from memrato.insights.watch.locations import FINISHED, RUNNING, folder
from memrato.project import Place, locate
from memrato.system import clock, files
from memrato.system.state import StateFile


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


_WATCH = StateFile(Watch, remedy="Delete it, and start the watch again.")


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
        and (sees_wide if watch.everywhere else access.covers_project(watch.origin))
    ]


def load(state: str) -> list[Watch]:
    # A crash between finishing's two steps leaves a file in both folders.
    superseded = files.names(folder() / FINISHED) if state == RUNNING else []
    paths = [
        path
        for path in sorted((folder() / state).glob("*.json"))
        if path.name not in superseded
    ]
    return [watch for watch in map(_WATCH.read, paths) if watch]


def save(watch: Watch) -> None:
    _WATCH.write(_path(watch, FINISHED if watch.finished else RUNNING), watch)
    if watch.finished:
        _WATCH.remove(_path(watch, RUNNING))


def remove(watch: Watch) -> None:
    for state in (RUNNING, FINISHED):
        _WATCH.remove(_path(watch, state))


def _path(watch: Watch, state: str) -> Path:
    return folder() / state / f"{watch.id}.json"
