"""The resident process. It only watches and keeps time; child processes do the work."""

import contextlib
import time
from collections.abc import Callable, Sequence

from memrato import config
from memrato.background.service import presence
from memrato.background.service.child import Child
from memrato.background.service.file_watcher import StoreWatcher
from memrato.notes.stores import Store
from memrato.sync import problems, targets
from memrato.system import due, files, inputs

TaskFunction = Callable[[], object]
"""A module-level function, which a child calls every five minutes."""

_TASK_SECONDS = 300
_IDLE_SECONDS = 1
_BUSY_SECONDS = 0.1
_GRACE_SECONDS = 5
_PULL = "The regular sync"
_UNATTENDED = "memrato.sync.unattended"


class _Children:
    """The running children, at most one for each title."""

    def __init__(self) -> None:
        self._running: dict[str, Child] = {}
        self._started: dict[str, float] = {}

    def forget_ended(self) -> bool:
        """Return whether any had ended."""
        ended = [title for title, child in self._running.items() if child.has_ended()]
        for title in ended:
            del self._running[title]
        return bool(ended)

    def is_running(self, title: str) -> bool:
        return title in self._running

    def start(self, title: str, function: str, *arguments: str) -> None:
        self._running[title] = Child(title, function, *arguments)
        # By the wall clock, which goes on while a laptop sleeps.
        self._started[title] = time.time()

    def start_if_due(self, title: str, function: str, seconds: float) -> None:
        is_due = due.has_passed(seconds, self._started.get(title, 0))
        if is_due and not self.is_running(title):
            self.start(title, function)

    def make_due(self, title: str) -> None:
        self._started.pop(title, None)

    def close(self) -> None:
        deadline = time.monotonic() + _GRACE_SECONDS
        for child in self._running.values():
            child.wait(deadline - time.monotonic())


def run(
    tasks: Sequence[TaskFunction],
    on_settings: Callable[[list[Store], int], None],
    on_problem: Callable[[str], None],
) -> None:
    """Serve until interrupted.

    `on_settings` gets the synced stores and the seconds between pulls, at the start and
    after each change. `on_problem` gets each failure once, for as long as it lasts.
    """
    with presence.as_the_service(), contextlib.closing(_Children()) as children:
        while True:
            _serve_until_settings_change(children, tasks, on_settings, on_problem)


def _serve_until_settings_change(
    children: _Children,
    tasks: Sequence[TaskFunction],
    on_settings: Callable[[list[Store], int], None],
    on_problem: Callable[[str], None],
) -> None:
    # A child validates them and caches the verdict, so jsonschema is not loaded here.
    Child("Reading the settings", "memrato.config:load").wait(30)
    with inputs.Recording() as observations:
        settings = config.load()
        stores = targets.with_remote(settings)
        present = [store for store in stores if files.exists(store.folder)]
    pull_seconds = settings["sync.pull_seconds"]
    with contextlib.closing(StoreWatcher(present)) as watcher:
        on_settings(stores, pull_seconds)
        children.make_due(_PULL)
        told: set[str] = set()
        while inputs.unchanged(observations):
            if children.forget_ended():
                current = _problems(stores)
                for message in sorted(current - told):
                    on_problem(message)
                told = current
            _push_writes(children, watcher, stores)
            if stores:
                children.start_if_due(_PULL, f"{_UNATTENDED}:sync_every", pull_seconds)
            for task in tasks:
                function = f"{task.__module__}:{task.__name__}"
                children.start_if_due(_title(task), function, _TASK_SECONDS)
            time.sleep(_BUSY_SECONDS if watcher.has_writes() else _IDLE_SECONDS)


def _push_writes(
    children: _Children, watcher: StoreWatcher, stores: list[Store]
) -> None:
    for store in stores:
        title = f"Pushing {store.name}"
        if not children.is_running(title) and watcher.take_writes(store.name):
            children.start(title, f"{_UNATTENDED}:sync_named", store.name)


def _problems(stores: list[Store]) -> set[str]:
    return set(problems.of_machine()).union(*map(problems.of, stores))


def _title(task: TaskFunction) -> str:
    """A failure of `tidy_up` is reported as "Tidy up failed"."""
    return task.__name__.replace("_", " ").strip().capitalize()
