"""The conversation of `memrato review --stale`."""

import contextlib
import re
from collections import Counter

from memrato.check import blame
from memrato.check.blame import Age
from memrato.cli import terminal
from memrato.cli.dialogues import questions
from memrato.cli.views import blame_view
from memrato.errors import MemratoError
from memrato.injection import stale_marks
from memrato.memory import layers
from memrato.memory.change import Change
from memrato.project import Place
from memrato.proposals import decide
from memrato.proposals.decide import Edit, Route
from memrato.proposals.proposal import Proposal, typed_entry
from memrato.system import clock
from memrato.text.secrets import redact


def walk(place: Place, route: Route) -> None:
    ages = blame.ages(place)
    blame_view.warn_if_shallow(ages)
    if not (due := blame.stale(place, ages)):
        terminal.say(
            f"No entry has gone unconfirmed for over {place.config['stale_days']} days."
        )
        return
    # What became of each entry so far; None for one that was skipped.
    outcomes: list[Edit | None] = []
    with contextlib.suppress(questions.Quit):
        while len(outcomes) < len(due):
            _consider(place, route, due, outcomes)
    done = Counter(edit.change.action for edit in outcomes if edit)
    terminal.say(
        f"Confirmed {done['confirm']}, edited {done['replace']}, retired {done['retire']}, "
        f"left {len(due) - done.total()} stale."
    )
    if any(outcomes) and route == "file":
        terminal.say(
            "Commit .memory/project.md, so that git shows who checked them.", "faint"
        )


def _consider(
    place: Place, route: Route, due: list[Age], outcomes: list[Edit | None]
) -> None:
    age = due[len(outcomes)]
    terminal.say(f"[{len(outcomes) + 1}/{len(due)}] {age.section}", "strong")
    terminal.say(f"  {age.text}")
    verb = "confirmed" if age.confirmed else "written"
    terminal.say(
        f"    {verb} by {blame_view.author(age)}, {age.date} ({age.days} days ago)\n",
        "faint",
    )
    if note := _known_breakage(place, age):
        terminal.say(f"  ! may be stale: {note}\n", "warning")
    # No default: holding Enter down must not confirm the whole memory unread.
    choice = questions.choose(
        "Still true?", ["yes", "edit", "retire", "skip", *["undo"] * bool(outcomes)]
    )
    try:
        if choice != "undo":
            outcomes.append(_carry_out(place, route, age, choice))
        else:
            if edit := outcomes[-1]:
                decide.revert(place, edit)
            outcomes.pop()
    except MemratoError as error:
        terminal.say(f"  {error}", "warning")
    terminal.say()


def _known_breakage(place: Place, age: Age) -> str:
    entry = layers.require(place, "project").read().find(age.text)
    return "; ".join(
        m.note
        for m in stale_marks.load(place)
        if entry and m.entry == stale_marks.key(entry) and stale_marks.holds(place, m)
    )


def _edited(place: Place, age: Age) -> str:
    entry = layers.require(place, "project").read().find(age.text)
    if entry and re.search(r"\n\s*([-*+] |\d+[.)] |```|~~~|\|)", entry.shown):
        raise MemratoError(
            "It has sub-items or code, which one line cannot hold. Edit it in the file."
        )
    if not (typed := questions.edit(shown := redact(age.text).strip())):
        raise MemratoError("Nothing was changed.")
    return age.text if typed == shown else typed


def _carry_out(place: Place, route: Route, age: Age, choice: str) -> Edit | None:
    if choice == "skip":
        return None
    if choice == "retire":
        return decide.apply(
            place, Proposal("retire", age.section, age.text, age.text), route
        )
    if choice == "edit" and (typed := _edited(place, age)) != age.text:
        return decide.apply(
            place, Proposal("replace", age.section, typed_entry(typed), age.text), route
        )
    confirmed = Change("confirm", age.section, f"{clock.now():%Y-%m-%d}", age.text)
    return decide.make(place, layers.require(place, "project"), confirmed, route)
