"""The files that the client itself gives a session."""

import contextlib
import os
import re
from pathlib import Path

from memrato.errors import MemratoError
from memrato.memory import layers
from memrato.memory.layers import Layer
from memrato.project import Place
from memrato.system import files
from memrato.system.claude_folders import client_home

_NAMES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md")


def of_project(place: Place) -> list[Layer]:
    """Return those of this project or folder, whether or not they exist."""
    root = place.project.root if place.project else place.folder
    return [Layer(layers.INSTRUCTIONS, root / name, name, root) for name in _NAMES]


def paths(place: Place) -> set[Path]:
    """The client's instruction files, and all that they take in with `@path`."""
    waiting = [
        client_home() / "CLAUDE.md",
        *(layer.path for layer in of_project(place)),
    ]
    found: set[Path] = set()
    while waiting:
        if (path := waiting.pop().resolve()) not in found:
            found.add(path)
            with contextlib.suppress(MemratoError):
                names = re.findall(r"(?<!\S)@(\S+\.mdx?)", files.read_text(path))
                waiting += [path.parent / os.path.expanduser(name) for name in names]
    return found
