"""`--project`, for the commands that count or study sessions."""

import click

from memrato.archive.access import Access, requested_access, widest_access
from memrato.cli.archive_options import OBSERVER
from memrato.project import locate
from memrato.search import filters

option = click.option(
    "--project", default="", metavar="NAME|FOLDER", help="Only this project."
)


def access_of(project: str, everywhere: bool, scope: str | None) -> Access:
    covered = requested_access(place := locate(), everywhere=everywhere, scope=scope)
    return (
        filters.narrowed(widest_access(place, scope=scope), project, OBSERVER)
        if project
        else covered
    )
