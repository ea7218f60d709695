"""Shelves: the sets of files that the archive only mirrors. Layers, stores, handoffs and the like."""

import os
import zlib
from pathlib import Path
from typing import NamedTuple

from memrato.archive.access import Access, all_areas
from memrato.archive.database import Archive
from memrato.memory import glossary, layers
from memrato.notes import notes, stores
from memrato.notes.stores import Store
from memrato.project import IN_DOUBT, MEMORY, Place, Project, scope_of
from memrato.search import sources
from memrato.search.sources import Stamp
from memrato.system import inputs

BY_PROJECT = ("handoffs", "bon")
"""These shelves hold every project's items, and the wall applies to each item's folder."""

_LAYER_FILES = ("global.md", "scope.md", glossary.FILE)


class Collection(NamedTuple):
    key: str
    kind: str
    source: str
    """The name of the layer, the store or the format."""
    files: dict[str, Stamp]
    layer: layers.Layer | None = None
    store: Store | None = None


def covered(archive: Archive, access: Access) -> list[Collection]:
    place = access.place
    return [
        *map(_of_layer, _layers(archive, access)),
        *(_of_store(store, place) for store in stores.visible(place)),
        *_of_folders(place, "knowledge"),
        *_of_folders(place, "local_md"),
        Collection("handoffs", "document", "handoff", sources.stamps(_handoffs(place))),
        Collection("bon", "document", "bon", sources.stamps(_bon_files(place))),
    ]


def _layers(archive: Archive, access: Access) -> list[layers.Layer]:
    place = access.place
    found = layers.find_all(place, layers.ALL)
    # The wall is applied below, to the few that have a memory.
    others = (
        {area.project for area in all_areas(archive)} if access.everywhere else set()
    )
    for root in sorted(others - {str(place.identity)}):
        if (
            os.path.isfile(f"{root}/{MEMORY}/project.md")
            and Path(root, MEMORY).resolve() != place.home
        ):
            there = Place(
                Path(root),
                None,
                Project(Path(root), Path(root)),
                place.scope,
                place.config,
            )
            if scope_of(there.folder, place.config) == place.scope != IN_DOUBT:
                found += layers.find_all(there, layers.ABOUT_PROJECT)
    return found


def _of_layer(layer: layers.Layer) -> Collection:
    stamps = sources.stamps([str(layer.path)])
    if not stamps and layer.exists():
        # It is stashed, or outside a sparse checkout, so only its text shows a change.
        data = layer.text().encode()
        stamps = {str(layer.path): (len(data), zlib.crc32(data))}
    return Collection(f"layer {layer.path}", "entry", layer.name, stamps, layer=layer)


def _of_store(store: Store, place: Place) -> Collection:
    files = sources.stamps(entry.path for entry in notes.walk(store))
    if store.name not in place.config["stores"]:
        for name in _LAYER_FILES:
            files.pop(os.path.join(store.folder, name), None)
    return Collection(
        f"store {store.name} {store.folder}", "note", store.name, files, store=store
    )


def _of_folders(place: Place, source: str) -> list[Collection]:
    shelves = []
    for pattern in sources.patterns(place.config, source):
        fixed = sources.fixed_part(pattern)
        folder = Path(
            os.path.realpath(os.path.dirname(fixed) if os.path.isfile(fixed) else fixed)
        )
        if scope_of(folder, place.config) == place.scope:
            owned = [
                (each.folder, "")
                for each in stores.every(place.config)
                if each.scope != place.scope
            ]
            hidden = stores.foreign_folders(
                folder, place.scope, owned + stores.walled_folders(place.config)
            )
            store = Store(source, folder, writable=False, hidden=hidden)
            files = sources.stamps(_markdown(store, pattern))
            shelves.append(
                Collection(
                    f"{source} {pattern}", "document", source, files, store=store
                )
            )
    return shelves


def _markdown(store: Store, pattern: str) -> list[str]:
    matched = set(map(os.path.realpath, sources.matches(pattern)))
    below = tuple(os.path.join(path, "") for path in matched if os.path.isdir(path))
    return [
        entry.path
        for entry in notes.walk(store)
        if entry.path in matched or entry.path.startswith(below)
    ]


def _handoffs(place: Place) -> list[str]:
    found = []
    for path in sources.places(place.config, "handoffs"):
        if os.path.isfile(path):
            found.append(path)
        elif not _is_linked_into_repository(path):
            found += [entry.path for entry in notes.walk(Store("handoffs", Path(path)))]
    return found


def _bon_files(place: Place) -> list[str]:
    """Each tracker's items, or the file that says that a database holds them instead."""
    patterns = [
        pattern.removesuffix("/items.jsonl")
        for pattern in sources.patterns(place.config, "bon")
    ]
    found = [
        _bon_file(path) for pattern in patterns for path in sources.matches(pattern)
    ]
    return [path for path in found if not _is_linked_into_repository(path)]


def _bon_file(path: str) -> str:
    backend = Path(path, "backend")
    if backend.is_file() and b"dolt" in inputs.content(str(backend)):
        return str(backend)
    return path if os.path.isfile(path) else os.path.join(path, "items.jsonl")


def _is_linked_into_repository(path: str) -> bool:
    """A cloned repository must not bring outside files into the index."""
    folder = os.path.dirname(path)
    return os.path.basename(folder) == ".bon" and (
        os.path.islink(path) or os.path.islink(folder)
    )
