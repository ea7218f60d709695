"""What a run works on: the personal store without its scopes, or one scope's folder."""

from pathlib import Path
from typing import NamedTuple

from memrato.config import Config
from memrato.memory import instruction_files, layers
from memrato.notes import stores
from memrato.notes.stores import PERSONAL, Store
from memrato.project import Place


class UpkeepContext(NamedTuple):
    store: Store
    settings: Config
    state: Path
    """Holds the ledger and journals, outside the store so that undo leaves no trace."""
    injected: frozenset[str]
    """The notes that sessions are given."""
    imported: frozenset[str]
    """The notes that a CLAUDE.md takes in, which upkeep leaves alone."""


def of(place: Place) -> UpkeepContext:
    imported = instruction_files.paths(place)
    place.require_known_scope()
    place = place.outside
    store = stores.find(place, place.scope or PERSONAL)
    injected = {layer.path.resolve() for layer in layers.injected(place)}
    return UpkeepContext(
        store,
        place.config,
        place.queue_state / "upkeep",
        _names(store, injected),
        _names(store, imported),
    )


def every(settings: Config) -> list[UpkeepContext]:
    return [
        of(Place(settings.home, None, None, scope, settings))
        for scope in (None, *settings["scopes"])
    ]


def _names(store: Store, paths: set[Path]) -> frozenset[str]:
    inside = (path for path in paths if path.is_relative_to(store.folder))
    return frozenset(path.relative_to(store.folder).as_posix() for path in inside)
