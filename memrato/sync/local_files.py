"""Reading a store's files on disk, and telling which of them were renamed."""

import contextlib
import os
from pathlib import Path

from memrato.sync import exclusions, renames
from memrato.sync.clone import Clone
from memrato.sync.private_text import SplitNote
from memrato.sync.trees import Version
from memrato.system.git.objects import Blob


def renamed(clone: Clone, changed: dict[str, Blob | None]) -> dict[str, str]:
    """Return the new name of each file that was renamed since the last commit.

    One that went to `local/`, to a scope or under an ignored name was taken out on
    purpose, and counts as deleted.
    """
    gone = [
        Version(path, blob)
        for path, blob in changed.items()
        if blob and blob.is_file and not os.path.lexists(clone.folder / path)
    ]
    if not gone:
        return {}
    added = _fingerprints_of_new(clone, [path for path in changed if not changed[path]])
    if not added:
        return {}
    # A missed rename would send the deletion of a note whose new name is held back.
    return renames.pair(
        renames.fingerprints(clone, gone), added, whatever_the_title=True
    )


def read(clone: Clone, name: str) -> bytes:
    """Return the content, or of a file too large to sync just enough to tell that."""
    with (clone.folder / name).open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        return file.read(min(size, exclusions.MAX_BYTES) + 1)


def is_linked(clone: Clone, name: str) -> bool:
    """Tell whether the path is a symlink, or lies behind one."""
    path = Path(name)
    return any(os.path.islink(clone.folder / part) for part in (path, *path.parents))


def _fingerprints_of_new(
    clone: Clone, new: list[str]
) -> dict[str, renames.Fingerprint]:
    paths = [path for path in new if not is_linked(clone, path)]
    reasons = exclusions.by_name(clone, paths)
    taken_out = {path for path, why in reasons.items() if why != exclusions.SECRET_NAME}
    found = {}
    for path in sorted(set(paths) - taken_out):
        # A folder, or a file that cannot be read, is like no other.
        with contextlib.suppress(OSError):
            found[path] = renames.fingerprint(SplitNote(path, read(clone, path)).public)
    return found
