"""Making a store a git repository, and committing to it."""

import os
import sys
from pathlib import Path

from memrato import config
from memrato.errors import MemratoError
from memrato.notes import stores
from memrato.notes.stores import PERSONAL, Store
from memrato.sync import exchange, exclusions, local_commit
from memrato.sync import remote as store_remote
from memrato.sync.clone import Clone, has_repository
from memrato.system import git
from memrato.system.git import remote_urls


def create(folder: Path, remote: str | None) -> None:
    """Make the folder a repository, commit its files, and merge the remote's notes in.

    Nothing is pushed, and running it again is harmless. A remote that does not answer
    is refused before anything changes.
    """
    url = remote_urls.checked(remote) if remote else ""
    store = _store_at(folder)._replace(git=url)
    terminal = sys.stdin.isatty()
    if url:
        check_remote_is_unshared(store)
        store_remote.check_reachable(url, terminal)
    clone = prepare(store)
    source = store_remote.find(clone, terminal) if url else None
    if source:
        with clone.syncing(wait=60):
            exchange.pull(source, exchange.SyncOutcome(store.name))
    else:
        commit(folder, "Start the store")


def follow(folder: Path, remote: str) -> None:
    """Give the store the new URL of a remote that has moved."""
    store = _store_at(folder)
    moved = store._replace(git=remote)
    check_remote_is_unshared(moved)
    store_remote.check_reachable(remote, sys.stdin.isatty())
    store_remote.set_url(prepare(moved), earlier=store.git)


def commit(folder: Path, message: str) -> str | None:
    """Commit all that may be synced. Returns the commit's id, if one was needed."""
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
    """Return the store's repository. It gets made, with its remote and ignore rules."""
    clone = Clone(store)
    if not has_repository(store.folder):
        with clone.writing():
            git.output(store.folder, "init", "--quiet", "--initial-branch=main")
    if store.git and not store_remote.urls(clone):
        with clone.writing():
            every_branch = "+refs/heads/*:refs/remotes/origin/*"
            clone.configure("remote.origin.fetch", every_branch)
            clone.configure("remote.origin.url", remote_urls.checked(store.git))
    exclusions.write_ignore_rules(clone)
    return clone


def check_remote_is_unshared(store: Store) -> None:
    """Refuse the remote of a store in another scope, with which notes would mix."""
    if not store.writable:
        return
    for other in stores.every(config.load()):
        if other.scope == store.scope or other.folder == store.folder:
            continue
        url = other.git
        if not url and other.name == PERSONAL:
            url = stores.origin(other.folder)
        if url and remote_urls.is_same(url, store.git):
            raise MemratoError(
                f"That remote belongs to the store {other.name}. "
                f"Give {store.name} its own."
            )


def _store_at(folder: Path) -> Store:
    folder, settings = Path(os.path.realpath(folder)), config.load()
    for store in stores.every(settings):
        if store.folder == folder:
            return store
    # It is not in the config yet, so it is about to be a scope's or the personal store.
    scope = folder.name if folder.parent == settings.home / "scopes" else None
    return Store(scope or PERSONAL, folder, scope=scope)
