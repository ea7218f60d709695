"""Keeping a folder's past sessions behind the wall once the folder has left its scope.

The archive tells a session's scope by its folder. So these sessions move to a shelf that nothing covers,
and are listed as forgotten, which keeps their transcripts from being read in again.
"""

import dataclasses

from memrato.archive import database as archives
from memrato.archive import forgotten
from memrato.archive.access import SESSIONS, Access, Area, all_areas
from memrato.archive.database import Archive
from memrato.config import Config
from memrato.project import Place
from memrato.system import files


def seal(place: Place, after: Config) -> int:
    """The sessions of the place's scope that the settings `after` would put outside it. Returns how many."""
    if not archives.path().exists():
        return 0
    staying = Access(dataclasses.replace(place, config=after), everywhere=True)
    with archives.opened() as archive, archives.writing(archive):
        leaving = [
            area
            for area in Access(place, everywhere=True).areas(archive)
            if not staying.covers(area)
        ]
        if keys := _session_keys(archive, leaving):
            forgotten.add(keys)
        for area in leaving:
            _move(archive, area, _shelf(place))
    return len(keys)


def unseal(place: Place) -> None:
    """Bring back those whose folders are in the place's scope again."""
    if not archives.path().exists():
        return
    with archives.opened() as archive:
        if not (
            returning := Access(place, everywhere=True).areas(archive, _shelf(place))
        ):
            return
        with archives.writing(archive):
            keys = set(_session_keys(archive, returning))
            for area in returning:
                _move(archive, area, SESSIONS)
            lines = files.read_text(forgotten.path()).splitlines(keepends=True)
            files.write(
                forgotten.path(),
                "".join(line for line in lines if line.strip() not in keys),
            )


def _shelf(place: Place) -> str:
    return f"sealed {place.scope}"


def _session_keys(archive: Archive, areas: list[Area]) -> list[str]:
    """A subagent needs no line of its own, since it is forgotten with its parent."""
    ids = ",".join(str(area.id) for area in areas)
    rows = archive.execute(
        f"SELECT key, parent FROM items JOIN sessions ON item = id WHERE area IN ({ids})"
    )
    return list(dict.fromkeys(parent or key for key, parent in rows))


def _move(archive: Archive, area: Area, collection: str) -> None:
    # A transcript that grows is read on from `resume` without a look at the forgotten list.
    archive.execute(
        "UPDATE sessions SET resume = 0 WHERE item IN (SELECT id FROM items WHERE area = ?)",
        [area.id],
    )
    twin = next(
        (each for each in all_areas(archive, collection) if each.folder == area.folder),
        None,
    )
    if twin:
        archive.execute("UPDATE items SET area = ? WHERE area = ?", [twin.id, area.id])
        archive.execute("DELETE FROM areas WHERE id = ?", [area.id])
    else:
        archive.execute(
            "UPDATE areas SET shelf = ? WHERE id = ?", [collection, area.id]
        )
