"""Sessions that name their folder only by its hash, until that folder is known."""

from memrato.archive import forgotten, items
from memrato.archive.areas import (
    SESSIONS,
    Area,
    all_areas,
    area_for,
    areas_of,
    merge_area,
)
from memrato.archive.database import Archive
from memrato.project import UNKNOWN_FOLDER, Place
from memrato.transcripts.hashed_folders import placeholder_for


def recognised(archive: Archive, place: Place) -> dict[Area, str]:
    """Return the waiting areas whose folder is known by now, each with that folder."""
    waiting = {
        area.folder: area
        for area in areas_of(archive, SESSIONS)
        if area.folder.startswith(UNKNOWN_FOLDER)
    }
    if not waiting:
        return {}
    found = {}
    for folder in _known_folders(archive, place):
        area = waiting.get(placeholder_for(folder))
        if area:
            found[area] = folder
    return found


def settle(archive: Archive, place: Place) -> None:
    """Move the sessions whose folder is known by now to that folder's area."""
    for waiting, folder in recognised(archive, place).items():
        area = area_for(archive, SESSIONS, folder)
        if forgotten.load() & {area.folder, area.project}:
            for item in items.in_areas(archive, [waiting.id]):
                items.remove(archive, item.id)
        merge_area(archive, waiting, into=area)


def _known_folders(archive: Archive, place: Place) -> set[str]:
    around = [place.identity, place.folder, *place.folder.parents]
    known = {str(folder) for folder in (*around, *place.config.scope_folders)}
    for area in all_areas(archive):
        known.update((area.folder, area.project))
    return known
