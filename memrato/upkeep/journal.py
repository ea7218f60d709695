"""Each run's files, before and after. It is saved before the first of them is written."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from memrato.errors import MemratoError
from memrato.system import files, jsonfiles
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


def begin(side: Side, journal: Journal) -> None:
    jsonfiles.write(_unfinished(side), {"v": 1, **asdict(journal)})


def unfinished(side: Side) -> Journal | None:
    return _load(_unfinished(side))


def finish(side: Side, run: str) -> None:
    files.make_private_folder(_path(side, run).parent)
    _unfinished(side).replace(_path(side, run))
    for old in runs(side)[:-_KEPT_RUNS]:
        files.remove(_path(side, old))


def abandon(side: Side) -> None:
    files.remove(_unfinished(side))


def runs(side: Side) -> list[str]:
    return [name.removesuffix(".json") for name in files.names(side.state / "runs")]


def of_run(side: Side, run: str) -> Journal | None:
    return _load(_path(side, run))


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


def _load(path: Path) -> Journal | None:
    if not path.exists():
        return None
    try:
        stored = jsonfiles.parse_object(path.read_text(encoding="utf-8"), path)
        edits = [Edit(**edit) for edit in stored["edits"]]
        return Journal(
            stored["run"], edits, stored["new_folders"], stored["ledger_lines"]
        )
    except (MemratoError, KeyError, TypeError, ValueError) as error:
        raise MemratoError(
            f"{path} is damaged. Copy out any note you need, and delete it."
        ) from error


def _unfinished(side: Side) -> Path:
    return side.state / "unfinished.json"


def _path(side: Side, run: str) -> Path:
    return side.state / "runs" / f"{run}.json"
