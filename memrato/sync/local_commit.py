"""Committing all of a store that may be synced.

It uses no git hook, signing key or editor, so nothing can prompt.
"""

import os
from typing import NamedTuple

from memrato.sync import checkout, exclusions, selection, trees
from memrato.sync.clone import Clone
from memrato.sync.exclusions import HeldBack
from memrato.sync.selection import CommitContents
from memrato.system.git import diffs, work_tree
from memrato.system.git.index import Index
from memrato.system.git.objects import Blob


class StoreCommit(NamedTuple):
    head: str | None
    """None if the store still has no commit."""
    files: int
    """How many files the new commit changed; 0 if none was made."""
    held: list[HeldBack]


def commit(clone: Clone, message: str) -> StoreCommit:
    """Commit the store's changes. Call this inside `clone.writing()`."""
    clone.branch()  # Refuses a store that is in the middle of a merge.
    checkout.finish(clone)
    status = work_tree.status(clone.repo)
    chosen = selection.select(clone, status)
    held = _worth_telling(clone, chosen)
    blobs = _replaced_blobs(clone, status.changed, chosen)
    if chosen.whole or blobs:
        tree = trees.new_tree(clone, status.head, blobs, from_disk=chosen.whole)
        changes = diffs.between(clone.repo, status.head, tree)
        if changes:
            new = trees.new_commit(clone, tree, message, status.head)
            clone.move_head(status.head, new)
            return StoreCommit(new, len(changes), held)
    # A run that was killed between moving the branch and the index left files staged.
    staged = status.staged
    if clone.store.is_added:
        staged = staged & {*chosen.whole, *chosen.public}
    Index(clone.repo).unstage(staged)
    return StoreCommit(status.head, 0, held)


def _worth_telling(clone: Clone, chosen: CommitContents) -> list[HeldBack]:
    """List what stays here, without drafts, queues and files that are simply gone."""
    held = []
    for path, reason in sorted(chosen.reasons.items()):
        is_renamed = reason in (exclusions.RENAMED, exclusions.RENAMED_TO_LOCAL)
        is_there = is_renamed or os.path.lexists(clone.folder / path)
        if is_there and not exclusions.is_state(clone.store, path):
            held.append(HeldBack(path, reason))
    return held


def _replaced_blobs(
    clone: Clone, changed: dict[str, Blob | None], chosen: CommitContents
) -> dict[str, Blob | None]:
    """Return what the commit gets in place of a file on disk, where None is nothing."""
    blobs: dict[str, Blob | None] = {}
    for path, committed in changed.items():
        if committed and exclusions.must_not_be_tracked(clone.store, path):
            blobs[path] = None
    for path, public in chosen.public.items():
        if public != changed[path]:
            blobs[path] = public
    return blobs
