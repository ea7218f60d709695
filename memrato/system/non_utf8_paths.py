"""Paths that are not UTF-8, such as a folder named in Latin-1."""

import os
from contextlib import suppress
from pathlib import Path

_REPLACEMENT = "\ufffd"


def as_written(path: str | Path) -> str:
    """The path as clients write it in JSON, with U+FFFD for what is not UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def on_disk(written: str) -> str:
    """The path that a client meant. A name is kept unless exactly one on disk fits."""
    if _REPLACEMENT not in written or not os.path.isabs(written):
        return written
    found = Path()
    for name in Path(written).parts:
        fitting = []
        if _REPLACEMENT in name:
            with suppress(OSError, ValueError):
                fitting = [
                    entry for entry in os.listdir(found) if as_written(entry) == name
                ]
        found /= fitting[0] if len(fitting) == 1 else name
    return str(found)
