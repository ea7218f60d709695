"""Which stores are synced, and when each was last tried. Hooks ask this, so it starts no git."""

import contextlib
from pathlib import Path
from typing import Any

from memrato import project
from memrato.config import Config
from memrato.errors import MemratoError
from memrato.notes import stores
from memrato.notes.stores import PERSONAL, Store
from memrato.sync.clone import STATE, why_not
from memrato.system import clock, files, git, jsonfiles


def here() -> project.Place:
    """The current place, also when the personal store's config waits for a repair that sync may bring."""
    place = project.locate(despite_problems=True)
    if problems := place.config.problems_outside_home:
        raise MemratoError(problems[0])
    return place


def with_remote(settings: Config) -> list[Store]:
    return [
        store
        for store in stores.every(settings)
        if has_remote(store) and not why_skipped(store)
    ]


def has_remote(store: Store) -> bool:
    if store.name == PERSONAL:
        return '[remote "' in files.read_text(store.folder / ".git/config")
    return bool(store.git)


def why_skipped(store: Store) -> str:
    if store.git and store.name != store.scope:
        if not store.folder.is_dir():
            return "is missing"
        if (
            around := git.find_repository(store.folder)
        ) and around.root != store.folder:
            return "is inside another repository, which memrato leaves alone"
    return why_not(store.folder)


def was_asked_for(store: Store) -> bool:
    """A `~/.memory` that happens to be a clone is not pushed until the person wants it."""
    return bool(store.git) or _record_file(store).exists() or project.has_opted_in(None)


def is_due(store: Store, seconds: float) -> bool:
    return clock.has_passed(seconds, record(store).get("tried", 0))


def record(store: Store) -> dict[str, Any]:
    """`tried` and `synced` are times, and `misses` counts tries without an answer.

    `told` lists old news, and `held` what stayed on this machine.
    """
    try:
        stored = jsonfiles.read(_record_file(store))
    except MemratoError:
        return {}
    number = float | int | None
    sound = jsonfiles.has_shape(
        stored, tried=number, synced=number, misses=number, told=list | None
    )
    return stored if sound else {}


def update_record(store: Store, **values: Any) -> None:
    if _record_file(store).parent.exists():
        with contextlib.suppress(
            MemratoError
        ):  # A full disk has already failed the sync itself.
            jsonfiles.write(_record_file(store), {**record(store), "v": 1, **values})


def _record_file(store: Store) -> Path:
    return store.folder / ".git" / STATE / "record.json"
