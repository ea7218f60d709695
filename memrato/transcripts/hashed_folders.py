"""What is recorded as a session's folder while only the hash of its path is known."""

import os
from pathlib import Path

from memrato.project import UNKNOWN_FOLDER
from memrato.system.hashes import short_hash


def placeholder(digest: str) -> str:
    return f"{UNKNOWN_FOLDER} ({digest[:16]})"


def placeholder_for(folder: str | Path) -> str:
    """The placeholder that a session in `folder` would have."""
    return placeholder(short_hash(os.fsencode(folder)))
