"""Taking a run back, whether it finished or was killed. What was edited since is kept."""

import contextlib
import glob
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from memrato.errors import MemratoError
from memrato.notes import notes
from memrato.sync import (
    collisions,
    local_commit,
    repository,
    trees,
    withheld_notes,
    work_tree,
)
from memrato.sync.clone import Clone
from memrato.sync.private_text import SplitNote
from memrato.system import files
from memrato.system.locks import Lock
from memrato.upkeep import journal, past_runs
from memrato.upkeep.journal import Edit, Journal
from memrato.upkeep.plan import Action
from memrato.upkeep.targets import Side

SAVE_MESSAGE = "Save edits before upkeep"


@dataclass
class Undone:
    run: str
    restored: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    """Notes that were edited after the run, and stay as they are."""
    set_aside: list[str] = field(default_factory=list)
    """The earlier versions of those, where putting one back would have overwritten an edit."""


def undo(side: Side) -> Undone:
    """Of the latest run that still stands, so doing it again goes one further back."""
    with Lock(side.state, wait=0):
        if interrupted := recover(side):
            return interrupted
        if not (run := past_runs.last_run(side)):
            raise MemratoError("There is no upkeep run to undo.")
        clone = repository.prepare(side.store)
        with clone.writing():
            local_commit.commit(clone, SAVE_MESSAGE)
            found = journal.of_run(side, run) or _from_commit(
                clone, run, past_runs.commits(side)[run]
            )
            undone = _Reversal(clone, found).carry_out()
            local_commit.commit(clone, past_runs.undo_message(run))
            past_runs.record(side, [past_runs.ledger_line(run, Action("undo", ""))])
    return undone


def recover(side: Side) -> Undone | None:
    """A run that was stopped before its commit is taken back. One stopped after it gets its records."""
    if not (found := journal.unfinished(side)):
        return None
    clone = repository.prepare(side.store)
    with clone.writing():
        if found.run in past_runs.commits(side):
            past_runs.record(side, found.ledger_lines)
            journal.finish(side, found.run)
            return None
        undone = _Reversal(clone, found).carry_out()
        # A sync may have committed the half that was done.
        local_commit.commit(clone, past_runs.undo_message(found.run))
        journal.abandon(side)
    return undone


def _from_commit(clone: Clone, run: str, commit: str) -> Journal:
    """For a run that another machine made. Git converts line endings here as it does in the files."""

    def text(revision: str, path: str) -> str | None:
        result = clone.run("cat-file", "--filters", f"{revision}:{path}")
        return result.out if result.ok else None

    edits = [
        Edit(
            path,
            text(f"{commit}^", path) if old else None,
            text(commit, path) if new else None,
        )
        for path, old, new in trees.changes(clone, f"{commit}^", commit)
        if notes.contains(clone.store, clone.folder / path)
    ]
    edits.sort(key=lambda edit: len(edit.before or "") - len(edit.after or ""))
    folders = {
        str(folder)
        for e in edits
        if e.before is None
        for folder in PurePosixPath(e.name).parents
    }
    return Journal(run, edits, sorted(folders - {"."}), [])


class _Reversal:
    """Doing it twice is harmless, so an undo that is killed needs no journal of its own."""

    def __init__(self, clone: Clone, run: Journal) -> None:
        self._clone, self._run = clone, run
        self._undone = Undone(run.run)
        self._carried_back: dict[str, str] = {}

    def carry_out(self) -> Undone:
        for edit in reversed(self._run.edits):
            path = self._clone.folder / edit.name
            if work_tree.is_linked(self._clone, edit.name) or path.is_dir():
                self._keep(edit)
                continue
            for draft in path.parent.glob(
                f".{glob.escape(path.name[:50])}.????????.tmp"
            ):
                files.remove(draft)
            self._reverse(edit, journal.content(path))
        for folder in reversed(self._run.new_folders):
            with contextlib.suppress(OSError):
                (self._clone.folder / folder).rmdir()
        return self._undone

    def _reverse(self, edit: Edit, current: str | None) -> None:
        if current == edit.before:
            return
        if current == self._carried_back.get(edit.name, edit.after):
            self._write(
                edit,
                current,
                edit.before if current is not None else self._with_later_edits(edit),
            )
        elif edit.before is None or current is None:
            self._keep(edit)
        elif (
            edit.after is None
            and SplitNote(edit.name, trees.as_bytes(current)).public.strip()
        ):
            self._keep(
                edit
            )  # Another note has taken the name. Private spans alone are what sync left of this one.
        else:
            versions = (
                trees.as_bytes(text)
                for text in (edit.after or "", current, edit.before)
            )
            merged, clean = collisions.merge(self._clone, edit.name, *versions)
            if clean:
                self._write(edit, current, merged.decode(errors="surrogateescape"))
            else:
                self._keep(edit)

    def _with_later_edits(self, removal: Edit) -> str | None:
        """A note that was edited where it had moved to comes back with those edits."""
        for made in self._run.edits:
            if (
                made.before is None
                and made.after == removal.before
                and made.name not in self._carried_back
            ):
                current = journal.content(self._clone.folder / made.name)
                apart = work_tree.is_linked(self._clone, made.name)
                if current is not None and not (
                    apart or withheld_notes.by_name(self._clone.store, [made.name])
                ):
                    self._carried_back[made.name] = current
                    return current
        return removal.before

    def _write(self, edit: Edit, current: str | None, text: str | None) -> None:
        journal.replace(self._clone.folder, replace(edit, before=current, after=text))
        self._undone.restored.append(edit.name)

    def _keep(self, edit: Edit) -> None:
        self._undone.kept.append(edit.name)
        if edit.before is not None:
            # It stays on this machine, since the note may have been made local in the meantime.
            earlier = trees.as_bytes(edit.before)
            copy = collisions.copy_name(edit.name, earlier, local=True)
            collisions.check_folder(self._clone, copy)
            files.write(self._clone.folder / copy, earlier, private=True)
            self._undone.set_aside.append(copy)
