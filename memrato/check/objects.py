"""Asking git about many commits or files at once, so that no question costs a process of its own."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memrato.check.manifests import is_manifest
from memrato.pull_requests import trees
from memrato.system import git
from memrato.system.git import revisions

_SECONDS = 600
_COMMITS_WORTH_A_PROCESS = 500
_MOST_PROCESSES = 8


class Change(NamedTuple):
    commit: str
    status: str
    path: str
    new_path: str
    old_blob: str
    new_blob: str


def ask(root: Path, *arguments: str, lines: Iterable[str] = ()) -> str:
    stdin = "".join(f"{line}\n" for line in lines)
    # Otherwise git writes to the pipe once for every commit.
    return git.output(
        root, *arguments, stdin=stdin, timeout=_SECONDS, env={"GIT_FLUSH": "0"}
    )


def names(root: Path, *arguments: str) -> list[str]:
    return ask(root, arguments[0], "-z", *arguments[1:]).split("\0")[:-1]


def changes(root: Path, steps: Sequence[str], *options: str) -> Iterator[Change]:
    """A step is a commit and its parent. A long history is shared out among the processors."""

    def diff(share: Sequence[str]) -> str:
        return ask(root, "diff-tree", "--stdin", "-r", "-z", *options, lines=share)

    processes = min(
        len(steps) // _COMMITS_WORTH_A_PROCESS, os.cpu_count() or 1, _MOST_PROCESSES
    )
    if processes < 2:
        return _parse(diff(steps) if steps else "")
    from concurrent.futures import ThreadPoolExecutor

    size = len(steps) // processes + 1
    with ThreadPoolExecutor(processes) as pool:
        return _parse(
            "".join(
                pool.map(
                    diff, (steps[at : at + size] for at in range(0, len(steps), size))
                )
            )
        )


def changes_since(root: Path, commit: str) -> Iterator[Change]:
    """What was deleted, renamed or edited between a commit and the files on disk."""
    return _parse(
        ask(
            root,
            "diff-index",
            "-z",
            "-M",
            "--diff-filter=DMR",
            "--ignore-submodules=dirty",
            commit,
        )
    )


def renames_on_disk(root: Path) -> Iterator[Change]:
    """Staged or not. Git pairs a lost file only with one that an index lists, so a scratch one lists all."""
    with trees.scratch_index(root, "HEAD") as index:
        # What git will not list, such as an empty repository inside this one, is no rename.
        add = ("add", "--intent-to-add", "--ignore-removal", "--ignore-errors", ".")
        git.run(
            root, "-c", "core.splitIndex=false", *add, env=index.env, timeout=_SECONDS
        )
        return _parse(index.git("diff-index", "-z", "-M", "--diff-filter=R", "HEAD"))


def texts(root: Path, blobs: Iterable[str]) -> dict[str, str]:
    """By the name that each was asked for. One that git does not have is empty."""
    wanted = list(dict.fromkeys(blobs))
    contents = revisions.batch_contents(
        ask(root, "cat-file", "--batch", lines=wanted) if wanted else ""
    )
    return {
        name: (data or b"").decode(errors="replace")
        for name, data in zip(wanted, contents, strict=True)
    }


def _parse(output: str) -> Iterator[Change]:
    """An edit matters only to a manifest, and the others are most of any history."""
    fields = iter(output.split("\0"))
    commit = ""
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        path = next(fields)
        if field.endswith("M") and not is_manifest(path):
            continue
        _, _, old_blob, new_blob, status = field.split()
        yield Change(
            commit,
            status[0],
            path,
            next(fields) if status[0] == "R" else "",
            old_blob,
            new_blob,
        )
