"""What sessions add up to: in all, by week, by project and by tool."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from memrato.archive import copied_turns, items, queries, totals
from memrato.archive.access import Access
from memrato.archive.database import Archive
from memrato.archive.queries import Archived
from memrato.system import clock, folders, non_utf8_paths
from memrato.transcripts.session import Turn, epoch_seconds

_LONGEST = 5


class Window(NamedTuple):
    since: float = 0
    until: float = math.inf

    def holds(self, time: str) -> bool:
        """A turn without a time goes with its session."""
        seconds = epoch_seconds(time)
        return not seconds or self.since <= seconds <= self.until


ALL_TIME = Window()


class Figures(NamedTuple):
    """A subagent's work counts, but it is no session, and its turns and time are not the person's."""

    sessions: int = 0
    user_turns: int = 0
    active_seconds: int = 0
    tool_calls: int = 0
    tool_failures: int = 0
    compactions: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


class Tool(NamedTuple):
    name: str
    calls: int
    failures: int


@dataclass(frozen=True)
class NamedSession:
    """A session, as a report names it."""

    id: str
    short_id: str
    title: str
    date: str
    project: str


class Activity(NamedTuple):
    total: Figures
    weeks: dict[date, Figures]
    """By the Monday of the week in which each session began; oldest first, without idle weeks."""
    projects: dict[str, Figures]
    """By folder, the most active first."""
    project_weeks: dict[tuple[str, date], Figures]
    tools: list[Tool]
    longest: list[tuple[NamedSession, Figures]]

    def recent_weeks(self, most: int, least: int) -> list[date]:
        """Consecutive Mondays, up to the last week of work."""
        today = clock.now().date()
        past = [week for week in self.weeks if week <= today] or [_monday(today)]
        count = min(max((past[-1] - past[0]).days // 7 + 1, least), most)
        return [past[-1] - timedelta(weeks=back) for back in reversed(range(count))]


def sessions_in(archive: Archive, access: Access, window: Window) -> list[Archived]:
    """Oldest first. One that crosses an edge of the window is counted only for its turns inside."""
    found = []
    for session in queries.sessions(archive, access, window.since):
        if session.started > window.until:
            break
        if window.since <= session.started and session.ended <= window.until:
            found.append(session)
        elif turns := [
            turn
            for turn in copied_turns.own_turns(archive, session.item)
            if window.holds(turn.time)
        ]:
            found.append(_cut_to(session, turns, window))
    return sorted(found, key=lambda session: session.started)


def unseen_turns(
    archive: Archive, session: Archived, window: Window, seen: set[tuple[str, str]]
) -> list[Turn]:
    """A fork begins with a copy of another session's turns. `seen` gathers those that were met."""
    turns = queries.turns(archive, session.item)
    fresh = [
        turn
        for turn in turns
        if window.holds(turn.time) and (turn.id, turn.time) not in seen
    ]
    seen.update((turn.id, turn.time) for turn in fresh)
    return fresh


def measure(archive: Archive, sessions: list[Archived]) -> Activity:
    weeks, projects, project_weeks = (
        defaultdict(list),
        defaultdict(list),
        defaultdict(list),
    )
    calls: Counter[str] = Counter()
    failures: Counter[str] = Counter()
    for session in sessions:
        projects[session.project].append(own := figures(session))
        calls.update(session.totals.tools)
        failures.update(session.totals.failures)
        if day := clock.local_day(session.started):
            weeks[week := _monday(date.fromisoformat(day))].append(own)
            project_weeks[session.project, week].append(own)
    by_project = {project: _sum(parts) for project, parts in projects.items()}
    longest = heapq.nlargest(
        _LONGEST,
        (each for each in sessions if not each.parent),
        key=lambda each: each.totals.active_seconds,
    )
    return Activity(
        _sum(by_project.values()),
        {week: _sum(parts) for week, parts in sorted(weeks.items())},
        dict(
            sorted(
                by_project.items(),
                key=lambda pair: (-pair[1].active_seconds, -pair[1].sessions),
            )
        ),
        {key: _sum(parts) for key, parts in project_weeks.items()},
        [Tool(name, count, failures[name]) for name, count in calls.most_common()],
        [(named(archive, session), figures(session)) for session in longest],
    )


def figures(session: Archived) -> Figures:
    counted = session.totals
    return Figures(
        *(
            (0, 0, 0)
            if session.parent
            else (1, counted.user_turns, counted.active_seconds)
        ),
        counted.tool_calls,
        sum(count for tool, count in counted.failures.items() if tool in counted.tools),
        counted.compactions,
        counted.input_tokens,
        counted.output_tokens,
        counted.cache_read_tokens,
        counted.cache_write_tokens,
    )


def named(archive: Archive, session: Archived) -> NamedSession:
    short_id = items.short_id(archive, items.get(archive, session.item))
    return NamedSession(
        session.id,
        short_id,
        session.title,
        clock.local_day(session.ended),
        session.project,
    )


def project_labels(projects: Iterable[str]) -> dict[str, str]:
    """A folder's name, or its path where two share a name."""
    paths = {project: Path(non_utf8_paths.as_written(project)) for project in projects}
    names = Counter(path.name for path in paths.values())
    return {
        project: (path.name if names[path.name] == 1 else folders.abbreviate(path))
        or project
        or "(no folder)"
        for project, path in paths.items()
    }


def _cut_to(session: Archived, turns: list[Turn], window: Window) -> Archived:
    # The archive does not date a compaction, so it goes with the session's end.
    compactions = session.totals.compactions if session.ended <= window.until else 0
    return session._replace(
        started=epoch_seconds(turns[0].time) or max(session.started, window.since),
        ended=epoch_seconds(turns[-1].time) or min(session.ended, window.until),
        totals=totals.count(turns, compactions),
    )


def _sum(parts: Iterable[Figures]) -> Figures:
    return Figures(*map(sum, zip(*parts, strict=True)))


def _monday(day: date) -> date:
    return day - timedelta(days=day.weekday())
