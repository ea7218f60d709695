"""Each run's files, before and after. It is saved before the first of them is written."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memrato.errors import MemratoError
from memrato.system import files
from memrato.system.state import NewerFormat, StateFile
from memrato.upkeep.targets import Side

_KEPT_RUNS = 30


@dataclass(frozen=True)
class Edit:
    name: str
    before: str | None
    after: str | None
    """None stands for no file."""
    mode: int | None = None
    modified: int | None = None
    """These two are those of the note before the run, at whichever path it was."""


@dataclass(frozen=True)
class Journal:
    run: str
    edits: list[Edit]
    new_folders: list[str]
    ledger_lines: list[dict[str, Any]]


_JOURNAL = StateFile(Journal, remedy="Copy out any note you need, and delete it.")


def begin(side: Side, journal: Journal) -> None:
    _JOURNAL.write(_unfinished(side), journal)


def unfinished(side: Side) -> Journal | None:
    return _JOURNAL.read(_unfinished(side))


def finish(side: Side, run: str) -> None:
    files.make_private_folder(_path(side, run).parent)
    _unfinished(side).replace(_path(side, run))
    for old in runs(side)[:-_KEPT_RUNS]:
        with contextlib.suppress(NewerFormat):
            _JOURNAL.remove(_path(side, old))


def abandon(side: Side) -> None:
    _JOURNAL.remove(_unfinished(side))


def runs(side: Side) -> list[str]:
    return [name.removesuffix(".json") for name in files.names(side.state / "runs")]


def of_run(side: Side, run: str) -> Journal | None:
    return _JOURNAL.read(_path(side, run))


def content(path: Path) -> str | None:
    """Whatever its bytes are."""
    return (
        path.read_bytes().decode(errors="surrogateescape") if path.is_file() else None
    )


def replace(folder: Path, edit: Edit) -> None:
    """An editor takes no lock, so the file is checked once more just before it changes."""
    path = folder / edit.name
    if content(path) != edit.before:
        raise MemratoError(
            f"{path} was edited at this very moment, and is left as it is. Try again."
        )
    if edit.after is None:
        files.remove(path)
        return
    files.write(path, edit.after.encode(errors="surrogateescape"), private=True)
    if edit.before is None and edit.mode is not None and edit.modified is not None:
        path.chmod(edit.mode)
        os.utime(path, ns=(edit.modified, edit.modified))


def _unfinished(side: Side) -> Path:
    return side.state / "unfinished.json"


def _path(side: Side, run: str) -> Path:
    return side.state / "runs" / f"{run}.json"
