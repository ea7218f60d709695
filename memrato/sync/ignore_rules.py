"""Which paths a store's `.gitignore` files and its `.grugignore` name, tracked or not."""

import tempfile
from collections.abc import Collection
from pathlib import Path

from memrato.errors import MemratoError
from memrato.sync import trees
from memrato.sync.clone import has_repository
from memrato.system import files, git

GRUG = ".grugignore"


def by_git(folder: Path, paths: Collection[str]) -> set[str]:
    return _matching(folder, paths, None) if paths else set()


def by_grug(folder: Path, paths: Collection[str]) -> set[str]:
    lines = files.read_text(folder / GRUG).splitlines() if paths else []
    return (
        _matching(folder, paths, "\n".join(lines)) if lines else set()
    )  # Git misreads a lone CR.


def _matching(folder: Path, paths: Collection[str], patterns: str | None) -> set[str]:
    """The folder need not be a repository."""
    with tempfile.TemporaryDirectory(prefix="memrato-") as name:
        scratch = Path(name)
        repository, tree, options = folder, folder, []
        if not has_repository(folder):
            git.output(repository := scratch, "init", "--quiet", "--template=")
        if patterns is not None:
            (scratch / "patterns").write_bytes(patterns.encode())
            options = ["-c", f"core.excludesFile={scratch / 'patterns'}"]
            # Asked in an empty folder, so that no `!` rule of a `.gitignore` overrides the patterns.
            (tree := scratch / "empty").mkdir()
        result = git.run(
            tree,
            *(*options, "check-ignore", "--no-index", "-z", "--stdin"),
            stdin=trees.listed(f"./{path}" for path in paths),
            env={"GIT_DIR": str(repository / ".git"), "GIT_WORK_TREE": str(tree)},
        )
    if result.code not in (0, 1):
        raise MemratoError(
            f"Cannot tell which files are ignored in {folder}: {result.err.strip()}"
        )
    return {path.removeprefix("./") for path in result.out.split("\0")[:-1]}
