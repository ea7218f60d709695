"""How every command prints. Text from files and sessions passes `visible` on its way out."""

import contextlib
import itertools
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, TypeVar

import click

from memrato.errors import MemratoError
from memrato.text import tables
from memrato.text.strings import visible

Tone = Literal["plain", "strong", "faint", "good", "bad", "warning", "accent"]
T = TypeVar("T")

_COLOURS = {"good": "green", "bad": "red", "warning": "yellow", "accent": "cyan"}

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print JSON, for scripts."
)
yes_option = click.option("-y", "--yes", is_flag=True, help="Go ahead without asking.")


def styled(text: str, tone: Tone = "plain") -> str:
    text = visible(text)
    if tone == "plain" or os.environ.get("NO_COLOR"):
        return text
    return click.style(
        text,
        fg=_COLOURS.get(tone),
        bold=tone == "strong" or None,
        dim=tone == "faint" or None,
    )


def width() -> int:
    import shutil

    return shutil.get_terminal_size().columns


def say(text: str = "", tone: Tone = "plain") -> None:
    click.echo(styled(text, tone))


def table(rows: Sequence[Sequence[str]]) -> None:
    """In aligned columns, with the first, which names each row, in colour."""
    for name, *others in tables.align(rows):
        rest = tables.GAP.join(others).rstrip()
        click.echo(styled(name, "accent") + tables.GAP + styled(rest))


def to_the_minute(stamp: str) -> str:
    """An ISO time stamp, as in `2027-01-02 06:19`."""
    return stamp[:16].replace("T", " ")


def hint(text: str) -> None:
    click.echo(styled(text, "faint"), err=True)


def warn(text: str) -> None:
    click.echo(styled(f"warning: {text}", "warning"), err=True)


def error(text: str) -> None:
    click.echo(f"{styled('error:', 'bad')} {styled(text)}", err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, default=str))


def confirm(question: str, yes: bool = False, *, unattended: bool = False) -> None:
    """Return only if the person agrees, by `--yes`, at the keyboard or through a pipe.

    `unattended` is for a command that does only what it was told: in a script with no input, it goes ahead.
    """
    if yes:
        return
    click.echo(f"{styled(question)} [y]es [N]o: ", nl=False, err=True)
    answer = sys.stdin.readline()
    if not sys.stdin.isatty():
        click.echo(err=True)
        if unattended and not answer:
            return
    if answer.strip().lower() not in ("y", "yes"):
        raise MemratoError(
            "Nothing was done."
            + ("" if answer else " Pass --yes to go ahead without asking.")
        )


def progress(items: Sequence[T], label: str) -> Iterable[T]:
    hidden = len(items) < 2 or not sys.stderr.isatty()
    with click.progressbar(
        items, label=label, file=sys.stderr, show_pos=True, hidden=hidden
    ) as bar:
        yield from bar


@contextlib.contextmanager
def spinner(label: str) -> Iterator[None]:
    import threading

    finished = threading.Event()

    def spin() -> None:
        frames = itertools.cycle("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
        while not finished.wait(0.1):
            click.echo(
                f"\r{styled(next(frames), 'accent')} {label}", nl=False, err=True
            )
        click.echo("\r\x1b[K", nl=False, err=True)

    thread = threading.Thread(target=spin, daemon=True)
    if sys.stderr.isatty():
        thread.start()
    try:
        yield
    finally:
        finished.set()
        if thread.is_alive():
            thread.join()
