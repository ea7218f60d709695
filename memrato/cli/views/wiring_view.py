"""What `init`, `uninstall` and `doctor` say in the same way."""

import click

from memrato.cli import terminal
from memrato.model.exchange import Model
from memrato.text import tables
from memrato.wiring.client_files import WIRABLE
from memrato.wiring.plan import FileEdit
from memrato.wiring.site import Site

client_choice = click.Choice([client.name for client in WIRABLE])


def show_edits(site: Site, edits: list[FileEdit]) -> None:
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
