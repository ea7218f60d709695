"""A model's request, as `--dry-run` prints it."""

import click

from memrato.cli import terminal
from memrato.model.exchange import ModelRequest


def show(number: int, request: ModelRequest) -> None:
    terminal.say(f"===== Request {number}: system prompt =====", "strong")
    click.echo(request.system)
    terminal.say(f"===== Request {number}: message =====", "strong")
    click.echo(request.prompt)
