"""The conversation of `memrato summarize --day`."""

import itertools

from memrato.accounts import routes
from memrato.cli import terminal
from memrato.cli.views.index_progress import OBSERVER
from memrato.errors import MemratoError
from memrato.insights import day as days
from memrato.project import Place
from memrato.scopes import bindings
from memrato.text.strings import counted


def offer(place: Place, name: str, *, dry_run: bool, yes: bool) -> None:
    """Draft the named day's note, and write it if the person agrees."""
    bindings.require_person("summarize --day")
    day = days.named(name)
    when = f"{day}{_in_which_scope(place)}"
    worked = days.sessions(place, day, OBSERVER)
    if not worked:
        raise MemratoError(
            f"There is no session of {when}. Name another day, or another --scope."
        )
    selection = days.for_the_model(place, worked)
    calls = "one model call" if selection.sessions else "no model"
    terminal.say(f"{counted(len(worked), 'session')} on {when}: a draft takes {calls}.")
    for line in routes.why_left_out(selection.left_out):
        terminal.warn(line)
    if dry_run:
        return

    with terminal.spinner("Drafting"):
        entries = days.draft(place, day, worked, selection)
    label = days.note(place, day).label
    if not entries:
        terminal.say(f"Nothing to add to {label}.")
        return
    for section, listed in itertools.groupby(entries, key=lambda entry: entry.section):
        terminal.say(f"\n{section}", "strong")
        for entry in listed:
            terminal.say(f"- {entry.text}")
    terminal.say()
    terminal.confirm(_question(place, label), yes)
    days.accept(place, day, entries)
    terminal.say(_written(place, label))


def _in_which_scope(place: Place) -> str:
    if place.scope:
        return f" in {place.scope}"
    return " outside your scopes" if place.config["scopes"] else ""


def _question(place: Place, label: str) -> str:
    if place.config["scopes"] and not place.scope:
        return f"Add this to {label}, which every scope can read?"
    return f"Add this to {label}?"


def _written(place: Place, label: str) -> str:
    if place.config["inject.daily_note"]:
        return f"Wrote {label}."
    return (
        f"Wrote {label}. For sessions to get it, "
        "run `memrato config set inject.daily_note true`."
    )
