"""The files that the client itself gives a session."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from memrato.errors import MemratoError
from memrato.memory import layers
from memrato.memory.layers import Layer
from memrato.project import Place, confined
from memrato.system import files
from memrato.system.claude_folders import client_home
from memrato.text.markdown import imports

_NAMES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md")
# Claude Code's manual has said both four and five.
_MOST_HOPS = 5


class FileImport(NamedTuple):
    file: Path
    line: int
    written: str
    """The path as it stands after the `@`."""
    target: Path


def of_project(place: Place) -> list[Layer]:
    """Return those of this project or folder, whether or not they exist."""
    root = place.project.root if place.project else place.folder
    return [Layer(layers.INSTRUCTIONS, root / name, name, root) for name in _NAMES]


def paths(place: Place) -> set[Path]:
    """Return the client's instruction files, and all that they take in with `@path`."""
    given = [client_home() / "CLAUDE.md", *(layer.path for layer in of_project(place))]
    imported = {found.target for found in imports_from(given)}
    return imported | set(map(_real, given))


def imports_from(
    given: Iterable[Path], within: Path | None = None
) -> Iterator[FileImport]:
    """Yield the imports of these files, then those of the files that they import.

    With `within`, no file outside that folder is read.
    """
    waiting = list(dict.fromkeys(map(_real, given)))
    seen = set(waiting)
    for _ in range(_MOST_HOPS):
        found = [each for file in waiting for each in _imports_in(file, within)]
        yield from found
        targets = dict.fromkeys(each.target for each in found)
        waiting = [path for path in targets if path not in seen]
        seen.update(waiting)
        if not within:
            # A repository must not make memrato open just any file on this machine.
            waiting = [path for path in waiting if path.suffix in (".md", ".mdx")]


def _imports_in(file: Path, within: Path | None) -> Iterator[FileImport]:
    try:
        text = files.read_text(confined(file, within) if within else file)
    except MemratoError:
        return
    for found in imports.find(text):
        target = _real(file.parent / os.path.expanduser(found.path))
        yield FileImport(file, found.line, found.written, target)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
