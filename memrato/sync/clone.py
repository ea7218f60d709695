"""A store's own git repository, and running git in it and nowhere else."""

import contextlib
import functools
import re
import shutil
import time
from collections.abc import Collection, Iterator
from pathlib import Path

from memrato.errors import MemratoError
from memrato.notes.stores import Store
from memrato.sync import targets
from memrato.system import files, folders
from memrato.system.git import diffs, filters, work_tree
from memrato.system.git.index import Index, scratch_index
from memrato.system.git.runner import Git, zsplit
from memrato.system.locks import Lock

_GIT_SECONDS = 120
_LOCAL_LOCKS = (
    "index.lock",
    "HEAD.lock",
    "ORIG_HEAD.lock",
    "config.lock",
    "refs/heads/**/*.lock",
)
_REMOTE_LOCKS = ("packed-refs.lock", "refs/remotes/**/*.lock")
_ORPHAN_SECONDS = 2


class Clone:
    def __init__(self, store: Store) -> None:
        reason = targets.why_no_git(store.folder)
        if reason:
            raise MemratoError(f"{folders.abbreviate(store.folder)} {reason}.")
        self.store = store
        self.folder = store.folder
        self.git_folder = store.folder / ".git"
        self.state = self.git_folder / targets.STATE
        self.scratch = self.state / "scratch"
        """A folder for temporary files, which exists inside `writing()`."""
        # Left to search, git would pass over a scope's damaged repository, and use the
        # personal store's around it.
        location = {"GIT_DIR": str(self.git_folder), "GIT_WORK_TREE": str(self.folder)}
        self._located = Git(self.folder, location, _GIT_SECONDS)

    @property
    def repo(self) -> Git:
        """Git for this store, set so that it takes every note and skips no filter."""
        # With safecrlf, git refuses a note whose line endings it would convert.
        overrides = ["core.safecrlf=false"]
        # Unless a filter is required, git stores the plain text when the filter fails.
        for key in self.settings:
            driver = re.fullmatch(r"filter\.(.+)\.(?:smudge|process)", key)
            if driver and self.can_run_filter(driver[1]):
                overrides.append(f"filter.{driver[1]}.required=true")
        return self._located.with_settings(*overrides)

    @functools.cached_property
    def settings(self) -> dict[str, str]:
        """All of git's config that applies here."""
        settings = {}
        for item in zsplit(self._located.output("config", "--list", "-z")):
            key, _, value = item.partition("\n")
            settings[key] = value
        return settings

    def configure(self, key: str, value: str) -> None:
        self.repo.output("config", "--", key, value)
        self.settings[key] = value

    def filters(self, paths: Collection[str]) -> dict[str, str]:
        """Return the git filter of each path that has one, by the rules on disk."""
        return filters.filters_of(self._located, paths)

    def can_run_filter(self, name: str) -> bool:
        steps = ("clean", "process")
        return any(self.settings.get(f"filter.{name}.{step}") for step in steps)

    def branch(self) -> str:
        """Return the current branch. Having none, or being in a merge, is an error."""
        if work_tree.unfinished_operation(self.git_folder):
            raise MemratoError(
                f"{self.folder} is in the middle of a merge or rebase. "
                "Finish or abort it."
            )
        # A sync asks this often, so the file is read, and git is not started.
        head = files.read_text(self.git_folder / "HEAD").strip()
        name = None
        if head == "ref: refs/heads/.invalid":  # Refs are kept in a reftable.
            name = work_tree.current_branch(self.repo)
        elif head.startswith("ref: refs/heads/"):
            name = head.removeprefix("ref: refs/heads/")
        if not name:
            raise MemratoError(
                f"{self.folder} is on no branch. Run `git switch BRANCH` there."
            )
        return name

    def head(self) -> str | None:
        """Return the last commit, or None before the first."""
        return self.repo.value("rev-parse", "--quiet", "--verify", "HEAD")

    def move_head(self, old: str | None, new: str) -> None:
        """Move the branch and the index, but no file. The branch must be at `old`."""
        self.repo.output("update-ref", "-m", "memrato", "HEAD", new, old or "")
        self.update_index(old, new)

    def update_index(self, old: str | None, new: str) -> None:
        """Make the index follow a branch that has moved."""
        if self.store.is_added:
            # It may be a checkout of code, where the person has other work staged.
            changes = diffs.between(self.repo, old, new)
            Index(self.repo).unstage(change.path for change in changes)
        else:
            self.repo.output("reset", "--quiet")

    def scratch_index(
        self, commit: str | None
    ) -> contextlib.AbstractContextManager[Index]:
        """Give a temporary index of the commit. Call it inside `writing()`."""
        return scratch_index(self.repo, commit, inside=self.scratch)

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """Lock the store's files and branch. Never hold this across the network."""
        with Lock(self.folder), self._recovering_from_kill("writing", _LOCAL_LOCKS):
            self.scratch.mkdir(exist_ok=True)
            try:
                yield
            finally:
                shutil.rmtree(self.scratch, ignore_errors=True)

    @contextlib.contextmanager
    def syncing(self, wait: float) -> Iterator[None]:
        """Lock out other syncs. Writers of notes do not wait for this."""
        lock = Lock(self.state, wait)
        with lock, self._recovering_from_kill("syncing", _REMOTE_LOCKS):
            yield

    @contextlib.contextmanager
    def _recovering_from_kill(
        self, task: str, git_locks: tuple[str, ...]
    ) -> Iterator[None]:
        """Remove git's lock files if the last run of the task was killed.

        A marker file tells that. Without it, a lock file is the person's own git's.
        """
        marker = self.state / task
        if marker.exists():
            for pattern in git_locks:
                for lock in self.git_folder.glob(pattern):
                    _remove_abandoned(lock)
        files.write(marker, "", durable=False)
        # Not `finally`: Ctrl-C kills git too, so it leaves the marker.
        try:
            yield
        except Exception:
            marker.unlink()
            raise
        marker.unlink()


def has_repository(folder: Path) -> bool:
    return all((folder / ".git" / name).exists() for name in ("HEAD", "objects"))


def _remove_abandoned(lock: Path) -> None:
    """Remove a lock file, after a moment for a git that may still be finishing."""
    deadline = time.monotonic() + _ORPHAN_SECONDS
    with contextlib.suppress(FileNotFoundError):
        while (
            time.time() - lock.stat().st_mtime < _ORPHAN_SECONDS
            and time.monotonic() < deadline
        ):
            time.sleep(0.02)
        lock.unlink()
