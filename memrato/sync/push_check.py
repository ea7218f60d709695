"""The last gate: every commit that the remote lacks is inspected, whoever made it."""

import contextlib
import functools
import os
import re
from pathlib import Path

from memrato.sync import code_checkouts, exclusions, renames, trees, work_tree
from memrato.sync.clone import Clone
from memrato.sync.exclusions import Held
from memrato.sync.private_text import SplitNote
from memrato.sync.trees import Change, Version
from memrato.text.secrets import find_secrets

UNSENT = "refs/memrato/unsent"


def vet(clone: Clone, head: str, base: str, held: list[Held]) -> tuple[str, list[Held]]:
    """A head that is fit to push, and what had to be taken out of the commits since `base`.

    Commits that are not fit become one that is. They stay here under `UNSENT`, and no file changes.
    """
    span = [head, f"^{base}"] if base else [head]
    committed = _committed(clone, span)
    code_checkouts.check_unpushed(clone, [change.path for change in committed])
    versions = list(
        dict.fromkeys(
            Version(change.path, change.new) for change in committed if change.new
        )
    )
    changes = trees.changes(clone, base, head)
    renamed = renames.among(clone, changes)
    unfit = _unfit_by_name(clone, versions, changes, held)
    if any(trees.is_attributes(change.path) for change in committed):
        unfit |= _unfiltered(clone, span, versions)
    readable = [
        version
        for version in versions
        if version not in unfit and version.blob.mode != "160000"
    ]
    superseded = set(readable) - {Version(path, new) for path, _, new in changes if new}
    hidden = _made_private(clone, base, held) if superseded else set()
    old_names = {new: old for old, new in renamed.items()}
    for version, content in zip(readable, trees.contents(clone, readable), strict=True):
        published = functools.partial(
            trees.content_at, clone, base, old_names.get(version.path, version.path)
        )
        if reason := exclusions.by_content(content, published):
            unfit[version] = reason
        elif version in superseded and any(words in content for words in hidden):
            unfit[version] = "text that is <private> now"
    removed = [
        Held(path, reason)
        for path, reason in {p: why for (p, _), why in unfit.items()}.items()
    ]
    if find_secrets(
        clone.output("log", "--no-show-signature", "--format=%B", *span, "--")
    ):
        removed.append(Held("a commit message", "a secret"))
    if not removed:
        return head, []
    restored = {
        change.path: change.old
        for change in changes
        if (change.path, change.new) in unfit
    }
    # The deletion alone would take a renamed note from the other machines.
    restored |= {path: old for path, old, _ in changes if renamed.get(path) in restored}
    clean = trees.new_commit(clone, trees.new_tree(clone, head, restored), "Sync", base)
    withdraw(clone, head, clean)
    return clean, removed


def withdraw(clone: Clone, head: str, replacement: str) -> None:
    """Take unpushed commits off the branch. They stay under `UNSENT`, and no file changes."""
    clone.output("update-ref", f"{UNSENT}/{head[:12]}", head)
    clone.move_head(head, replacement)


def _committed(clone: Clone, span: list[str]) -> list[Change]:
    """What each of these commits changes."""
    commits = clone.output("rev-list", *span, "--") + "\n"
    options = (
        "--stdin",
        "--root",
        "--no-commit-id",
        "--no-renames",
        "--raw",
        "-c",
        "-r",
        "-z",
    )
    return list(trees.parse_changes(clone.output("diff-tree", *options, stdin=commits)))


def _unfit_by_name(
    clone: Clone, versions: list[Version], changes: list[Change], held: list[Held]
) -> dict[Version, str]:
    paths = {path for path, _ in versions}
    reasons = exclusions.by_filter(clone, clone.filters(paths))
    # Marking a note local also withdraws the versions that were committed before, and not yet sent.
    reasons |= {path: reason for path, reason in held if reason == exclusions.LOCAL}
    reasons |= exclusions.by_name(clone, paths)
    vanished = paths - {change.path for change in changes}
    reasons |= dict.fromkeys(_moved_out_of_reach(clone, vanished), exclusions.LOCAL)
    return {
        version: reasons[version.path]
        for version in versions
        if version.path in reasons
    }


def _unfiltered(
    clone: Clone, span: list[str], versions: list[Version]
) -> dict[Version, str]:
    """Those that were committed before the rule that now encrypts them."""
    head = trees.new_index(clone, span[0])
    if not (filtered := clone.filters({path for path, _ in versions}, head)):
        return {}
    unfit = {}
    for commit in clone.output("rev-list", *span, "--").split():
        filtered_then = clone.filters(filtered, trees.new_index(clone, commit))
        for path, _, new in _committed(clone, ["-1", commit]):
            if new and path in filtered and path not in filtered_then:
                unfit[Version(path, new)] = "committed before its git filter applied"
    return unfit


def _made_private(clone: Clone, base: str, held: list[Held]) -> set[bytes]:
    """The private lines that the remote lacks. They may have been committed before they were marked."""
    hidden = set()
    for path in [
        path
        for path, reason in held
        if reason in (exclusions.PRIVATE, exclusions.UNCLOSED)
    ]:
        with contextlib.suppress(OSError):
            note = SplitNote(path, work_tree.read(clone, path))
            known = note.public + trees.content_at(clone, base, path)
            lines = re.split(
                rb"(?i)</?private[^<>]*>|\n", trees.as_bytes("".join(note.spans))
            )
            hidden |= {line.strip() for line in lines if line.strip() not in known}
    return hidden


def _moved_out_of_reach(clone: Clone, vanished: set[str]) -> set[str]:
    """Those of the paths whose file is now found in `local/` or in a scope."""
    names = {os.path.basename(path) for path in vanished}
    if not names:
        return set()
    found = []
    for folder, folders, present in os.walk(clone.folder):
        folders[:] = [name for name in folders if name != ".git"]
        found += [
            Path(folder, name).relative_to(clone.folder).as_posix()
            for name in names & set(present)
        ]
    moved = {os.path.basename(path) for path in exclusions.by_name(clone, found)}
    return {path for path in vanished if os.path.basename(path) in moved}
