"""Claude Code's `@path` imports, by which one instruction file takes in another.

As its manual has it, an import may stand anywhere in the text but in code, and may name
any kind of file. The client drops comments before it looks.
"""

import re
from typing import NamedTuple

from memrato.text.markdown.code import ANY_CODE

_COMMENT = r"<!--(?s:.*?)(?:-->|\Z)"
_IMPORT = r"(?<![^\s*\ufeff])@(?P<path>(?:\\ |[^\s\0`*#，。、；：（）])+)"
_PUNCTUATION_AFTER = ".,;:!?)'\""


class Import(NamedTuple):
    written: str
    """The path as it stands after the `@`."""
    line: int

    @property
    def path(self) -> str:
        """Absolute, from `~/`, or relative to the file that holds the import."""
        return self.written.replace("\\ ", " ")


def find(text: str) -> list[Import]:
    if "@" not in text:
        return []
    found = []
    line, counted_to = 1, 0
    for match in re.finditer(f"{ANY_CODE}|{_COMMENT}|{_IMPORT}", text):
        written = (match["path"] or "").rstrip(_PUNCTUATION_AFTER)
        if written:
            line += text.count("\n", counted_to, match.start())
            counted_to = match.start()
            found.append(Import(written, line))
    return found
