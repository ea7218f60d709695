import click

from memrato import project
from memrato.cli import options, terminal
from memrato.cli.views import status_view
from memrato.project import Place
from memrato.status import overview
from memrato.status.overview import Status


@click.command()
@click.option(
    "--blame",
    is_flag=True,
    help="Show each team entry's author and date, and which are stale.",
)
@options.json
def status(blame: bool, as_json: bool) -> None:
    """Show each layer against the budget, what is waiting, and how the last distill
    went.

    \b
    Examples:
      memrato status
      memrato status --blame
    """
    place = project.locate()
    found = overview.of(place)
    if blame:
        _print_with_ages(place, found, as_json)
    elif as_json:
        terminal.print_json(found.as_json())
    else:
        status_view.show(found)


def _print_with_ages(place: Place, found: Status, as_json: bool) -> None:
    # Imported late: they load the parsers, which a plain `status` does without.
    from memrato.cli.views import blame_view
    from memrato.status import entry_ages

    if as_json:
        terminal.print_json(found.as_json() | entry_ages.of(place).as_json())
        return
    status_view.show(found)
    terminal.say()
    dated = entry_ages.of(place)
    blame_view.show(dated.ages, entry_ages.count_due(place, dated), dated.stale_days)
    blame_view.warn_if_shallow(dated.ages)
