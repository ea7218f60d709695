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
    bindings.require_person("summarize --day")
    day = days.named(name)
    group = (
        f" in {place.scope}"
        if place.scope
        else " outside your scopes" * bool(place.config["scopes"])
    )
    if not (worked := days.sessions(place, day, OBSERVER)):
        raise MemratoError(
            f"There is no session of {day}{group}. Name another day, or another --scope."
        )
    selection = days.for_the_model(place, worked)
    calls = "one model call" if selection.sessions else "no model"
    terminal.say(
        f"{counted(len(worked), 'session')} on {day}{group}: a draft takes {calls}."
    )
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
        terminal.say("\n".join(f"- {entry.text}" for entry in listed))
    terminal.say()
    everywhere = ", which every scope can read" * bool(
        place.config["scopes"] and not place.scope
    )
    terminal.confirm(f"Add this to {label}{everywhere}?", yes)
    days.accept(place, day, entries)
    hint = " For sessions to get it, run `memrato config set inject.daily_note true`."
    terminal.say(f"Wrote {label}.{hint * (not place.config['inject.daily_note'])}")
