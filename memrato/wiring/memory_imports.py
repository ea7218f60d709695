"""A CLAUDE.md that imports a memory file, and so gives sessions a second copy of it."""

import re
from dataclasses import dataclass
from pathlib import Path

from memrato.errors import MemratoError
from memrato.project import MEMORY, confined
from memrato.system import files
from memrato.system.locks import Lock
from memrato.text.markdown import imports
from memrato.text.strings import BOM
from memrato.wiring.site import Site

_LOADED = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


@dataclass(frozen=True)
class MemoryImport:
    file: Path
    line: int
    name: str
    """The path as it stands after the `@`."""


def find(root: Path) -> list[MemoryImport]:
    memory = {(root / MEMORY / name).resolve() for name in ("project.md", "local.md")}
    loaded = [(root / name).resolve() for name in _LOADED if (root / name).exists()]
    loaded = loaded or [root / "AGENTS.md"]
    found = []
    for path in loaded:  # The list grows, since an imported file may import others.
        for each in _markdown_imports(path, root):
            target = (path.parent / each.path).resolve()
            if target in memory:
                found.append(MemoryImport(path, each.line, each.written))
            elif target not in loaded:
                loaded.append(target)
    return list(dict.fromkeys(found))


def describe(site: Site, found: MemoryImport) -> tuple[str, str]:
    """Return the problem and its remedy."""
    return (
        f"{site.label(found.file)}:{found.line} imports @{found.name}, "
        "so sessions get a second copy of it.",
        "Remove that import; in a terminal, `memrato doctor` offers to.",
    )


def remove(found: MemoryImport) -> None:
    with Lock(found.file.parent):
        lines = re.findall(r".*\n?", files.read_text(found.file))
        if found.line <= len(lines):
            lines[found.line - 1] = _without_import(lines[found.line - 1], found.name)
            files.write(found.file, "".join(lines))


def _without_import(line: str, name: str) -> str:
    """An import on a line of its own goes. One in a sentence becomes a mention."""
    if line.strip(f" \t\r\n-*{BOM}") != f"@{name}":
        return line.replace(f"@{name}", name)
    return BOM if line.startswith(BOM) else ""


def _markdown_imports(path: Path, root: Path) -> list[imports.Import]:
    try:
        text = files.read_text(confined(path, root))
    except MemratoError:
        return []
    return [each for each in imports.find(text) if each.path.endswith(".md")]
