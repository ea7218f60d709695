"""Before a command runs: making sure that the project's memory is at hand."""

import contextlib

from memrato import project
from memrato.cli import terminal
from memrato.errors import MemratoError
from memrato.memory import layers


def recover_files() -> None:
    with contextlib.suppress(
        MemratoError, OSError
    ):  # The command reports it, if it needs the project.
        place = project.locate(despite_problems=True)
        layers.download_team_files(place)
        for news in layers.refresh_spares(place):
            terminal.warn(news)
