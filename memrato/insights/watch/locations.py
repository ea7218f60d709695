"""Where watches are kept: a folder for the running ones, and one for the finished."""

from pathlib import Path

from memrato.system import folders

RUNNING, FINISHED = "running", "finished"


def folder() -> Path:
    return folders.data() / "watches"
