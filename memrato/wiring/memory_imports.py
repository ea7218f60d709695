"""A CLAUDE.md that imports a memory file gives the session a second copy, outside the budget."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memrato.errors import MemratoError
from memrato.project import MEMORY, confined
from memrato.system import files
from memrato.system.locks import Lock
from memrato.text.strings import BOM
from memrato.wiring.site import Site

_LOADED = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
# The client follows no import in code or in a comment.
_IMPORT = re.compile(
    r"^ *(```|~~~)(?s:.*?)(?:^ *\1|\Z)|`[^`\n]*`|<!--(?s:.*?)(?:-->|\Z)"
    r"|(?<![^\s\ufeff])@(?P<name>[\w./-]+\.md)\b",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Import:
    file: Path
    line: int
    name: str


def find(root: Path) -> list[Import]:
    memory = {(root / MEMORY / name).resolve() for name in ("project.md", "local.md")}
    loaded = [path.resolve() for name in _LOADED if (path := root / name).exists()] or [
        root / "AGENTS.md"
    ]
    found = []
    for path in loaded:  # The list grows, since an imported file may import others.
        for each in _imports(path, root):
            if (target := (path.parent / each.name).resolve()) in memory:
                found.append(each)
            elif target not in loaded:
                loaded.append(target)
    return list(dict.fromkeys(found))


def describe(site: Site, found: Import) -> tuple[str, str]:
    """The problem and its remedy."""
    return (
        f"{site.label(found.file)}:{found.line} imports @{found.name}, so sessions get a second copy of it.",
        "Remove that import; in a terminal, `memrato doctor` offers to.",
    )


def remove(found: Import) -> None:
    """An import on a line of its own goes. One in a sentence becomes a plain mention."""
    with Lock(found.file.parent):
        lines = re.findall(r".*\n?", files.read_text(found.file))
        for at, line in enumerate(lines[found.line - 1 : found.line], found.line - 1):
            alone = line.strip(f" \t\r\n-*{BOM}") == f"@{found.name}"
            lines[at] = (
                BOM * line.count(BOM)
                if alone
                else line.replace(f"@{found.name}", found.name)
            )
        files.write(found.file, "".join(lines))


def _imports(path: Path, root: Path) -> Iterator[Import]:
    with contextlib.suppress(MemratoError):
        text = files.read_text(confined(path, root))
        for match in _IMPORT.finditer(text):
            if match["name"]:
                yield Import(
                    path, text.count("\n", 0, match.start()) + 1, match["name"]
                )
