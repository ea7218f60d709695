"""How the store's files differ from its last commit."""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

from memrato.errors import MemratoError
from memrato.sync import exclusions, renames
from memrato.sync.clone import Clone
from memrato.sync.private_text import SplitNote
from memrato.sync.trees import Blob, Version


class Status(NamedTuple):
    head: str
    changed: dict[str, Blob | None]
    """Each changed path, with what the last commit has there."""
    staged: set[str]


def status(clone: Clone) -> Status:
    options = (
        "--branch",
        "--no-ahead-behind",
        "--no-renames",
        "--ignore-submodules=dirty",
    )
    head = ""
    staged: set[str] = set()
    changed: dict[str, Blob | None] = {}
    for line in clone.output("status", "--porcelain=v2", "-z", "-uall", *options).split(
        "\0"
    ):
        if line.startswith("# branch.oid "):
            head = line.split()[2].replace("(initial)", "")
        elif line.startswith("1 "):
            _, states, _, mode, _, _, blob, _, path = line.split(" ", 8)
            changed[path] = Blob(mode, blob) if int(mode) else None
            if states[0] != ".":
                staged.add(path)
        elif line.startswith("? "):
            changed.setdefault(line[2:], None)
        elif line.startswith("u "):
            raise MemratoError(
                f"{clone.folder} has unmerged files. Resolve them; `git status` names them."
            )
    return Status(head, changed, staged)


def renamed(clone: Clone, changed: dict[str, Blob | None]) -> dict[str, str]:
    """The new name of each file that was renamed since the last commit.

    One that went to `local/`, to a scope or under an ignored name was taken out on purpose, and is deleted.
    """
    gone = [
        Version(path, blob)
        for path, blob in changed.items()
        if blob and blob.is_file and not os.path.lexists(clone.folder / path)
    ]
    if not gone:
        return {}
    added = [
        path
        for path, blob in changed.items()
        if not blob and not is_linked(clone, path)
    ]
    withdrawn = {
        path
        for path, why in exclusions.by_name(clone, added).items()
        if why != exclusions.SECRET_NAME
    }
    found = {}
    for path in sorted(set(added) - withdrawn):
        with contextlib.suppress(
            OSError
        ):  # A folder, or a file that cannot be read, is like no other.
            found[path] = renames.fingerprint(SplitNote(path, read(clone, path)).public)
    if not found:
        return {}
    # A missed rename would send the deletion of a note whose new name is held back.
    return renames.pair(
        renames.fingerprints(clone, gone), found, whatever_the_title=True
    )


def read(clone: Clone, name: str) -> bytes:
    """Of a file that is too large to sync, only enough to tell that."""
    with (clone.folder / name).open("rb") as file:
        return file.read(min(os.fstat(file.fileno()).st_size, exclusions.MAX_BYTES) + 1)


def is_linked(clone: Clone, name: str) -> bool:
    """Whether the path is a symlink, or lies behind one."""
    path = Path(name)
    return any(os.path.islink(clone.folder / part) for part in (path, *path.parents))
