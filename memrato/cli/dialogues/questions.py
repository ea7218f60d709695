"""Asking the person, at a keyboard or through a pipe."""

import sys

import click

from memrato.cli import terminal


class Quit(Exception):
    """The person typed `q` or Ctrl-C, or the input ended."""


def choose(question: str, choices: list[str], default: str = "") -> str:
    """Any start of a choice picks it, and Enter picks the default. Anything else is asked again."""
    keys = " ".join(
        f"[{choice[0].upper() if choice == default else choice[0]}]{choice[1:]}"
        for choice in (*choices, "quit")
    )
    while True:
        answer = line(f"{question} {keys}: ").lower() or default
        if answer and "quit".startswith(answer):
            raise Quit
        for choice in choices:
            if answer and choice.startswith(answer):
                return choice
        fault = (
            f"{answer!r} is none of these." if answer else "This one has no default."
        )
        terminal.say(f"  {fault} Type a letter in brackets, then Enter.", "warning")


def edit(text: str) -> str:
    """Starting from the text as it is. An empty answer cancels."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return line("New text: ")
    if sys.platform != "win32":
        import readline

        # Python's readline on macOS is often libedit, which cannot start a line with text in it.
        if "libedit" not in (readline.__doc__ or ""):
            terminal.say("Enter accepts the line. An empty line goes back.", "faint")
            readline.set_startup_hook(lambda: readline.insert_text(text))
            try:
                return line("> ")
            finally:
                readline.set_startup_hook()
    return (click.edit(text, extension=".md") or "").strip()


def line(prompt: str) -> str:
    try:
        answer = input(prompt)
    except (EOFError, KeyboardInterrupt):
        terminal.say()
        raise Quit from None
    if not sys.stdin.isatty():
        terminal.say(answer)
    return answer.strip()
