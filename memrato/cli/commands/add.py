import click

from memrato import project
from memrato.cli import fact_options, terminal
from memrato.proposals import direct
from memrato.proposals.examine import Examiner
from memrato.proposals.proposal import Proposal


@click.command()
@fact_options.text
@fact_options.section
@fact_options.layer
def add(text: str, section: str, layer: str | None) -> None:
    """Write a fact into memory, with no review.

    \b
    Examples:
      memrato add 'Deploys run on Fly.io' --section Stack
      memrato add 'Answer briefly' --layer global
    """
    place = project.locate()
    edit = direct.add(place, text, section, layer)
    if edit.after == edit.before:
        terminal.say(f"{edit.layer.label} already has it.")
        return
    added = edit.change.text
    terminal.say(f"Added to {edit.layer.label}, under {edit.change.section}:")
    terminal.say(f"  + {added}", "good")
    for clash in Examiner(place, []).clashes(Proposal("add", section, added, added)):
        terminal.warn(f"It may conflict with: {clash.text}")
