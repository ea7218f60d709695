"""Keeping a folder's past sessions hidden once the folder has left its scope.

The archive tells a session's scope by its folder. So these sessions move to a
collection that no search covers, and are listed as forgotten, which keeps their
transcripts from being read in again.
"""

from memrato.archive import database as archives
from memrato.archive import forgotten, items
from memrato.archive.access import Access
from memrato.archive.areas import SESSIONS, Area, move_area
from memrato.archive.database import Archive
from memrato.config import Config
from memrato.project import Place
from memrato.system import files


def hide(place: Place, after: Config) -> int:
    """Hide the sessions that `after` puts outside the scope. Returns how many."""
    if not archives.path().exists():
        return 0
    staying = Access(place._replace(config=after), everywhere=True)
    with archives.opened() as archive, archives.writing(archive):
        leaving = [
            area
            for area in Access(place, everywhere=True).areas(archive)
            if not staying.covers(area)
        ]
        keys = _session_keys(archive, leaving)
        if keys:
            forgotten.add(keys)
        for area in leaving:
            move_area(archive, area, _collection(place))
    return len(keys)


def restore(place: Place) -> None:
    """Bring back the hidden sessions whose folders are in the place's scope again."""
    if not archives.path().exists():
        return
    with archives.opened() as archive:
        returning = Access(place, everywhere=True).areas(archive, _collection(place))
        if not returning:
            return
        with archives.writing(archive):
            keys = set(_session_keys(archive, returning))
            for area in returning:
                move_area(archive, area, SESSIONS)
            lines = files.read_text(forgotten.path()).splitlines(keepends=True)
            files.write(
                forgotten.path(),
                "".join(line for line in lines if line.strip() not in keys),
            )


def _collection(place: Place) -> str:
    return f"sealed {place.scope}"


def _session_keys(archive: Archive, areas: list[Area]) -> list[str]:
    """A subagent needs no line of its own, since it is forgotten with its parent."""
    found = items.in_areas(archive, [area.id for area in areas])
    return list(dict.fromkeys(item.parent or item.key for item in found))
