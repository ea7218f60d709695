"""Making a store a git repository, and committing to it."""

import os
import sys
from pathlib import Path

from memrato import config
from memrato.errors import MemratoError
from memrato.notes import stores
from memrato.notes.stores import PERSONAL, Store
from memrato.sync import exchange, exclusions, local_commit
from memrato.sync import remote as remotes
from memrato.sync.clone import Clone, has_repository
from memrato.system import git
from memrato.system.git import remote_urls


def create(folder: Path, remote: str | None) -> None:
    """Make the folder a repository, commit what it holds, and merge the remote's notes in. No push.

    Running it again is harmless. A remote that does not answer is refused before anything changes.
    """
    store = _store_at(folder)._replace(
        git=remote_urls.checked(remote) if remote else ""
    )
    terminal = sys.stdin.isatty()
    if store.git:
        check_wall(store)
        remotes.probe(store.git, terminal)
    clone = prepare(store)
    if store.git and (source := remotes.find(clone, terminal)):
        with clone.syncing(wait=60):
            exchange.pull(source, exchange.Outcome(store.name))
    else:
        commit(folder, "Start the store")


def follow(folder: Path, remote: str) -> None:
    """For a remote that has moved. The next sync compares the two histories."""
    store = _store_at(folder)
    moved = store._replace(git=remote)
    check_wall(moved)
    remotes.probe(remote, sys.stdin.isatty())
    remotes.point(prepare(moved), store.git)


def commit(folder: Path, message: str) -> str | None:
    """Commit all that may travel. Returns the commit's id, or None if there was nothing to commit."""
    store = _store_at(folder)
    if not has_repository(store.folder):
        raise MemratoError(
            f"{folder} is not a git repository. Run `memrato init --global`."
        )
    clone = prepare(store._replace(git=""))
    with clone.writing():
        committed = local_commit.commit(clone, message)
    return committed.head if committed.files else None


def prepare(store: Store) -> Clone:
    """The store's repository, with its remote and ignore rules. What is missing of them is made."""
    clone = Clone(store)
    if not has_repository(store.folder):
        with clone.writing():
            git.output(store.folder, "init", "--quiet", "--initial-branch=main")
    if store.git and not any(
        key.startswith("remote.") and key.endswith(".url") for key in clone.settings
    ):
        with clone.writing():
            clone.configure(
                "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*"
            )
            clone.configure("remote.origin.url", remote_urls.checked(store.git))
    exclusions.write_ignore_rules(clone)
    return clone


def check_wall(store: Store) -> None:
    """Two stores that share a remote would share their notes."""
    for other in stores.every(config.load()):
        if (
            other.scope == store.scope
            or other.folder == store.folder
            or not store.writable
        ):
            continue
        url = other.git or (
            stores.origin(other.folder) if other.name == PERSONAL else ""
        )
        if url and remote_urls.is_same(url, store.git):
            raise MemratoError(
                f"That remote belongs to the store {other.name}. Give {store.name} its own."
            )


def _store_at(folder: Path) -> Store:
    """A folder that the config does not name yet is about to become a scope's, or the personal store."""
    folder, settings = Path(os.path.realpath(folder)), config.load()
    scope = folder.name if folder.parent == settings.home / "scopes" else None
    known = (store for store in stores.every(settings) if store.folder == folder)
    return next(known, Store(scope or PERSONAL, folder, scope=scope))
