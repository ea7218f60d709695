"""The resident process. It only watches and keeps time; children do the work."""

import contextlib
import time
from collections.abc import Callable, Sequence

from memrato import config
from memrato.background.service import presence
from memrato.background.service.child import Child
from memrato.background.service.file_watcher import Watcher
from memrato.notes.stores import Store
from memrato.sync import problems, targets
from memrato.system import clock, files, inputs

Task = Callable[[], object]
"""A module-level function. A child calls it every five minutes, and it decides itself whether it is due."""
Listener = Callable[[list[Store], int], None]
Complaint = Callable[[str], None]

_TASK_SECONDS = 300
_IDLE_SECONDS = 1
_BUSY_SECONDS = 0.1
_GRACE_SECONDS = 5
_PULL = "The regular sync"
_UNATTENDED = "memrato.sync.unattended"


class _Children:
    """At most one for each task."""

    def __init__(self) -> None:
        self._running: dict[str, Child] = {}
        self._started: dict[str, float] = {}

    def reap(self) -> bool:
        """Whether one has ended."""
        before = len(self._running)
        self._running = {
            task: child for task, child in self._running.items() if child.is_running()
        }
        return len(self._running) < before

    def is_due(self, task: str, seconds: float = 0) -> bool:
        # By the wall clock, which goes on while a laptop sleeps.
        return task not in self._running and clock.has_passed(
            seconds, self._started.get(task, 0)
        )

    def start(self, task: str, function: str, *arguments: str) -> None:
        self._running[task], self._started[task] = (
            Child(task, function, *arguments),
            time.time(),
        )

    def hasten(self, task: str) -> None:
        self._started.pop(task, None)

    def close(self) -> None:
        deadline = time.monotonic() + _GRACE_SECONDS
        for child in self._running.values():
            child.wait(deadline - time.monotonic())


def run(tasks: Sequence[Task], listener: Listener, complain: Complaint) -> None:
    """Until interrupted. The listener hears which stores are synced and how often, and of each change.

    `complain` hears each failure once, for as long as it lasts.
    """
    with presence.as_the_service(), contextlib.closing(_Children()) as children:
        while True:
            _serve(children, tasks, listener, complain)


def _serve(
    children: _Children, tasks: Sequence[Task], listener: Listener, complain: Complaint
) -> None:
    """Until the settings change."""
    named = {_title(task): f"{task.__module__}:{task.__name__}" for task in tasks}
    # A child validates them, and leaves the verdict in the cache, so that jsonschema is never loaded here.
    Child("Reading the settings", "memrato.config:load").wait(30)
    with inputs.Recording() as observations:
        settings = config.load()
        stores = targets.with_remote(settings)
        present = [store for store in stores if files.exists(store.folder)]
    with contextlib.closing(Watcher(present)) as watcher:
        listener(stores, settings["sync.pull_seconds"])
        children.hasten(_PULL)
        told: set[str] = set()
        while inputs.unchanged(observations):
            if children.reap():
                told = _tell_news(stores, told, complain)
            for store in stores:
                if children.is_due(task := f"Pushing {store.name}") and watcher.take(
                    store.name
                ):
                    children.start(task, f"{_UNATTENDED}:sync_named", store.name)
            if stores and children.is_due(_PULL, settings["sync.pull_seconds"]):
                children.start(_PULL, f"{_UNATTENDED}:sync_every")
            for task, function in named.items():
                if children.is_due(task, _TASK_SECONDS):
                    children.start(task, function)
            time.sleep(_BUSY_SECONDS if watcher.is_waiting() else _IDLE_SECONDS)


def _tell_news(stores: list[Store], told: set[str], complain: Complaint) -> set[str]:
    standing = set(problems.of_machine()).union(*map(problems.of, stores))
    for message in sorted(standing - told):
        complain(message)
    return standing


def _title(task: Task) -> str:
    """A failure of `scheduled_upkeep` is reported as "Scheduled upkeep failed"."""
    return task.__name__.replace("_", " ").strip().capitalize()
