"""The arguments of the commands that take a fact.

They load the layers, so they stand apart from `options`, which quicker commands use.
"""

import click

from memrato import project
from memrato.memory import layers
from memrato.proposals.proposal import DEFAULT_SECTION


def _complete_section(
    _context: click.Context, _parameter: click.Parameter, start: str
) -> list[str]:
    sections = project.locate().config["sections"]
    return [name for name in sections if name.lower().startswith(start.lower())]


text = click.argument(
    "text",
    nargs=-1,
    required=True,
    callback=lambda _context, _name, words: " ".join(words),
)
section = click.option(
    "-s",
    "--section",
    default=DEFAULT_SECTION,
    show_default=True,
    shell_complete=_complete_section,
    help="The heading to file it under.",
)
layer = click.option(
    "-l",
    "--layer",
    type=click.Choice(layers.ALL),
    help="Which memory; by default the project's, and outside one your own.",
)
