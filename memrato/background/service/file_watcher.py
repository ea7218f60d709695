"""Noticing that a store was written to, and waiting for the writing to pause."""

import threading
import time
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from memrato.notes.stores import Store
from memrato.sync import exclusions
from memrato.system import log

_PAUSE_SECONDS = 0.7
_MOST_SECONDS = 2.5
_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]


class StoreWatcher(events.FileSystemEventHandler):
    def __init__(self, stores: list[Store]) -> None:
        self._stores = [store for store in stores if store.writable]
        # When each store was first and last written to since its last sync began.
        self._written: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()
        self._observer = Observer()
        self._observer.start()
        for store in self._stores:
            self._watch(store)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        """watchdog calls this, from its own thread."""
        paths = [Path(str(path)) for path in (event.src_path, event.dest_path) if path]
        now = time.monotonic()
        for store in self._stores:
            if any(_is_synced(store, path) for path in paths):
                with self._lock:
                    first, _ = self._written.get(store.name, (now, now))
                    self._written[store.name] = (first, now)

    def has_writes(self) -> bool:
        return bool(self._written)

    def take_writes(self, name: str) -> bool:
        """Return whether it is time to push a store's writes, and if so forget them."""
        with self._lock:
            if name not in self._written:
                return False
            first, last = self._written[name]
            # Writing that never pauses delays the push only so long.
            if time.monotonic() < min(last + _PAUSE_SECONDS, first + _MOST_SECONDS):
                return False
            del self._written[name]
            return True

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()

    def _watch(self, store: Store) -> None:
        folder = str(store.folder)
        try:
            self._observer.schedule(self, folder, recursive=True, event_filter=_WRITES)
        except OSError as error:
            log.write(
                f"Cannot watch {folder} ({error}), "
                "so its writes go out with the next pull."
            )


def _is_synced(store: Store, path: Path) -> bool:
    if not path.is_relative_to(store.folder):
        return False
    inside = path.relative_to(store.folder)
    if ".git" in inside.parts:
        return False
    return not exclusions.by_place(store, inside.as_posix())
