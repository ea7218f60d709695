"""What is wrong with a store's sync. `status` shows it for as long as that lasts."""

from memrato.errors import MemratoError
from memrato.notes.stores import Store
from memrato.sync import targets
from memrato.system import folders, notices
from memrato.text.strings import counted


def task_name(name: str) -> str:
    return f"Syncing {name}"


def keep_failure(store: Store, message: str) -> None:
    """One that the person has just seen."""
    _keep(task_name(store.name), message)


def keep_conflicts(store: Store, copies: int) -> None:
    """Only their number: `status` shows this in every scope, and a file's name can say much."""
    if copies == targets.record(store).get("copies", 0):
        return
    targets.update_record(store, {"copies": copies})
    if copies:
        waiting = counted(copies, "copy waits", "copies wait")
        _keep(
            _merging(store.name),
            f"{waiting} under conflicts/. `memrato sync {store.name}` says more.",
        )
    else:
        notices.clear_failure(_merging(store.name))


def clear(name: str) -> None:
    """For a store that is no longer synced."""
    for task in (task_name(name), _merging(name)):
        notices.clear_failure(task)


def of_machine() -> list[str]:
    """The failures of all background work that belongs to no project."""
    return list(dict.fromkeys(notices.failures(folders.data())))


def of(store: Store) -> list[str]:
    """Also a remote that has only just stopped answering, of which no notice tells yet."""
    failed, collided = (
        f"{task} failed" for task in (task_name(store.name), _merging(store.name))
    )
    found = [
        message for message in of_machine() if message.startswith((failed, collided))
    ]
    if targets.record(store).get("misses") and not any(
        message.startswith(failed) for message in found
    ):
        found.append(
            f"{failed}: its remote does not answer. `memrato sync {store.name}` says why."
        )
    return found


def _merging(name: str) -> str:
    return f"Merging edits in {name}"


def _keep(task: str, cause: str) -> None:
    """Without the notice at the next start."""
    notices.report_failure(task, MemratoError(cause), tell=False)
