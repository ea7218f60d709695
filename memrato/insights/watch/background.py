"""The way in for the hooks' worker and the service."""

from memrato.insights.watch.locations import RUNNING, folder
from memrato.project import Place
from memrato.system import files


def advance_watches(place: Place | None = None) -> None:
    """Digest what the running watches have seen, and finish those whose time is up.

    A worker gives its place, and then no other project's session goes to a model.
    The service gives none.
    """
    if files.names(folder() / RUNNING):
        # Most runs have no watch, and are spared loading the archive and the model.
        from memrato.insights.watch import advance

        advance.advance(place)
