"""Finding the projects that lie in a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from memrato.project import PROJECT_FILE, Place, scope_of
from memrato.system import files

DEPTH = 2
_MARKS = (".git", PROJECT_FILE, "CLAUDE.md", "AGENTS.md")


def below(place: Place, folder: Path, depth: int = DEPTH) -> Iterator[Path]:
    """Yield the projects of the place's scope in a folder. Links are not followed."""
    if is_project(place, folder):
        yield folder
        if (folder / ".git").exists() and folder != Path.home():
            return
    if not (depth and os.access(folder, os.R_OK | os.X_OK)):
        return
    for name in files.names(folder):
        inner = folder / name
        if name != "node_modules" and not inner.is_symlink() and inner.is_dir():
            yield from below(place, inner, depth - 1)


def is_project(place: Place, folder: Path) -> bool:
    """Tell whether the folder looks like a project, and is in the place's scope."""
    marked = any(os.path.exists(folder / mark) for mark in _MARKS)
    own = folder.is_relative_to(place.home)
    return marked and not own and scope_of(folder, place.config) == place.scope
