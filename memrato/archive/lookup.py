"""Look up the archive's items by id."""

import os
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from memrato.archive.database import Archive
from memrato.errors import MemratoError

_SHORT_ID = 8
_SHORTEST_PREFIX = 4
_LAST = "\U0010ffff"


class IndexedItem(NamedTuple):
    id: int
    key: str
    kind: str
    source: str
    area: int
    path: str
    title: str
    started: float
    ended: float
    length: int


def get(archive: Archive, item: int) -> IndexedItem:
    return IndexedItem(
        *archive.execute("SELECT * FROM items WHERE id = ?", [item]).fetchone()
    )


def with_prefix(
    archive: Archive, areas: Collection[int], prefix: str
) -> list[IndexedItem]:
    rows = archive.execute(
        "SELECT * FROM items WHERE key BETWEEN ? AND ?", [prefix, prefix + _LAST]
    )
    return [item for row in rows if (item := IndexedItem(*row)).area in areas]


def mentions(archive: Archive) -> list[tuple[int, str]]:
    """List every tag, link and alias, each with the id of the note that has it."""
    return archive.execute("SELECT item, target FROM mentions").fetchall()


def by_id(archive: Archive, areas: Collection[int], name: str) -> IndexedItem | None:
    """The item with this id, or the one session or entry whose id begins so."""
    found = with_prefix(archive, areas, name) if name else []
    exact = [item for item in found if item.key == name]
    found = exact[:1] or [
        item
        for item in found
        if item.kind in ("session", "entry") and len(name) >= _SHORTEST_PREFIX
    ]
    if len(found) > 1:
        ids = ", ".join(item.key for item in found[:5])
        raise MemratoError(f"Several ids begin with {name!r}: {ids}. Give more of one.")
    return found[0] if found else None


def short_id(archive: Archive, item: IndexedItem) -> str:
    """Enough of a session's id to tell it from all others."""
    if item.kind != "session" or not _is_random(item.key):
        return item.key
    query = "SELECT count(*) FROM items WHERE key BETWEEN ?1 AND ?1 || ?2"
    for length in range(_SHORT_ID, len(item.key), 5):
        if archive.execute(query, [item.key[:length], _LAST]).fetchone() == (1,):
            return item.key[:length]
    return item.key


def _is_random(key: str) -> bool:
    """A UUID or the like, as opposed to a name whose beginning says nothing."""
    return len(key) > 20 and set(key.removeprefix("T-")[:_SHORT_ID]) <= set(
        "0123456789abcdef"
    )


def project_named(projects: Mapping[int, str], name: str) -> str:
    """The folder of the one project whose path ends in `name`; empty if there is none."""
    found = sorted(
        {
            path
            for path in projects.values()
            if path.endswith(os.sep + name.strip(os.sep))
        }
    )
    if len(found) > 1:
        raise MemratoError(
            f"Several projects are named {name!r}: {', '.join(found)}. Give the folder."
        )
    return found[0] if found else ""


def day(seconds: float) -> str:
    try:
        return datetime.fromtimestamp(seconds).date().isoformat()
    except (ValueError, OverflowError, OSError):
        return ""
