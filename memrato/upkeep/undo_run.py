"""Taking a run back, whether it finished or was killed. Later edits are kept."""

import contextlib
import glob
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from memrato.errors import MemratoError
from memrato.notes import notes
from memrato.sync import (
    collisions,
    local_commit,
    local_files,
    repository,
    withheld_notes,
)
from memrato.sync.clone import Clone
from memrato.sync.private_text import SplitNote
from memrato.system import files
from memrato.system.git import diffs, objects
from memrato.system.git.runner import as_bytes, as_text
from memrato.system.locks import Lock
from memrato.upkeep import journal, past_runs
from memrato.upkeep.contexts import UpkeepContext
from memrato.upkeep.journal import Journal, NoteEdit
from memrato.upkeep.plan import Action

SAVE_MESSAGE = "Save edits before upkeep"


@dataclass
class Undone:
    run: str
    restored: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    """Notes that were edited after the run, and stay as they are."""
    set_aside: list[str] = field(default_factory=list)
    """Copies of the earlier versions of the notes in `kept`."""


def undo(context: UpkeepContext) -> Undone:
    """Undo the latest run that still stands, so a second call goes one further back."""
    with Lock(context.state, wait=0):
        interrupted = recover(context)
        if interrupted:
            return interrupted
        run = past_runs.last_run(context)
        if not run:
            raise MemratoError("There is no upkeep run to undo.")
        clone = repository.prepare(context.store)
        with clone.writing():
            local_commit.commit(clone, SAVE_MESSAGE)
            found = journal.of_run(context, run) or _from_commit(
                clone, run, past_runs.commits(context)[run]
            )
            undone = _Reversal(clone, found).carry_out()
            local_commit.commit(clone, past_runs.undo_message(run))
            past_runs.record(context, [past_runs.ledger_line(run, Action("undo", ""))])
    return undone


def recover(context: UpkeepContext) -> Undone | None:
    """Take back a run that stopped before its commit, or record one that got there."""
    found = journal.unfinished(context)
    if not found:
        return None
    clone = repository.prepare(context.store)
    with clone.writing():
        if found.run in past_runs.commits(context):
            past_runs.record(context, found.ledger_lines)
            journal.finish(context, found.run)
            return None
        undone = _Reversal(clone, found).carry_out()
        # A sync may have committed the half that was done.
        local_commit.commit(clone, past_runs.undo_message(found.run))
        journal.abandon(context)
    return undone


def _from_commit(clone: Clone, run: str, commit: str) -> Journal:
    """Rebuild the journal of a run that another machine made."""

    def text(revision: str, path: str) -> str | None:
        return objects.checked_out_text(clone.repo, revision, path)

    edits = [
        NoteEdit(
            path,
            text(f"{commit}^", path) if old else None,
            text(commit, path) if new else None,
        )
        for path, old, new, *_ in diffs.between(clone.repo, f"{commit}^", commit)
        if notes.contains(clone.store, clone.folder / path)
    ]
    # As in a run's own journal, notes that gain text come before those that lose it.
    edits.sort(key=lambda edit: len(edit.before or "") - len(edit.after or ""))
    folders = {
        str(folder)
        for edit in edits
        if edit.before is None
        for folder in PurePosixPath(edit.name).parents
    }
    return Journal(run, edits, sorted(folders - {"."}), [])


def _has_public_text(name: str, text: str) -> bool:
    return bool(SplitNote(name, as_bytes(text)).public.strip())


class _Reversal:
    """Puts a run's files back. Twice is harmless, so it needs no journal of its own."""

    def __init__(self, clone: Clone, run: Journal) -> None:
        self._clone, self._run = clone, run
        self._undone = Undone(run.run)
        self._carried_back: dict[str, str] = {}

    def carry_out(self) -> Undone:
        for edit in reversed(self._run.edits):
            path = self._clone.folder / edit.name
            if local_files.is_linked(self._clone, edit.name) or path.is_dir():
                self._keep(edit)
                continue
            # A write that was killed leaves its temporary file.
            temporary = f".{glob.escape(path.name[:50])}.????????.tmp"
            for leftover in path.parent.glob(temporary):
                files.remove(leftover)
            self._reverse(edit, journal.content(path))
        for folder in reversed(self._run.new_folders):
            with contextlib.suppress(OSError):
                (self._clone.folder / folder).rmdir()
        return self._undone

    def _reverse(self, edit: NoteEdit, current: str | None) -> None:
        if current == edit.before:
            return
        if current == self._carried_back.get(edit.name, edit.after):
            was_removed = current is None
            earlier = self._with_later_edits(edit) if was_removed else edit.before
            self._write(edit, current, earlier)
        elif edit.before is None or current is None:
            self._keep(edit)
        elif edit.after is None and _has_public_text(edit.name, current):
            # Another note has taken the name. Private spans alone would only be what
            # sync left of the removed one.
            self._keep(edit)
        else:
            self._merge(edit, current, edit.before)

    def _merge(self, edit: NoteEdit, current: str, before: str) -> None:
        """Take the run's changes out of a note that has been edited since."""
        versions = map(as_bytes, (edit.after or "", current, before))
        merged, clean = collisions.merge(self._clone, edit.name, *versions)
        if clean:
            self._write(edit, current, as_text(merged))
        else:
            self._keep(edit)

    def _with_later_edits(self, removal: NoteEdit) -> str | None:
        """Return a removed note's text, with any edits made where it had moved to."""
        for made in self._run.edits:
            is_its_copy = made.before is None and made.after == removal.before
            if not is_its_copy or made.name in self._carried_back:
                continue
            current = journal.content(self._clone.folder / made.name)
            if current is None or local_files.is_linked(self._clone, made.name):
                continue
            if not withheld_notes.by_name(self._clone.store, [made.name]):
                self._carried_back[made.name] = current
                return current
        return removal.before

    def _write(self, edit: NoteEdit, current: str | None, text: str | None) -> None:
        journal.replace(self._clone.folder, replace(edit, before=current, after=text))
        self._undone.restored.append(edit.name)

    def _keep(self, edit: NoteEdit) -> None:
        self._undone.kept.append(edit.name)
        if edit.before is not None:
            # The copy is not synced, since the note may have been made local by now.
            earlier = as_bytes(edit.before)
            copy = collisions.copy_name(edit.name, earlier, local=True)
            collisions.check_folder(self._clone, copy)
            files.write(self._clone.folder / copy, earlier, private=True)
            self._undone.set_aside.append(copy)
