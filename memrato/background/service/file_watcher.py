"""Hearing from the system that a store was written to, and waiting for the writing to pause."""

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


class Watcher(events.FileSystemEventHandler):
    def __init__(self, stores: list[Store]) -> None:
        self._stores = [store for store in stores if store.writable]
        self._written: dict[str, tuple[float, float]] = {}
        """When each store was first and last written to since its last sync began."""
        self._guard = threading.Lock()
        self._observer = Observer()
        self._observer.start()
        for store in self._stores:
            try:
                self._observer.schedule(
                    self, str(store.folder), recursive=True, event_filter=_WRITES
                )
            except OSError as error:
                log.write(
                    f"Cannot watch {store.folder} ({error}), so its writes go out with the next pull."
                )

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        paths = [Path(str(path)) for path in (event.src_path, event.dest_path) if path]
        now = time.monotonic()
        for store in self._stores:
            if any(_travels(store, path) for path in paths):
                with self._guard:
                    self._written[store.name] = (
                        self._written.get(store.name, (now, now))[0],
                        now,
                    )

    def is_waiting(self) -> bool:
        return bool(self._written)

    def take(self, name: str) -> bool:
        """Whether it is time to push this store's writes. Steady writing delays that only so long."""
        with self._guard:
            if name not in self._written:
                return False
            first, last = self._written[name]
            if due := time.monotonic() >= min(
                last + _PAUSE_SECONDS, first + _MOST_SECONDS
            ):
                del self._written[name]
            return due

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()


def _travels(store: Store, path: Path) -> bool:
    if not path.is_relative_to(store.folder):
        return False
    inside = path.relative_to(store.folder)
    return ".git" not in inside.parts and not exclusions.by_place(
        store, inside.as_posix()
    )
