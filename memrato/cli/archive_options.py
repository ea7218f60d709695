"""What the commands over the archive share: progress, warnings and the options of their reach."""

from collections.abc import Iterable, Sequence

import click

from memrato.cli import terminal
from memrato.search.changed_files import ChangedFile
from memrato.search.indexer import Observer

_QUICK_BYTES = 20_000_000
_QUICK_FILES = 100

all_option = click.option(
    "--all",
    "everywhere",
    is_flag=True,
    help="Cover the other projects of this scope too.",
)
scope_option = click.option(
    "--scope",
    metavar="NAME",
    help="Look in another scope instead; `none` is the projects without one.",
)


def _progress(changes: Sequence[ChangedFile]) -> Iterable[ChangedFile]:
    size = sum(change.stamp[0] for change in changes if change.stamp)
    return (
        changes
        if size < _QUICK_BYTES and len(changes) < _QUICK_FILES
        else terminal.progress(changes, "Indexing")
    )


OBSERVER = Observer(_progress, terminal.warn)
