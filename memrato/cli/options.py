"""The options that several commands take, and their tab completion."""

import click

from memrato.project import locate

json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
yes = click.option("-y", "--yes", is_flag=True, help="Go ahead without asking.")
everywhere = click.option(
    "--all",
    "everywhere",
    is_flag=True,
    help="Cover the other projects of this scope too.",
)
scope = click.option(
    "--scope",
    metavar="NAME",
    help="Look in another scope instead; `none` is the projects without one.",
)
project = click.option(
    "--project", default="", metavar="NAME|FOLDER", help="Only this project."
)
since = click.option(
    "--since",
    metavar="AGE|DATE",
    help="Only what is newer, such as 2w. All time by default.",
)


def complete_scope(
    _context: click.Context, _parameter: click.Parameter, start: str
) -> list[str]:
    # Imported late: only completion needs it, and nearly every command loads this file.
    from memrato.scopes import bindings

    names = bindings.known(locate(despite_problems=True))
    return [name for name in names if name.startswith(start)]
