"""Code in markdown: fenced blocks and inline spans.

The patterns are left uncompiled, since hooks load this module and use few of them.
"""

import re

FENCE_MARKS = ("```", "~~~")

# A backtick later on the line makes it inline code.
_FENCE = r"(?P<fence>(?P<tick>`)`{2,}(?![^\n`]*`)|~{3,}(?!~))"

OPENING_FENCE = rf"\s*{_FENCE}"
"""Matches the start of a line that opens a block."""

FENCED_BLOCK = (
    rf"(?m:^[ \t]*{_FENCE}[ \t]*(?P<language>\w*)[^\n]*\n?(?P<code>(?s:.*?))"
    r"(?:^[ \t]*(?P<closing>(?P=fence)(?(tick)`|~)*)(?=[ \t\r]*$)|\Z))"
)
"""A block that is never closed runs to the end of the text, and has no `closing`."""

# One to three backticks, up to the next run of as many. Starting with a plain character
# makes the search faster.
_INLINE = r"`(?<!``)(?P<more>`{0,2})(?!`)[^\n]*?(?<!`)`(?P=more)(?!`)"

ANY_CODE = f"{FENCED_BLOCK}|{_INLINE}"
"""As a pattern's first alternative, it keeps the others from matching in code."""


def closing_fence(fence: str) -> str:
    """Return the pattern of a line that closes the block which this fence opened."""
    return rf"^\s*{fence[0]}{{{len(fence)},}}\s*$"


def without_code(text: str) -> str:
    """Put a space in place of each block and span."""
    return re.sub(ANY_CODE, " ", text)


def code_span(text: str) -> str:
    """Return one line as inline code, between more backticks than it holds in a row."""
    if text and "`" not in text:
        return f"`{text}`"
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{ticks} {text} {ticks}"
