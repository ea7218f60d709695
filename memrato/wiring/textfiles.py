"""Wiring that is not JSON: a file of our own, or lines at the end of someone else's."""

import re
from dataclasses import dataclass
from pathlib import Path

from memrato.errors import MemratoError
from memrato.system import files
from memrato.text.strings import BOM

_SIGNATURE = "<!-- Written by `memrato init`."


@dataclass(frozen=True)
class Skill:
    """It is ours for as long as it keeps its signature."""

    path: Path
    purpose: str = "the skill that teaches the agent to search and to review"

    def wire(self, text: str) -> str:
        skill = files.read_text(Path(__file__).with_name("skill.md"))
        is_current = text.replace("\r\n", "\n") == skill
        return text if is_current or (text and _SIGNATURE not in text) else skill

    def unwire(self, text: str) -> str | None:
        return None if _SIGNATURE in text else text


@dataclass(frozen=True)
class Block:
    path: Path
    purpose: str
    lines: tuple[str, ...]
    clash: str
    """A pattern for text beside which the lines would make the file invalid."""

    def wire(self, text: str) -> str:
        if without_lines(text, self.lines) != text:
            return text
        if found := re.search(self.clash, text, re.MULTILINE):
            line = text.count("\n", 0, found.end()) + 1
            raise MemratoError(
                f"{self.path}:{line} clashes with {self.lines[0]}. Remove it, or go without --mcp."
            )
        return with_lines(text, self.lines)

    def unwire(self, text: str) -> str | None:
        return without_lines(text, self.lines) or None


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def with_lines(text: str, lines: tuple[str, ...]) -> str:
    """A file without a last newline stays so, which lets `without_lines` restore it."""
    newline = newline_of(text)
    block = newline.join(lines)
    return text + (
        newline + block
        if text.removeprefix(BOM)[-1:] not in ("", "\n")
        else block + newline
    )


def without_lines(text: str, lines: tuple[str, ...]) -> str:
    block = r"\r?\n".join(map(re.escape, lines))
    return re.sub(
        rf"(?:^|(?<=\ufeff)){block}\r?\n|\r?\n{block}\Z",
        "",
        text,
        count=1,
        flags=re.MULTILINE,
    )
