"""Keep the index of a shelf's file the same as the file."""

import os
from collections.abc import Iterator
from pathlib import Path

from memrato.archive import forgotten, passages
from memrato.archive.access import area_for
from memrato.archive.database import Archive
from memrato.archive.passages import HEADING, Passage
from memrato.errors import MemratoError
from memrato.project import UNKNOWN_FOLDER
from memrato.search import documents
from memrato.search.collections import Collection
from memrato.search.documents import Searchable
from memrato.system import non_utf8_paths
from memrato.text.strings import one_line
from memrato.transcripts.session import derived_id


def mirror(archive: Archive, collection: Collection, path: str) -> Iterator[str]:
    """Index the file afresh, and yield the kind of each document in it.

    If part of it could not be read, the error comes after the rest is indexed.
    """
    query = "SELECT items.id FROM items JOIN areas ON areas.id = area WHERE path = ? AND shelf = ?"
    for (item,) in archive.execute(query, [path, collection.key]).fetchall():
        passages.remove_item(archive, item)
    if path not in collection.files:
        return
    # This much of the path becomes the id, which people type and agents are given.
    name = (
        os.path.relpath(path, collection.store.folder)
        if collection.store
        else os.path.basename(path)
    )
    if non_utf8_paths.as_written(name) != name:
        raise MemratoError(
            f"The name of {non_utf8_paths.as_written(path)} is not UTF-8. Rename the file."
        )
    found, problem = _read(collection, Path(path))
    if found:
        folder = found[0].project
        area = area_for(
            archive,
            collection.key,
            folder if folder in ("", UNKNOWN_FOLDER) else os.path.realpath(folder),
        )
        if area.folder and forgotten.load() & {area.folder, area.project}:
            return
        for document in found:
            _add(archive, collection, area.id, path, document)
            yield collection.kind
    if problem:
        raise MemratoError(problem)


def _read(collection: Collection, path: Path) -> tuple[list[Searchable], str | None]:
    """The file's documents, and a sentence on what was skipped, if anything was."""
    if collection.layer:
        return documents.entries(collection.layer), None
    if collection.store:
        return [documents.note(collection.store, path)], None
    if collection.key == "handoffs":
        return [documents.handoff(path)], None
    from memrato.search import bon

    return bon.read(path)


def _free_key(archive: Archive, key: str, path: str) -> str:
    """Files in two folders may share a name. The later one's id gets an ending of its own."""
    holders = archive.execute(
        "SELECT path FROM items WHERE key = ? AND path != ?", [key, path]
    ).fetchall()
    return (
        f"{key}-{derived_id(path)[:6]}"
        if any(os.path.exists(other) for (other,) in holders)
        else key
    )


def _add(
    archive: Archive, collection: Collection, area: int, path: str, document: Searchable
) -> None:
    key = (
        _free_key(archive, document.key, path)
        if collection.kind == "document"
        else document.key
    )
    described = (
        one_line(document.title),
        document.time,
        document.time,
        len(document.passages),
    )
    item = archive.execute(
        "INSERT INTO items VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (key, collection.kind, collection.source, area, path, *described),
    ).lastrowid
    assert item
    archive.executemany(
        "INSERT INTO mentions VALUES (?, ?)",
        [(item, target) for target in document.mentions],
    )
    passages.add(
        archive, item, [Passage(HEADING, "", 1, document.heading), *document.passages]
    )
