"""The last check before a push, of each commit that the remote lacks, by anyone."""

import contextlib
import functools
import os
import re
from pathlib import Path
from typing import NamedTuple

from memrato.sync import code_checkouts, exclusions, local_files, renames, trees
from memrato.sync.clone import Clone
from memrato.sync.exclusions import HeldBack
from memrato.sync.private_text import SplitNote
from memrato.sync.trees import Version
from memrato.system.git import diffs, filters, objects, revisions
from memrato.system.git.diffs import FileChange
from memrato.system.git.objects import Blob
from memrato.system.git.runner import as_bytes
from memrato.text.secrets import find_secrets

UNSENT = "refs/memrato/unsent"


class _Unpushed(NamedTuple):
    """The commits from `base` to `head`, and what they would send."""

    base: str | None
    head: str
    commits: list[str]
    touched: set[str]
    """Every path that any of them changes."""
    versions: list[Version]
    """Every version of a file in any of them, even one that a later one replaced."""
    changes: list[FileChange]
    """What they change, taken together."""
    renamed: dict[str, str]


def clean_commits(
    clone: Clone, head: str, base: str | None, held: list[HeldBack]
) -> tuple[str, list[HeldBack]]:
    """Return a head that is fit to push, and what was taken out since `base`.

    Commits that are not fit become one that is. No file on disk changes.
    """
    unpushed = _unpushed(clone, base, head)
    unfit = _unfit_by_name(clone, unpushed, held)
    unfit |= _unfit_by_later_filter(clone, unpushed)
    rest = [version for version in unpushed.versions if version not in unfit]
    unfit |= _unfit_by_content(clone, unpushed, rest, held)
    reasons = {version.path: reason for version, reason in unfit.items()}
    removed = [HeldBack(path, reason) for path, reason in reasons.items()]
    if find_secrets(revisions.messages(clone.repo, unpushed.commits)):
        removed.append(HeldBack("a commit message", "a secret"))
    if not removed:
        return head, []
    tree = trees.new_tree(clone, head, _as_on_base(unpushed, unfit))
    clean = trees.new_commit(clone, tree, "Sync", base)
    withdraw(clone, head, clean)
    return clean, removed


def withdraw(clone: Clone, head: str, replacement: str) -> None:
    """Take unpushed commits off the branch, and keep them. No file on disk changes."""
    keep_unsent(clone, head)
    clone.move_head(head, replacement)


def keep_unsent(clone: Clone, head: str) -> None:
    """Give the commits a ref under `UNSENT`, where the person can find them."""
    clone.repo.output("update-ref", f"{UNSENT}/{head[:12]}", head)


def _unpushed(clone: Clone, base: str | None, head: str) -> _Unpushed:
    """Read the commits. Those that hold the person's other work are an error."""
    commits = revisions.commits_since(clone.repo, base, head)
    each_change = diffs.in_commits(clone.repo, commits)
    touched = {change.path for change in each_change}
    code_checkouts.check_unpushed(clone, touched)
    versions = list(dict.fromkeys(_new_versions(each_change)))
    changes = diffs.between(clone.repo, base, head)
    renamed = renames.among(clone, changes)
    return _Unpushed(base, head, commits, touched, versions, changes, renamed)


def _new_versions(changes: list[FileChange]) -> list[Version]:
    return [Version(change.path, change.new) for change in changes if change.new]


def _unfit_by_name(
    clone: Clone, unpushed: _Unpushed, held: list[HeldBack]
) -> dict[Version, str]:
    paths = {version.path for version in unpushed.versions}
    reasons = exclusions.by_filter(clone, clone.filters(paths))
    # Marking a note local also withdraws its earlier versions that are not yet sent.
    reasons |= {path: reason for path, reason in held if reason == exclusions.LOCAL}
    reasons |= exclusions.by_name(clone, paths)
    vanished = paths - {change.path for change in unpushed.changes}
    reasons |= dict.fromkeys(_moved_to_excluded(clone, vanished), exclusions.LOCAL)
    return {
        version: reasons[version.path]
        for version in unpushed.versions
        if version.path in reasons
    }


def _unfit_by_later_filter(clone: Clone, unpushed: _Unpushed) -> dict[Version, str]:
    """Find the versions that were committed before the rule that now encrypts them."""
    if not any(map(filters.is_attributes_file, unpushed.touched)):
        return {}
    paths = {version.path for version in unpushed.versions}
    filtered_now = _filtered_at(clone, unpushed.head, paths)
    if not filtered_now:
        return {}
    unfit = {}
    for commit in unpushed.commits:
        plain_then = filtered_now - _filtered_at(clone, commit, filtered_now)
        for version in _new_versions(diffs.in_commits(clone.repo, [commit])):
            if version.path in plain_then:
                unfit[version] = "committed before its git filter applied"
    return unfit


def _filtered_at(clone: Clone, commit: str, paths: set[str]) -> set[str]:
    """Return the paths that have a filter by that commit's own rules."""
    with clone.scratch_index(commit) as index:
        return set(filters.filters_of(index.repo, paths, from_index=True))


def _unfit_by_content(
    clone: Clone, unpushed: _Unpushed, versions: list[Version], held: list[HeldBack]
) -> dict[Version, str]:
    readable = [each for each in versions if each.blob.mode != objects.SUBMODULE]
    superseded = set(readable) - set(_new_versions(unpushed.changes))
    private = _private_lines(clone, unpushed.base, held) if superseded else set()
    old_names = {new: old for old, new in unpushed.renamed.items()}
    unfit = {}
    for version, content in zip(readable, trees.contents(clone, readable), strict=True):
        old_name = old_names.get(version.path, version.path)
        published = functools.partial(trees.content_at, clone, unpushed.base, old_name)
        reason = exclusions.by_content(content, published)
        if reason:
            unfit[version] = reason
        elif version in superseded and any(line in content for line in private):
            unfit[version] = "text that is <private> now"
    return unfit


def _private_lines(clone: Clone, base: str | None, held: list[HeldBack]) -> set[bytes]:
    """Return the private lines that the remote lacks.

    An unpushed commit may have them from before they were marked.
    """
    private = set()
    for path, reason in held:
        if reason not in (exclusions.PRIVATE, exclusions.UNCLOSED):
            continue
        with contextlib.suppress(OSError):
            note = SplitNote(path, local_files.read(clone, path))
            known = note.public + trees.content_at(clone, base, path)
            spans = as_bytes("".join(note.spans))
            lines = re.split(rb"(?i)</?private[^<>]*>|\n", spans)
            private |= {line.strip() for line in lines if line.strip() not in known}
    return private


def _moved_to_excluded(clone: Clone, vanished: set[str]) -> set[str]:
    """Return the paths whose file's name is now found in `local/` or in a scope."""
    names = {os.path.basename(path) for path in vanished}
    if not names:
        return set()
    found = []
    for folder, folders, present in os.walk(clone.folder):
        folders[:] = [name for name in folders if name != ".git"]
        for name in names.intersection(present):
            found.append(Path(folder, name).relative_to(clone.folder).as_posix())
    moved = {os.path.basename(path) for path in exclusions.by_name(clone, found)}
    return {path for path in vanished if os.path.basename(path) in moved}


def _as_on_base(
    unpushed: _Unpushed, unfit: dict[Version, str]
) -> dict[str, Blob | None]:
    """Return what the base has at each path whose last version is unfit."""
    restored = {
        change.path: change.old
        for change in unpushed.changes
        if change.new and Version(change.path, change.new) in unfit
    }
    # Otherwise the other machines would get only the deletion of a renamed note.
    old_names = {
        change.path: change.old
        for change in unpushed.changes
        if unpushed.renamed.get(change.path) in restored
    }
    return restored | old_names
