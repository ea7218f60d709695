"""The way in for the hooks' worker and the service. With no watch running, it only lists one folder."""

from pathlib import Path

from memrato.project import Place
from memrato.system import files, folders

RUNNING, FINISHED = "running", "finished"


def folder() -> Path:
    return folders.data() / "watches"


def advance_watches(place: Place | None = None) -> None:
    """Digest what the running watches have seen, and finish those whose time is up.

    A worker gives its place, and then no other project's session goes to a model. The service gives none.
    """
    if files.names(folder() / RUNNING):
        from memrato.insights.watch import advance

        advance.advance(place)
