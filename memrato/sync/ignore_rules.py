"""Which paths a store's `.gitignore` files and its `.grugignore` name, tracked or not.

The store need not be a repository.
"""

import contextlib
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from memrato.errors import MemratoError
from memrato.sync.clone import has_repository
from memrato.system import files, git
from memrato.system.git import work_tree
from memrato.system.git.runner import Git

GRUG = ".grugignore"


def by_git(folder: Path, paths: Collection[str]) -> set[str]:
    if not paths:
        return set()
    with _scratch_and_git_folder(folder) as (_, git_folder):
        return _ignored(_git_at(folder, git_folder), paths, folder)


def by_grug(folder: Path, paths: Collection[str]) -> set[str]:
    # The lines are split here, since git misreads a lone CR.
    lines = files.read_text(folder / GRUG).splitlines() if paths else []
    if not lines:
        return set()
    with _scratch_and_git_folder(folder) as (scratch, git_folder):
        patterns = scratch / "patterns"
        patterns.write_bytes("\n".join(lines).encode())
        # In an empty folder, no `!` rule of a `.gitignore` overrides the patterns.
        empty = scratch / "empty"
        empty.mkdir()
        repo = _git_at(empty, git_folder).with_settings(f"core.excludesFile={patterns}")
        return _ignored(repo, paths, folder)


@contextlib.contextmanager
def _scratch_and_git_folder(folder: Path) -> Iterator[tuple[Path, Path]]:
    """Give a temporary folder, and the store's git folder or else a temporary one."""
    with tempfile.TemporaryDirectory(prefix="memrato-") as name:
        scratch = Path(name)
        if has_repository(folder):
            yield scratch, folder / ".git"
        else:
            git.output(scratch, "init", "--quiet", "--template=")
            yield scratch, scratch / ".git"


def _git_at(top: Path, git_folder: Path) -> Git:
    return Git(top, {"GIT_DIR": str(git_folder), "GIT_WORK_TREE": str(top)})


def _ignored(repo: Git, paths: Collection[str], store_folder: Path) -> set[str]:
    try:
        return work_tree.ignored(repo, paths)
    except MemratoError as error:
        raise MemratoError(
            f"Cannot tell which files are ignored in {store_folder}: {error}"
        ) from error
