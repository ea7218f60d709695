import click

from memrato import project
from memrato.cli import options
from memrato.cli.dialogues import learn_dialogue
from memrato.memory import layers
from memrato.system import clock


@click.command()
@options.since
@click.option(
    "--dry-run",
    is_flag=True,
    help="Print exactly what a model would be sent, and send and propose nothing.",
)
@options.yes
def learn(since: str | None, dry_run: bool, yes: bool) -> None:
    """Find what repeats in this project's past sessions, and propose entries for it.

    It finds the failures that the agent keeps hitting, imports Claude Code's auto
    memory, and with a model finds what you keep saying. It asks before it sends
    anything, and without a terminal sends only with --yes.

    \b
    Examples:
      memrato learn
      memrato learn --since 30d --dry-run
    """
    start = clock.since(since).timestamp() if since else 0
    place = project.locate()
    if not layers.has_own_memory(place):
        place.require_project()
    if dry_run:
        learn_dialogue.dry_run(place, start)
    else:
        learn_dialogue.run(place, start, yes)
