"""Small questions about commits and other objects, which several features ask of git."""

from collections.abc import Iterator
from pathlib import Path

from memrato.system import git

_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


def resolve(top: Path, name: str) -> str:
    """The commit's id, or nothing if this clone does not have it."""
    return git.run(
        top, "rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}"
    ).out.strip()


def is_ancestor(top: Path, commit: str, later: str) -> bool:
    return git.run(top, "merge-base", "--is-ancestor", commit, later).ok


def unfinished_operation(git_folder: Path) -> str:
    """What the person has left a worktree in the middle of, such as `rebase`, or nothing."""
    return next(
        (
            name
            for marker, name in _OPERATIONS.items()
            if (git_folder / marker).exists()
        ),
        "",
    )


def batch_contents(output: str) -> Iterator[bytes | None]:
    """Each object in the `git.output` of `cat-file --batch`, and None for one that git does not have."""
    data, at = output.encode(errors="surrogateescape") + b"\n", 0
    while output and at < len(data):
        start = data.index(b"\n", at) + 1
        size = data[at:start].split()[-1]
        at = start + int(size) + 1 if size.isdigit() else start
        yield data[start : at - 1] if size.isdigit() else None
