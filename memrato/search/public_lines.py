"""A file's lines without its secrets and private spans, under their own line numbers."""

import re
from contextlib import suppress

from memrato.text.secrets import cleaned
from memrato.text.strings import BOM


def public_lines(text: str) -> list[tuple[int, str]]:
    text = re.sub(r"\r\n?", "\n", text.removeprefix(BOM))
    text = re.sub(
        "[\v\f\x85\u2028\u2029]", " ", text
    )  # Editors count no line for these.
    lines, kept = text.split("\n"), cleaned(text).split("\n")
    if len(kept) == len(lines):
        return list(enumerate(kept, 1))
    # A span of several lines is gone, so look for each remaining line in the original.
    unchanged = set(lines)
    numbered, at = [], 0
    for line in kept:
        with suppress(ValueError):
            at = lines.index(line, at) if line.strip() and line in unchanged else at
        at += 1
        numbered.append((at, line))
    return numbered
