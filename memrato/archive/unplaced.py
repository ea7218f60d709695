"""Sessions that name their folder only by its hash. They wait until a folder with that hash is known."""

from memrato.archive import forgotten, passages
from memrato.archive.access import SESSIONS, area_for
from memrato.archive.database import Archive
from memrato.project import UNKNOWN_FOLDER, Place
from memrato.transcripts.hashed_folders import placeholder_for


def recognised(archive: Archive, place: Place) -> dict[int, str]:
    """The waiting areas whose folder is known by now, each with that folder."""
    query = "SELECT folder, id FROM areas WHERE shelf = ? AND instr(folder, ?) = 1"
    if not (waiting := dict(archive.execute(query, [SESSIONS, UNKNOWN_FOLDER]))):
        return {}
    known = {
        folder
        for pair in archive.execute("SELECT folder, project FROM areas")
        for folder in pair
    }
    known.update(
        map(
            str,
            (
                place.identity,
                place.folder,
                *place.folder.parents,
                *place.config.scope_folders,
            ),
        )
    )
    return {
        waiting[name]: folder
        for folder in known
        if (name := placeholder_for(folder)) in waiting
    }


def settle(archive: Archive, place: Place) -> None:
    for waiting, folder in recognised(archive, place).items():
        area = area_for(archive, SESSIONS, folder)
        if forgotten.load() & {area.folder, area.project}:
            for (item,) in archive.execute(
                "SELECT id FROM items WHERE area = ?", [waiting]
            ).fetchall():
                passages.remove_item(archive, item)
        archive.execute("UPDATE items SET area = ? WHERE area = ?", [area.id, waiting])
        archive.execute("DELETE FROM areas WHERE id = ?", [waiting])
