"""`--project`, for the commands that count or study sessions."""

import click

from memrato.archive.access import Reach, reach, widest
from memrato.cli.archive_options import OBSERVER
from memrato.project import locate
from memrato.search import filters

option = click.option(
    "--project", default="", metavar="NAME|FOLDER", help="Only this project."
)


def reach_of(project: str, everywhere: bool, scope: str | None) -> Reach:
    covered = reach(place := locate(), everywhere=everywhere, scope=scope)
    return (
        filters.narrowed(widest(place, scope=scope), project, OBSERVER)
        if project
        else covered
    )
