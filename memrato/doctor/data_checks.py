"""Checks of the person's real data, for `doctor`: does the wall hold, and is a secret lying about?"""

import itertools
from collections.abc import Iterator
from pathlib import Path

from memrato.clients.agent_session import in_agent_session
from memrato.config import Config
from memrato.errors import MemratoError
from memrato.importers import other_tools
from memrato.memory import layers
from memrato.notes import notes, stores
from memrato.notes.stores import Store
from memrato.project import Place, locate, scope_of
from memrato.scopes import bindings, doubts
from memrato.system import files, git
from memrato.system.folders import abbreviate
from memrato.text.secrets import find_secrets
from memrato.text.strings import counted

Finding = tuple[str, str]
_MOST_SECRETS = 20


def findings(place: Place) -> list[Finding]:
    """Each problem with its remedy. An agent is told only that there is one, where it would name a scope."""
    settings = place.config
    if not (settings.home.is_dir() or settings["scopes"] or settings["stores"]):
        return []
    every = stores.every(settings)
    breaches = [
        *_crossing_layers(place),
        *_bindings(settings),
        *_tracked(every),
        *_shared_remotes(every),
    ]
    breaches += _unwalled_grandma(every)
    if in_agent_session():
        unnamed = (
            "The wall between scopes has a gap.",
            "Run `memrato doctor` in a terminal of your own.",
        )
        return [unnamed] * bool(breaches) + _in_stores(place, stores.visible(place))
    return list(dict.fromkeys(breaches)) + _doubts(place) + _in_stores(place, every)


def _doubts(place: Place) -> list[Finding]:
    if not (folders := doubts.folders_in_doubt(place)):
        return []
    problem = f"The scope of {counted(len(folders), 'folder')} is in doubt, so no group sees their sessions."
    return [
        (
            problem,
            "`memrato scope list` names them, and `memrato scope assign` settles each.",
        )
    ]


def _in_stores(place: Place, seen: list[Store]) -> list[Finding]:
    copies = [
        store.folder / name for store in seen for name in notes.conflict_copies(store)
    ]
    remedy = "Copy what you need back into the note, then delete the copy."
    collided = [
        (f"{abbreviate(copy)} was set aside when two edits collided.", remedy)
        for copy in copies
    ]
    return collided + _secrets(place, seen)


def _places(place: Place) -> Iterator[Place]:
    yield Place(place.home, None, None, None, place.config)
    for name in place.config["scopes"]:
        yield Place(
            bindings.own_folder(place.config, name), None, None, name, place.config
        )


def _owner(path: Path, settings: Config) -> str | None:
    """A scope that is bound above the personal store does not own what is in it."""
    if path.is_relative_to(settings.home / "scopes"):
        return path.relative_to(settings.home / "scopes").parts[0]
    owner = scope_of(path, settings)
    return (
        None
        if path.is_relative_to(settings.home)
        and owner == scope_of(settings.home, settings)
        else owner
    )


def _crossing_layers(place: Place) -> Iterator[Finding]:
    """Follows what each scope's sessions would really be given to the file that it comes from."""
    for there in _places(place):
        for layer in (*layers.injected(there), layers.require(there, layers.GLOSSARY)):
            target = bindings.real(layer.path)
            if (owner := _owner(target, place.config)) not in (None, there.scope):
                yield (
                    f"{layer.label} leads to {abbreviate(target)}, which belongs to the scope {owner}.",
                    "Replace the link with a file of its own, or move the file out of the scope.",
                )


def _bindings(settings: Config) -> Iterator[Finding]:
    for name in settings["scopes"]:
        for folder in bindings.bound_folders(settings, name):
            shown = abbreviate(folder)
            if not folder.is_dir():
                yield (
                    f"{shown} is bound to {name} but is gone. If it has moved, it is outside the wall.",
                    f"Run `memrato scope add {name} NEW-FOLDER`, or `memrato scope remove {name} {shown}`.",
                )
                continue
            there = locate(folder, despite_problems=True)
            if there.scope != name or (
                there.project and scope_of(there.project.main, settings) != name
            ):
                yield (
                    f"{shown} is bound to {name}, but shares its project or binding with another group.",
                    f"Bind {abbreviate(there.identity)} as a whole, to one scope.",
                )


def _tracked(every: list[Store]) -> Iterator[Finding]:
    """A scope's file that the repository around a store tracks goes wherever that is pushed."""
    for store in every:
        foreign = [folder for folder in store.hidden if folder.exists()]
        if not (foreign and git.find_repository(store.folder)):
            continue
        for folder in foreign:
            if (
                _has_another_scope(folder, store, every)
                and git.run(store.folder, "ls-files", "--", f":(literal){folder}").out
            ):
                yield (
                    f"The repository of {store.name} tracks {abbreviate(folder)}, which is a scope's.",
                    f"Run `git rm -r --cached {folder}` there. What was pushed stays in its history.",
                )


def _has_another_scope(folder: Path, outer: Store, every: list[Store]) -> bool:
    """Not merely a store within a store."""
    return not any(
        store.folder == folder and store.scope == outer.scope for store in every
    )


def _shared_remotes(every: list[Store]) -> Iterator[Finding]:
    if all(store.scope is None for store in every):
        return
    from memrato.system.git.remote_urls import is_same

    remotes = [
        (store, url)
        for store in every
        if store.writable and (url := store.git or stores.origin(store.folder))
    ]
    for (one, url), (other, other_url) in itertools.combinations(remotes, 2):
        if one.scope != other.scope and is_same(url, other_url):
            yield (
                f"The stores {one.name} and {other.name} are in different scopes, but have one remote.",
                "Give each a remote of its own.",
            )


def _unwalled_grandma(every: list[Store]) -> Iterator[Finding]:
    for store in every:
        if other_tools.is_grandma(store.folder) and other_tools.grandma_scopes(
            store.folder
        ):
            shown = abbreviate(store.folder)
            yield (
                f"The store {store.name} is all of grandma's folder, so its scopes are searched as one.",
                f"Stop using {shown} as a store, and run `memrato scope ingest {shown}`.",
            )


def _secrets(place: Place, scanned: list[Store]) -> list[Finding]:
    """A read-only store is someone else's text, apart from what is injected of it."""
    paths = [path for store in scanned if store.writable for path in notes.paths(store)]
    for there in [place] if in_agent_session() else [place, *_places(place)]:
        paths += [
            layer.path for layer in layers.injected(there) if layer.traits.personal
        ]
    lines = [
        f"{abbreviate(path)}:{line}"
        for path in dict.fromkeys(paths)
        for line in _secret_lines(path)
    ]
    remedy = "Remove it, and replace the credential if the file was ever pushed."
    found = [
        (f"{line} holds what looks like a secret.", remedy)
        for line in lines[:_MOST_SECRETS]
    ]
    if more := len(lines) - len(found):
        found.append(
            (
                f"Secrets were found on {counted(more, 'more line')}.",
                "Mend these, and check again.",
            )
        )
    return found


def _secret_lines(path: Path) -> list[int]:
    try:
        text = files.read_text(path)
    except MemratoError:
        return []  # Search and `status` name a file that cannot be read.
    return sorted(
        {text.count("\n", 0, secret.start) + 1 for secret in find_secrets(text)}
    )
