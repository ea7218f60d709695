"""Choosing which of the store's changes go into the next commit."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from memrato.sync import code_checkouts, exclusions, ignore_rules, local_files, trees
from memrato.sync.clone import Clone
from memrato.sync.private_text import SplitNote
from memrato.system.git import objects
from memrato.system.git.objects import Blob
from memrato.system.git.work_tree import WorkTreeStatus


@dataclass
class CommitContents:
    whole: list[str] = field(default_factory=list)
    """The paths that go as they are on disk, or are deleted."""
    public: dict[str, Blob] = field(default_factory=dict)
    """What the commit gets in place of the file, as for a note with private spans."""
    reasons: dict[str, str] = field(default_factory=dict)
    """Why each other path stays, and why part of such a note does."""


class _ChangedFile(NamedTuple):
    name: str
    committed: Blob | None
    earlier: Callable[[], bytes]
    """Reads its committed content, which a renamed file has under its old name."""
    is_filtered: bool


def select(clone: Clone, status: WorkTreeStatus) -> CommitContents:
    changed = status.changed
    reasons, filtered = _held_unread(clone, changed)
    chosen = CommitContents(reasons=reasons)
    renamed = local_files.renamed(clone, changed)
    old_names = {new: old for old, new in renamed.items()}
    for name in [name for name in changed if name not in reasons]:
        old_name = old_names.get(name, name)
        read = functools.partial(trees.content_at, clone, status.head, old_name)
        file = _ChangedFile(
            name, changed[name], functools.cache(read), name in filtered
        )
        _choose_file(clone, file, chosen)
    unused = code_checkouts.unattached(clone, status.head, chosen.public, chosen.whole)
    reasons |= dict.fromkeys(unused, exclusions.OTHER_WORK)
    going = {*chosen.whole, *chosen.public} - unused
    reasons |= _held_old_names(renamed, going, reasons)
    chosen.whole = [name for name in chosen.whole if name not in reasons]
    return chosen


def _held_unread(
    clone: Clone, changed: dict[str, Blob | None]
) -> tuple[dict[str, str], set[str]]:
    """Return why paths stay whatever they hold, and which paths have a git filter."""
    other_work = code_checkouts.other_work(clone.store, changed)
    reasons = dict.fromkeys(other_work, exclusions.OTHER_WORK)
    reasons |= exclusions.by_name(clone, changed)
    present = [
        name
        for name in changed
        if name not in reasons and (clone.folder / name).exists()
    ]
    filters = clone.filters(present)
    reasons |= exclusions.by_filter(clone, filters)
    # Git goes on listing a tracked file after a rule has come to ignore it.
    tracked = [
        name
        for name in present
        if changed[name] and not local_files.is_linked(clone, name)
    ]
    ignored = ignore_rules.by_git(clone.folder, tracked)
    return reasons | dict.fromkeys(ignored, exclusions.LOCAL), set(filters)


def _held_old_names(
    renamed: dict[str, str], going: set[str], reasons: dict[str, str]
) -> dict[str, str]:
    """Hold back the deletion of a renamed file whose new name stays here.

    Sent alone, the deletion would take the note from the other machines.
    """
    held = {}
    for old, new in renamed.items():
        if old in going and new not in going:
            is_local = reasons[new] == exclusions.LOCAL
            held[old] = exclusions.RENAMED_TO_LOCAL if is_local else exclusions.RENAMED
    return held


def _choose_file(clone: Clone, file: _ChangedFile, chosen: CommitContents) -> None:
    """Enter one path under `whole`, `public` or `reasons`."""
    reason = _why_no_plain_file(clone, file)
    if reason:
        chosen.reasons[file.name] = reason
        return
    try:
        content = local_files.read(clone, file.name)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        chosen.whole.append(file.name)  # It is deleted.
    except OSError as error:
        chosen.reasons[file.name] = f"unreadable ({error.strerror})"
    else:
        _choose_content(clone, file, content, chosen)


def _choose_content(
    clone: Clone, file: _ChangedFile, content: bytes, chosen: CommitContents
) -> None:
    name, committed = file.name, file.committed
    note = SplitNote(name, content)
    if note.spans:  # Only then is it worth a git process to see which are published.
        note = SplitNote(name, content, published=file.earlier())
    reason = exclusions.by_content(content, file.earlier, note)
    if reason:
        chosen.reasons[name] = reason
        return
    if note.spans:
        reason = exclusions.UNCLOSED if note.unclosed else exclusions.PRIVATE
        chosen.reasons[name] = reason
        public = _public_blob(clone, file, note.public)
        if public:
            chosen.public[name] = public
    elif committed and file.is_filtered and content == file.earlier():
        # It keeps its blob, since a filter may not encrypt a text the same way twice.
        chosen.public[name] = committed
    else:
        chosen.whole.append(name)


def _public_blob(clone: Clone, file: _ChangedFile, public: bytes) -> Blob | None:
    """Return what the commit gets of a note that has private spans."""
    committed = file.committed
    if committed and public == file.earlier():
        return committed
    if not committed and not public.strip():
        return None  # Of a new note that is all private, even the name stays here.
    mode = committed.mode if committed and committed.is_file else objects.PLAIN_FILE
    return Blob(mode, objects.write_blob(clone.repo, public, file.name))


def _why_no_plain_file(clone: Clone, file: _ChangedFile) -> str | None:
    mode = file.committed.mode if file.committed else None
    if file.name.endswith("/") or mode == objects.SUBMODULE:
        return "a git repository of its own"
    # A link from the remote is never created here, so its absence is not a deletion.
    is_absent_link = mode == objects.SYMLINK and not (clone.folder / file.name).exists()
    if is_absent_link or local_files.is_linked(clone, file.name):
        return "a symbolic link"
    return None
