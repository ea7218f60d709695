"""Choosing which of the store's changes go into the next commit."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field

from memrato.sync import code_checkouts, exclusions, ignore_rules, trees, work_tree
from memrato.sync.clone import Clone
from memrato.sync.private_text import SplitNote
from memrato.sync.trees import Blob
from memrato.sync.work_tree import Status


@dataclass
class Selection:
    whole: list[str] = field(default_factory=list)
    """The paths that go as they are on disk, or are deleted."""
    public: dict[str, Blob] = field(default_factory=dict)
    """What the commit gets in place of the file, as for a note that has private spans."""
    reasons: dict[str, str] = field(default_factory=dict)
    """Why each other path stays, and why part of such a note does."""


def select(clone: Clone, status: Status) -> Selection:
    head, changed, _ = status
    reasons = dict.fromkeys(
        code_checkouts.among(clone.store, changed), exclusions.OTHER_WORK
    )
    reasons |= exclusions.by_name(clone, changed)
    present = [
        path
        for path in changed
        if path not in reasons and (clone.folder / path).exists()
    ]
    filters = clone.filters(present)
    reasons |= exclusions.by_filter(clone, filters)
    # Git goes on listing a tracked file after a rule has come to ignore it.
    tracked = [
        path
        for path in present
        if changed[path] and not work_tree.is_linked(clone, path)
    ]
    reasons |= dict.fromkeys(
        ignore_rules.by_git(clone.folder, tracked), exclusions.LOCAL
    )
    chosen = Selection(reasons=reasons)
    renamed = work_tree.renamed(clone, changed)
    old_names = {new: old for old, new in renamed.items()}
    for path in [path for path in changed if path not in reasons]:
        earlier = functools.partial(
            trees.content_at, clone, head, old_names.get(path, path)
        )
        _sort(
            clone,
            chosen,
            path,
            changed[path],
            functools.cache(earlier),
            is_filtered=path in filters,
        )
    unattached = code_checkouts.unattached(clone, head, chosen.public, chosen.whole)
    reasons |= dict.fromkeys(unattached, exclusions.OTHER_WORK)
    # The deletion alone would take the note from the other machines.
    going = {*chosen.whole, *chosen.public} - unattached
    for old, new in renamed.items():
        if old in going and new not in going:
            reasons[old] = (
                exclusions.RENAMED_TO_LOCAL
                if reasons[new] == exclusions.LOCAL
                else exclusions.RENAMED
            )
    chosen.whole = [path for path in chosen.whole if path not in reasons]
    return chosen


def _sort(
    clone: Clone,
    chosen: Selection,
    name: str,
    old: Blob | None,
    earlier: Callable[[], bytes],
    *,
    is_filtered: bool,
) -> None:
    """Enter one path under `whole`, `public` or `reasons`."""
    if reason := _by_kind(clone, name, old):
        chosen.reasons[name] = reason
        return
    try:
        content = work_tree.read(clone, name)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        chosen.whole.append(name)
        return
    except OSError as error:
        chosen.reasons[name] = f"unreadable ({error.strerror})"
        return
    note = SplitNote(name, content)
    if note.spans:
        note = SplitNote(name, content, earlier())
    if reason := exclusions.by_content(content, earlier, note):
        chosen.reasons[name] = reason
        return
    if note.spans:
        chosen.reasons[name] = (
            exclusions.UNCLOSED if note.unclosed else exclusions.PRIVATE
        )
    # Not every filter encrypts the same text the same way twice.
    if old and (note.spans or is_filtered) and note.public == earlier():
        chosen.public[name] = old
    elif not note.spans:
        chosen.whole.append(name)
    elif (
        old or note.public.strip()
    ):  # Of a new note that is all private, even the name stays.
        mode = old.mode if old and old.is_file else trees.PLAIN
        chosen.public[name] = trees.new_blob(clone, mode, name, note.public)


def _by_kind(clone: Clone, name: str, old: Blob | None) -> str:
    mode = old.mode if old else ""
    if name.endswith("/") or mode == "160000":
        return "a git repository of its own"
    # A link from the remote is never created here, so its absence is not a deletion.
    if work_tree.is_linked(clone, name) or (
        mode == "120000" and not (clone.folder / name).exists()
    ):
        return "a symbolic link"
    return ""
