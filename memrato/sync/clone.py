"""A store's own git repository, and running git in it and nowhere else."""

import contextlib
import functools
import os
import re
import shutil
import time
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from memrato.errors import MemratoError
from memrato.notes.stores import Store
from memrato.project import PROJECT_FILE
from memrato.system import files, folders, git, process
from memrato.system.git import filters, revisions
from memrato.system.locks import Lock

STATE = "memrato-sync"
A_PROJECT = "is a project's repository, which memrato never commits to or pulls"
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
        if reason := why_not(store.folder):
            raise MemratoError(f"{folders.abbreviate(store.folder)} {reason}.")
        self.store = store
        self.folder = store.folder
        self.git_folder = store.folder / ".git"
        self.state = self.git_folder / STATE
        self.scratch = self.state / "scratch"

    def run(
        self,
        *arguments: str,
        stdin: str = "",
        timeout: float = 120,
        terminal: bool = False,
    ) -> process.Result:
        env = self._environment()
        return git.run(
            self.folder,
            *arguments,
            stdin=stdin,
            timeout=timeout,
            env=env,
            terminal=terminal,
        )

    def output(
        self, *arguments: str, stdin: str = "", env: dict[str, str] | None = None
    ) -> str:
        env = self._environment() | (env or {})
        return git.output(self.folder, *arguments, stdin=stdin, timeout=120, env=env)

    @functools.cached_property
    def settings(self) -> dict[str, str]:
        listed = git.output(
            self.folder, "config", "--list", "-z", env=self._location()
        ).split("\0")
        return {
            key: value for key, _, value in (item.partition("\n") for item in listed)
        }

    def filters(
        self, paths: Collection[str], index: dict[str, str] | None = None
    ) -> dict[str, str]:
        """The git filter of each path that has one, by the rules on disk or those in a throwaway index."""
        options = ["--cached"] if index else []
        return filters.filters_of(
            self.folder, paths, *options, env=self._location() | (index or {})
        )

    def can_run_filter(self, name: str) -> bool:
        return any(
            self.settings.get(f"filter.{name}.{step}") for step in ("clean", "process")
        )

    def configure(self, key: str, value: str) -> None:
        self.output("config", "--", key, value)
        self.settings[key] = value

    def branch(self) -> str:
        """Refuses a repository that the person has left in the middle of something."""
        head = files.read_text(self.git_folder / "HEAD").strip()
        if revisions.unfinished_operation(self.git_folder):
            raise MemratoError(
                f"{self.folder} is in the middle of a merge or rebase. Finish or abort it."
            )
        if not head.startswith("ref: refs/heads/"):
            raise MemratoError(
                f"{self.folder} is on no branch. Run `git switch BRANCH` there."
            )
        if (
            name := head.removeprefix("ref: refs/heads/")
        ) == ".invalid":  # Refs are kept in a reftable.
            return self.output("symbolic-ref", "--short", "HEAD")
        return name

    def head(self) -> str:
        """Empty before the first commit."""
        return self.run("rev-parse", "--quiet", "--verify", "HEAD").out.strip()

    def move_head(self, old: str, new: str) -> None:
        self.output("update-ref", "-m", "memrato", "HEAD", new, old)
        self.update_index(old, new)

    def update_index(self, old: str, new: str) -> None:
        """After the branch has moved. What the person has staged of other work stays staged."""
        if self.store.is_added:
            changed = self.output(
                "diff-tree",
                "-r",
                "-z",
                "--name-only",
                old or self.output("mktree"),
                new,
            )
            self.unstage(changed.split("\0")[:-1])
        else:
            self.output("reset", "--quiet")

    def unstage(self, paths: Iterable[str]) -> None:
        if listed := "\0".join(paths):
            options = ("--quiet", "--pathspec-from-file=-", "--pathspec-file-nul")
            self.output(
                "reset", *options, stdin=listed, env={"GIT_LITERAL_PATHSPECS": "1"}
            )

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """Hold this to change the store's files or branch, and never across the network."""
        with Lock(self.folder), self._clearing("writing", _LOCAL_LOCKS):
            self.scratch.mkdir(exist_ok=True)
            try:
                yield
            finally:
                shutil.rmtree(self.scratch, ignore_errors=True)

    @contextlib.contextmanager
    def syncing(self, wait: float) -> Iterator[None]:
        """One sync at a time. Writers of notes do not wait for this."""
        with Lock(self.state, wait), self._clearing("syncing", _REMOTE_LOCKS):
            yield

    @contextlib.contextmanager
    def _clearing(self, task: str, git_locks: tuple[str, ...]) -> Iterator[None]:
        """Git's lock files are removed only after a killed run: any other is the person's own git."""
        marker = self.state / task
        if marker.exists():
            for pattern in git_locks:
                for lock in self.git_folder.glob(pattern):
                    _remove_if_abandoned(lock)
        files.write(marker, "", durable=False)
        try:
            yield
        except Exception:
            marker.unlink()
            raise
        marker.unlink()

    def _environment(self) -> dict[str, str]:
        # With safecrlf, git refuses a note whose line endings it would convert, as it would all of ours.
        overrides = ["core.safecrlf=false"]
        # Unless a filter is required, git takes the text as it is when the filter fails: unencrypted.
        for key in self.settings:
            driver = re.fullmatch(r"filter\.(.+)\.(?:smudge|process)", key)
            if driver and self.can_run_filter(driver[1]):
                overrides.append(f"filter.{driver[1]}.required=true")
        # This is how git hands `-c` to itself. GIT_CONFIG_COUNT would need git 2.31.
        quoted = (
            "'{}'".format(override.replace("'", r"'\''")) for override in overrides
        )
        inherited = os.environ.get("GIT_CONFIG_PARAMETERS", "")
        return self._location() | {
            "GIT_CONFIG_PARAMETERS": " ".join([inherited, *quoted]).strip()
        }

    def _location(self) -> dict[str, str]:
        # Left to search, git would take a scope's damaged repository for the personal store's around it.
        return {"GIT_DIR": str(self.git_folder), "GIT_WORK_TREE": str(self.folder)}


def why_not(folder: Path) -> str:
    """Why memrato runs no git in this folder; empty if it may."""
    if (folder / PROJECT_FILE).exists() or (folder / ".git/memrato").exists():
        return A_PROJECT
    if (folder / ".git").is_file():
        return "is a worktree or submodule of another repository, which memrato leaves alone"
    return ""


def has_repository(folder: Path) -> bool:
    return all((folder / ".git" / name).exists() for name in ("HEAD", "objects"))


def _remove_if_abandoned(lock: Path) -> None:
    """A git that the killed run started may still be finishing."""
    deadline = time.monotonic() + _ORPHAN_SECONDS
    with contextlib.suppress(FileNotFoundError):
        while (
            time.time() - lock.stat().st_mtime < _ORPHAN_SECONDS
            and time.monotonic() < deadline
        ):
            time.sleep(0.02)
        lock.unlink()
