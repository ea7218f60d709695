"""Search: one ranked list over entries, notes and sessions."""

import heapq
import os
from datetime import date
from typing import NamedTuple

from memrato.archive import lookup, passages
from memrato.archive.access import Access
from memrato.archive.database import Archive
from memrato.memory import glossary
from memrato.search import indexer, query, ranking, snippets
from memrato.search.filters import NO_FILTERS, Filters, admitted, wants_sessions
from memrato.search.indexer import QUIET, Coverage, Observer
from memrato.search.ranking import Candidates, Ranked

__all__ = ["Filters", "Hit", "search"]


class Hit(NamedTuple):
    id: str
    short_id: str
    kind: str
    source: str
    title: str
    snippet: str
    highlights: list[tuple[int, int]]
    date: str
    project: str | None
    session: str | None
    """For a subagent, its parent."""
    turn: int | None
    path: str
    line: int | None


def search(
    access: Access,
    text: str,
    filters: Filters = NO_FILTERS,
    limit: int = 10,
    observer: Observer = QUIET,
) -> list[Hit]:
    """With no words in `text`, the newest items."""
    asked = query.parse(text, glossary.groups(access.place), date.today())
    if text.strip() and not asked.terms:
        return []

    def work(archive: Archive) -> list[Hit]:
        coverage = indexer.catch_up(
            archive, access, observer, sessions=wants_sessions(filters)
        )
        archive.execute(
            "BEGIN"
        )  # One snapshot, whatever another process writes meanwhile.
        candidates = admitted(archive, access, coverage, filters)
        is_listing = asked.only_when or not asked.terms
        ranked, match = (
            _newest(archive, asked, candidates, filters, limit) if is_listing else [],
            "",
        )
        if ranked and filters.file:
            ranked, match = _at_file(archive, ranked, filters.file)
        if asked.terms and not ranked:
            ranked, match = ranking.rank(archive, asked, candidates, limit)
        return _hits(archive, coverage, ranked, match)

    return indexer.with_archive(work, observer)


def _newest(
    archive: Archive,
    asked: query.Query,
    candidates: Candidates,
    filters: Filters,
    limit: int,
) -> list[Ranked]:
    if asked.period:
        first, end = asked.period.spans()[0]
        candidates = {
            item: about
            for item, about in candidates.items()
            if about[2] >= first and about[1] < end
        }
    if not filters.kinds:
        # All of a layer's entries bear its date, and would crowd out everything else.
        minor = "SELECT id FROM items WHERE kind = 'entry' UNION ALL SELECT item FROM sessions WHERE parent != ''"
        crowding = (
            set() if filters.file else {item for (item,) in archive.execute(minor)}
        )
        candidates = {
            item: about for item, about in candidates.items() if item not in crowding
        } or candidates
    return [
        Ranked(item, 1)
        for item in heapq.nlargest(
            limit, candidates, key=lambda item: (candidates[item][2], item)
        )
    ]


def _at_file(
    archive: Archive, ranked: list[Ranked], path: str
) -> tuple[list[Ranked], str]:
    """Point each session at the last turn that touched the file."""
    name = os.path.basename(os.path.normpath(path))
    moved = [
        Ranked(item, passages.last_calling(archive, item, name) or number)
        for item, number in ranked
    ]
    return moved, query.any_of([name])


def _hits(
    archive: Archive, coverage: Coverage, ranked: list[Ranked], match: str
) -> list[Hit]:
    items = [lookup.get(archive, each.item) for each in ranked]
    shown = [
        _passage(archive, item, each.passage)
        for item, each in zip(items, ranked, strict=True)
    ]
    cuts = snippets.cut(archive, [passage.words() for passage in shown], match)
    return [
        _hit(archive, coverage, *parts)
        for parts in zip(items, shown, cuts, strict=True)
    ]


def _passage(
    archive: Archive, item: lookup.IndexedItem, number: int
) -> passages.Passage:
    # An entry's heading is only its section's name.
    number = 1 if item.kind == "entry" else min(number, item.length)
    return passages.read(archive, item.id, number, number)[0]


def _hit(
    archive: Archive,
    coverage: Coverage,
    item: lookup.IndexedItem,
    passage: passages.Passage,
    cut: snippets.Snippet,
) -> Hit:
    row = archive.execute(
        "SELECT parent FROM sessions WHERE item = ?", [item.id]
    ).fetchone()
    return Hit(
        id=item.key,
        short_id=lookup.short_id(archive, item),
        kind=item.kind,
        source=item.source,
        title=item.title,
        snippet=cut.text,
        highlights=cut.highlights,
        date=lookup.day(item.ended),
        project=coverage.areas[item.area] or None,
        session=(row[0] or item.key) if row else None,
        turn=(passage.number or None) if row else None,
        path=item.path,
        line=None if row else passage.line,
    )
