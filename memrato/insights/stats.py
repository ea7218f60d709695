"""How the person's sessions and memory are doing, by the archive and the ledgers."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from memrato.archive import database as archives
from memrato.archive.access import Access
from memrato.archive.database import Archive
from memrato.insights import corrections, messages, usage
from memrato.insights.corrections import Correction
from memrato.insights.usage import Activity, Window
from memrato.model import ledger
from memrato.model.ledger import Spend
from memrato.project import Place, locate
from memrato.proposals import decision_log
from memrato.search import indexer
from memrato.search.indexer import QUIET, Observer


class Stats(NamedTuple):
    usage: Activity
    accepted: int
    rejected: int
    spend: dict[str, Spend]
    """By purpose, such as `distill`."""
    corrections: list[Correction]


def of(access: Access, window: Window, observer: Observer = QUIET) -> Stats:
    def work(archive: Archive) -> Stats:
        projects = set(indexer.catch_up(archive, access, observer).areas.values())
        archives.begin_snapshot(archive)
        sessions = usage.sessions_in(archive, access, window)
        verdicts = Counter(
            decided.verdict
            for place in _queues(access, projects)
            for decided in decision_log.decisions(place)
            if window.holds(decided.at)
        )
        return Stats(
            usage.measure(archive, sessions),
            verdicts["accepted"],
            verdicts["rejected"],
            _spend(access, window),
            corrections.repeated(archive, messages.written(archive, sessions, window)),
        )

    return indexer.with_archive(work, observer)


def _queues(access: Access, projects: Iterable[str]) -> list[Place]:
    """Return one place for each review queue that may be seen."""
    places = [access.place]
    if access.everywhere:
        places.append(access.place.outside)
        places += [
            locate(Path(project), despite_problems=True)
            for project in projects
            if os.path.isdir(project)
        ]
    by_queue = {
        place.queue_state: place
        for place in places
        if place.scope == access.place.scope
    }
    return list(by_queue.values())


def _spend(access: Access, window: Window) -> dict[str, Spend]:
    calls = [call for call in ledger.calls() if window.holds(call["at"])]
    projects = {call["project"] for call in calls}
    covered = {project for project in projects if access.covers_project(project)}
    by_purpose = defaultdict(list)
    for call in calls:
        if call["project"] in covered:
            by_purpose[call["purpose"]].append(call)
    spent = {}
    for purpose, made in sorted(by_purpose.items()):
        spend = ledger.spend(made)
        if spend.calls:
            spent[purpose] = spend
    return spent
