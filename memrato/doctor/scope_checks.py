"""`doctor`'s checks that nothing can cross from one scope to another."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from memrato.config import Config
from memrato.doctor.diagnosis import Trouble
from memrato.importers import other_tools
from memrato.memory import layers
from memrato.notes import stores
from memrato.notes.stores import Store
from memrato.project import Place, locate, scope_of
from memrato.scopes import bindings, doubts
from memrato.system import git
from memrato.system.folders import abbreviate
from memrato.system.git import remote_urls
from memrato.text.strings import counted


def gaps(place: Place, every: list[Store]) -> list[Trouble]:
    found = [
        *_crossing_layers(place),
        *_faulty_bindings(place.config),
        *_tracked_scope_folders(every),
        *_shared_remotes(every),
        *_undivided_grandma(every),
    ]
    return list(dict.fromkeys(found))


def folders_in_doubt(place: Place) -> Iterator[Trouble]:
    folders = doubts.folders_in_doubt(place)
    if folders:
        yield Trouble(
            f"The scope of {counted(len(folders), 'folder')} is in doubt, "
            "so no group sees their sessions.",
            "`memrato scope list` names them, and `memrato scope assign` settles each.",
        )


def place_in_each_scope(settings: Config) -> Iterator[Place]:
    """Yield a place outside all scopes, and then one inside each."""
    yield Place(settings.home, None, None, None, settings)
    for name in settings["scopes"]:
        yield Place(bindings.own_folder(settings, name), None, None, name, settings)


def _crossing_layers(place: Place) -> Iterator[Trouble]:
    """Find each layer that is a link to a file of another scope."""
    for there in place_in_each_scope(place.config):
        for layer in (*layers.injected(there), layers.require(there, layers.GLOSSARY)):
            target = bindings.real(layer.path)
            owner = _owner(target, place.config)
            if owner not in (None, there.scope):
                yield Trouble(
                    f"{layer.label} leads to {abbreviate(target)}, "
                    f"which belongs to the scope {owner}.",
                    "Replace the link with a file of its own, "
                    "or move the file out of the scope.",
                )


def _owner(path: Path, settings: Config) -> str | None:
    """Return the scope that a file belongs to."""
    if path.is_relative_to(settings.home / "scopes"):
        return path.relative_to(settings.home / "scopes").parts[0]
    owner = scope_of(path, settings)
    # A scope that is bound above the personal store does not own what is in it.
    is_personal = path.is_relative_to(settings.home)
    if is_personal and owner == scope_of(settings.home, settings):
        return None
    return owner


def _faulty_bindings(settings: Config) -> Iterator[Trouble]:
    for name in settings["scopes"]:
        for folder in bindings.bound_folders(settings, name):
            yield from _check_binding(settings, name, folder)


def _check_binding(settings: Config, name: str, folder: Path) -> Iterator[Trouble]:
    shown = abbreviate(folder)
    if not folder.is_dir():
        yield Trouble(
            f"{shown} is bound to {name} but is gone. "
            "If it has moved, it is outside the wall.",
            f"Run `memrato scope add {name} NEW-FOLDER`, "
            f"or `memrato scope remove {name} {shown}`.",
        )
        return
    there = locate(folder, despite_problems=True)
    is_split = there.project and scope_of(there.project.main, settings) != name
    if there.scope != name or is_split:
        yield Trouble(
            f"{shown} is bound to {name}, "
            "but shares its project or binding with another group.",
            f"Bind {abbreviate(there.identity)} as a whole, to one scope.",
        )


def _tracked_scope_folders(every: list[Store]) -> Iterator[Trouble]:
    """Find each scope's folder that would be pushed with the store around it."""
    for store in every:
        foreign = [
            folder
            for folder in store.hidden
            if folder.exists() and not _is_store_of(store.scope, folder, every)
        ]
        if not (foreign and git.find_repository(store.folder)):
            continue
        for folder in foreign:
            if git.run(store.folder, "ls-files", "--", f":(literal){folder}").out:
                yield Trouble(
                    f"The repository of {store.name} tracks {abbreviate(folder)}, "
                    "which is a scope's.",
                    f"Run `git rm -r --cached {folder}` there. "
                    "What was pushed stays in its history.",
                )


def _is_store_of(scope: str | None, folder: Path, every: list[Store]) -> bool:
    return any(store.folder == folder and store.scope == scope for store in every)


def _shared_remotes(every: list[Store]) -> Iterator[Trouble]:
    if all(store.scope is None for store in every):
        return
    remotes = []
    for store in every:
        url = (store.git or stores.origin(store.folder)) if store.writable else None
        if url:
            remotes.append((store, url))
    for (one, url), (other, other_url) in itertools.combinations(remotes, 2):
        if one.scope != other.scope and remote_urls.is_same(url, other_url):
            yield Trouble(
                f"The stores {one.name} and {other.name} are in different scopes, "
                "but have one remote.",
                "Give each a remote of its own.",
            )


def _undivided_grandma(every: list[Store]) -> Iterator[Trouble]:
    """Find each store that is a folder of the tool grandma, with scopes of its own."""
    for store in every:
        folder = store.folder
        if other_tools.is_grandma(folder) and other_tools.grandma_scopes(folder):
            shown = abbreviate(folder)
            yield Trouble(
                f"The store {store.name} is all of grandma's folder, "
                "so its scopes are searched as one.",
                f"Stop using {shown} as a store, "
                f"and run `memrato scope ingest {shown}`.",
            )
