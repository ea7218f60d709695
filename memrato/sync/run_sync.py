"""Syncing stores, for a person, an agent or the background."""

import time
from concurrent.futures import ThreadPoolExecutor

from memrato import config
from memrato.clients.agent_session import in_agent_session
from memrato.errors import MemratoError
from memrato.notes import notes, stores
from memrato.notes.stores import PERSONAL, Store
from memrato.project import PROJECT_FILE, Place
from memrato.sync import exchange, problems, publish_marks, remote, repository, targets
from memrato.sync.clone import A_PROJECT, has_repository
from memrato.sync.exchange import Outcome, Status
from memrato.system import folders, git, log, notices
from memrato.system.locks import Busy

_AT_ONCE = 8
_FAILURES: dict[type[Exception], Status] = {
    Busy: "busy",
    remote.Unreachable: "unreachable",
    remote.LoginNeeded: "login needed",
}


def sync(
    place: Place, name: str | None = None, *, agent: bool = False
) -> list[Outcome]:
    """One store, or all that have a remote. A store's failure is in its outcome, and stops no other."""
    return sync_all(chosen(place, name, agent=agent))


def chosen(place: Place, name: str | None, *, agent: bool = False) -> list[Store]:
    """An agent gets only the stores of its own scope, since an outcome names files."""
    reachable = stores.every(place.config)
    if agent or in_agent_session():
        reachable = [
            store
            for store in reachable
            if store.name == PERSONAL or store.scope == place.scope
        ]
    if name is None:
        return [store for store in reachable if store.name == PERSONAL or store.git]
    if named := [store for store in reachable if store.name == name]:
        return named
    names = ", ".join(store.name for store in reachable)
    raise MemratoError(f"There is no store named {name!r}. Choose from: {names}.")


def sync_all(
    wanted: list[Store], *, wait: float = 120, accept_rewrite: bool = False
) -> list[Outcome]:
    """Side by side, so that a remote that does not answer holds up no other."""
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(
            pool.map(
                lambda store: sync_store(
                    store, wait=wait, accept_rewrite=accept_rewrite
                ),
                wanted,
            )
        )


def sync_store(
    store: Store,
    *,
    wait: float = 120,
    terminal: bool = False,
    accept_rewrite: bool = False,
) -> Outcome:
    """`wait` is for another sync of the store to end. Only with `terminal` may git ask for a password."""
    outcome = Outcome(store.name)
    if reason := targets.why_skipped(store) or _why_a_project(store):
        return Outcome(
            store.name, "skipped", f"{folders.abbreviate(store.folder)} {reason}."
        )
    if not store.git and not (store.name == PERSONAL and has_repository(store.folder)):
        return Outcome(store.name, "no remote")
    try:
        _sync(store, outcome, wait, terminal, accept_rewrite)
    except (MemratoError, OSError) as error:
        outcome.status = _FAILURES.get(type(error), "failed")
        outcome.message = (
            str(error) if isinstance(error, MemratoError) else log.failure(error)
        )
    if outcome.status == "synced":
        targets.update_record(store, {"synced": time.time(), "misses": 0})
        notices.clear_failure(problems.task_name(store.name))
    return outcome


def _why_a_project(store: Store) -> str:
    """A monorepo has its projects further down, where only git finds them quickly."""
    if not (store.is_added and store.git and has_repository(store.folder)):
        return ""
    found = git.run(
        store.folder,
        "ls-files",
        "--cached",
        "--others",
        "--",
        f"*/{PROJECT_FILE.as_posix()}",
    )
    return A_PROJECT if found.out else ""


def _sync(
    store: Store, outcome: Outcome, wait: float, terminal: bool, accept_rewrite: bool
) -> None:
    if store.git:
        repository.check_wall(store)
    if store.name == PERSONAL:
        publish_marks.mark_projects(config.load())
    clone = repository.prepare(store)
    with clone.syncing(wait):
        targets.update_record(store, {"tried": time.time()})
        source = remote.find(clone, terminal)
        try:
            if not source:
                outcome.status = "no remote"
                exchange.commit_only(clone, outcome)
            elif store.writable:
                exchange.exchange(source, outcome, accept_rewrite)
            else:
                exchange.refresh(source, outcome)
        finally:
            outcome.conflicts = notes.conflict_copies(store)
            problems.keep_conflicts(store, len(outcome.conflicts))
