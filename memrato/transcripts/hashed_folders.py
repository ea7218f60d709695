"""What is recorded as a session's folder while only the hash of its path is known."""

import os
from pathlib import Path

from memrato.project import UNKNOWN_FOLDER


def placeholder(digest: str) -> str:
    return f"{UNKNOWN_FOLDER} ({digest[:16]})"


def placeholder_for(folder: str | Path) -> str:
    """The placeholder that a session in `folder` would have."""
    import hashlib  # Takes milliseconds to import, and few searches need it.

    return placeholder(hashlib.sha256(os.fsencode(folder)).hexdigest())
