"""The conversation of `review --stale`. Its rules are in `proposals.stale_review`."""

import contextlib

from memrato.check import blame
from memrato.check.blame import Age
from memrato.cli import terminal
from memrato.cli.dialogues import questions
from memrato.cli.views import blame_view
from memrato.errors import MemratoError
from memrato.injection import stale_marks
from memrato.project import Place
from memrato.proposals.decide import Route
from memrato.proposals.stale_review import StaleChoice, StaleEntry, StaleReview


def walk(place: Place, route: Route) -> None:
    """Ask about each stale entry, until none is left or the person quits."""
    ages = blame.ages(place)
    blame_view.warn_if_shallow(ages)
    due = blame.stale(place, ages)
    if not due:
        days = place.config["stale_days"]
        terminal.say(f"No entry has gone unconfirmed for over {days} days.")
        return
    entries = [StaleEntry(age.section, age.text) for age in due]
    review = StaleReview(place, entries, route)
    with contextlib.suppress(questions.Quit):
        while not review.is_finished:
            _show(place, due[review.position], f"{review.position + 1}/{len(due)}")
            _ask(review)
    tally = review.tally()
    terminal.say(
        f"Confirmed {tally.confirmed}, edited {tally.edited}, "
        f"retired {tally.retired}, left {tally.left} stale."
    )
    if tally.left < len(due) and route == "file":
        terminal.say(
            "Commit .memory/project.md, so that git shows who checked them.", "faint"
        )


def _show(place: Place, age: Age, label: str) -> None:
    terminal.say(f"[{label}] {age.section}", "strong")
    terminal.say(f"  {age.text}")
    verb = "confirmed" if age.confirmed else "written"
    terminal.say(
        f"    {verb} by {blame_view.author(age)}, {age.date} ({age.days} days ago)\n",
        "faint",
    )
    notes = stale_marks.notes_on_team_entry(place, age.text)
    if notes:
        terminal.say(f"  ! may be stale: {'; '.join(notes)}\n", "warning")


def _ask(review: StaleReview) -> None:
    words = [choice.value for choice in review.choices()]
    choice = StaleChoice(questions.choose("Still true?", words))
    try:
        match choice:
            case StaleChoice.CONFIRM:
                review.confirm()
            case StaleChoice.EDIT:
                review.edit(questions.edit(review.text_to_edit()))
            case StaleChoice.RETIRE:
                review.retire()
            case StaleChoice.SKIP:
                review.skip()
            case StaleChoice.UNDO:
                review.undo()
    except MemratoError as error:
        terminal.say(f"  {error}", "warning")
    terminal.say()
