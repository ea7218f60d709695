"""What `init`, `uninstall` and `doctor` say in the same way."""

import contextlib
import sys

import click

from memrato.cli import terminal
from memrato.cli.dialogues import questions
from memrato.clients.agent_session import in_agent_session
from memrato.model.exchange import Model
from memrato.text import tables
from memrato.wiring import memory_imports
from memrato.wiring.client_files import CLIENTS
from memrato.wiring.plan import Edit
from memrato.wiring.site import Site

client_choice = click.Choice(list(CLIENTS))


def show_edits(site: Site, edits: list[Edit]) -> None:
    width = max((tables.width(site.label(edit.path)) for edit in edits), default=0)
    for edit in edits:
        name = tables.pad(site.label(edit.path), width)
        line = f"  {terminal.styled(edit.verb, 'good')}  {terminal.styled(name)}"
        if edit.purpose:
            line += f"  {terminal.styled(edit.purpose, 'faint')}"
        click.echo(line.rstrip())


def what_leaves(model: Model) -> str:
    if model.uses_rules:
        return "Sessions are distilled by the `rules` backend, with no model: nothing leaves this machine."
    return (
        f"Sessions are distilled by the `{model.backend}` backend: the conversation and your memory, with "
        f"secrets removed, go to the account that they ran under, in at most {model.daily_calls} calls "
        f"a day. Here that is {model.account.describe()}."
    )


def offer_to_remove_imports(site: Site) -> None:
    """Only to a person at a terminal."""
    if (
        not (site.project and sys.stdin.isatty() and sys.stdout.isatty())
        or in_agent_session()
    ):
        return
    with contextlib.suppress(questions.Quit):
        for found in reversed(memory_imports.find(site.root)):
            where = f"{site.label(found.file)}:{found.line}"
            terminal.say(
                f"{where} imports @{found.name}, which the hooks already give.",
                "warning",
            )
            if (
                questions.choose("Remove this second copy?", ["yes", "no"], "yes")
                == "yes"
            ):
                memory_imports.remove(found)
