"""The files that the client itself gives a session."""

import contextlib
import os
import re
from pathlib import Path

from memrato.errors import MemratoError
from memrato.project import Place
from memrato.proposals import known_entries
from memrato.system import files
from memrato.system.claude_folders import client_home


def paths(place: Place) -> set[Path]:
    """The client's instruction files, and all that they take in with `@path`."""
    waiting = [
        client_home() / "CLAUDE.md",
        *(layer.path for layer in known_entries.instruction_files(place)),
    ]
    found: set[Path] = set()
    while waiting:
        if (path := waiting.pop().resolve()) not in found:
            found.add(path)
            with contextlib.suppress(MemratoError):
                names = re.findall(r"(?<!\S)@(\S+\.mdx?)", files.read_text(path))
                waiting += [path.parent / os.path.expanduser(name) for name in names]
    return found
