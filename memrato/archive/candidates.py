"""Select the items that a search may find."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memrato.archive.database import Archive, id_list

# An old SQLite takes no more than 999 parameters.
_MOST_EXCLUDED_PATHS = 500


class Selector(NamedTuple):
    """What an item must meet. A field that is left empty lets every item pass."""

    excluded_paths: Sequence[str] = ()
    since: float = 0
    kinds_or_sources: Sequence[str] = ()
    store: str = ""
    tag: str = ""
    """With its `#`."""
    touched: Sequence[str] = ()
    """Spellings of one file or folder that a session used, with all that is below it.

    One that is absolute must be the whole path, and any other its end.
    """


class Candidates(NamedTuple):
    """Three facts of each item, by its id.

    They are columns, since an object for each of many thousand items slows a search.
    """

    lengths: dict[int, int]
    started: dict[int, float]
    ended: dict[int, float]


def select(archive: Archive, areas: Iterable[int], selector: Selector) -> Candidates:
    conditions = [f"area IN ({id_list(areas)})"]
    values: list[object] = []
    for condition, parameters in _conditions(selector):
        conditions.append(condition)
        values += parameters
    where = " AND ".join(conditions)
    query = f"SELECT id, length, started, ended FROM items WHERE {where}"
    found = Candidates({}, {}, {})
    lengths, starts, ends = found
    for item, length, started, ended in archive.execute(query, values):
        lengths[item] = length
        starts[item] = started
        ends[item] = ended
    return found


def _conditions(selector: Selector) -> Iterable[tuple[str, Sequence[object]]]:
    for path in selector.excluded_paths[:_MOST_EXCLUDED_PATHS]:
        yield "path != ?", [path]
    if selector.since:
        yield "ended >= ?", [selector.since]
    if selector.kinds_or_sources:
        names = selector.kinds_or_sources
        marks = ",".join("?" for _ in names)
        yield f"(kind IN ({marks}) OR source IN ({marks}))", [*names, *names]
    if selector.store:
        yield "kind = 'note' AND source = ?", [selector.store]
    if selector.tag:
        yield "id IN (SELECT item FROM mentions WHERE target = ?)", [selector.tag]
    if selector.touched:
        yield _touching(selector.touched)


def _touching(spellings: Sequence[str]) -> tuple[str, list[str]]:
    """The table `touched` has each session's absolute paths between line breaks."""
    needles = []
    for spelling in spellings:
        start = "\n" if os.path.isabs(spelling) else "/"
        needles += [f"{start}{spelling}\n", f"{start}{spelling}/"]
    has_any = " OR ".join("instr(paths, ?)" for _ in needles)
    # One scan for the bare name rules most sessions out.
    name = os.path.basename(spellings[0])
    return (
        f"id IN (SELECT item FROM touched WHERE instr(paths, ?) AND ({has_any}))",
        [name, *needles],
    )
