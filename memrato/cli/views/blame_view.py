"""How the entries' authors and ages are shown."""

import sys
from itertools import groupby

import click

from memrato.check.blame import Age
from memrato.cli import terminal
from memrato.cli.terminal import styled
from memrato.text.strings import counted, shorten

_WIDEST_NAME = 20


def show(ages: list[Age], due: int, stale_days: int) -> None:
    width = max((len(author(age)) for age in ages), default=0)
    room = (
        max(terminal.width() - width - 23, 30) if sys.stdout.isatty() else sys.maxsize
    )
    lines = []
    for section, entries in groupby(ages, lambda age: age.section):
        lines.append(styled(section or "(no section)", "strong"))
        for age in entries:
            origin = styled(f"{age.date or 'new':<10}  {author(age):<{width}}", "faint")
            flag = styled("STALE", "warning") if age.stale else " " * 5
            lines.append(f"  {origin}  {flag}  {styled(shorten(age.text, room))}")
    click.echo("\n".join(lines) or "The project has no entries yet.")
    if due:
        found = counted(due, "entry has", "entries have")
        terminal.say(
            f"{found} gone unconfirmed for over {stale_days} days. Run `memrato review --stale`.",
            "accent",
        )


def author(age: Age) -> str:
    return shorten(
        age.author or ("unknown" if age.date else "uncommitted"), _WIDEST_NAME
    )


def warn_if_shallow(ages: list[Age]) -> None:
    if cut := sum(age.shallow for age in ages):
        terminal.warn(
            f"This clone is shallow, so {counted(cut, 'entry', 'entries')} may be older than it shows, "
            "and by an unknown author. `git fetch --unshallow` gets the history."
        )
