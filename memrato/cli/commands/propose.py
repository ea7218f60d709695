import click

from memrato import project
from memrato.cli import fact_options, terminal
from memrato.clients import agent_session
from memrato.proposals import direct


@click.command()
@fact_options.text
@fact_options.section
@fact_options.layer
def propose(text: str, section: str, layer: str | None) -> None:
    """Queue a fact for review. This is how the agent adds to memory.

    \b
    Example:
      memrato propose 'Run `make db` before the tests' --section Gotchas
    """
    place = project.locate()
    session = agent_session.session_id() if agent_session.in_agent_session() else None
    proposal = direct.propose(place, text, section, layer, session)
    if proposal:
        terminal.say(f"Proposed {proposal.id}. It waits for `memrato review`.")
    else:
        terminal.say(f"Not proposed: {direct.why_not_new(place, text)}.")
