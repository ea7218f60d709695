"""Committing all that may travel. It uses no git hook, signing key or editor, so nothing can prompt."""

import os
from typing import NamedTuple

from memrato.sync import checkout, exclusions, selection, trees, work_tree
from memrato.sync.clone import Clone
from memrato.sync.exclusions import Held
from memrato.sync.trees import Blob


class Committed(NamedTuple):
    head: str
    files: int
    """How many files the new commit changed; 0 if none was made."""
    held: list[Held]


def commit(clone: Clone, message: str) -> Committed:
    """Call this inside `clone.writing()`."""
    clone.branch()
    checkout.finish(clone)
    head, changed, staged = status = work_tree.status(clone)
    chosen = selection.select(clone, status)
    held = [
        Held(path, reason)
        for path, reason in sorted(chosen.reasons.items())
        if not exclusions.is_state(clone.store, path)
        and (
            reason in (exclusions.RENAMED, exclusions.RENAMED_TO_LOCAL)
            or os.path.lexists(clone.folder / path)
        )
    ]
    blobs: dict[str, Blob | None] = {
        path: None
        for path, old in changed.items()
        if old and exclusions.is_walled(clone.store, path)
    }
    blobs |= {
        path: blob for path, blob in chosen.public.items() if blob != changed[path]
    }
    if chosen.whole or blobs:
        tree = trees.new_tree(clone, head, blobs, chosen.whole)
        if changes := trees.changes(clone, head, tree):
            new = trees.new_commit(clone, tree, message, head)
            clone.move_head(head, new)
            return Committed(new, len(changes), held)
    # Something is staged when a run was killed between moving the branch and the index.
    going = {*chosen.whole, *chosen.public}
    clone.unstage(path for path in staged if path in going or not clone.store.is_added)
    return Committed(head, 0, held)
