"""The conversation of `memrato review`. Its rules are in `proposals.review`."""

import contextlib

from memrato.cli import terminal
from memrato.cli.dialogues import questions
from memrato.cli.views import proposal_view
from memrato.errors import MemratoError
from memrato.project import Place
from memrato.proposals import queue
from memrato.proposals.decide import Decision, Route
from memrato.proposals.proposal import Proposal
from memrato.proposals.review import Choice, Review, ReviewStep


def ask_about(place: Place, pending: list[Proposal], route: Route) -> None:
    review = Review(place, pending, route)
    _walk(review)
    summarise(place, review.decisions)


def summarise(place: Place, decisions: list[Decision]) -> None:
    applied = sum(decision.edit is not None for decision in decisions)
    left = len(queue.pending(place))
    terminal.say(
        f"Applied {applied}, discarded {len(decisions) - applied}, left {left} pending."
    )


def _walk(review: Review) -> None:
    """Ask about each proposal, until none is left or the person quits."""
    with contextlib.suppress(questions.Quit):
        while not review.is_finished:
            step = review.step()
            proposal_view.show(step.examined, f"{step.number}/{step.total}")
            choice = _ask(step)
            try:
                _carry_out(review, step, choice)
            except MemratoError as error:
                terminal.say(f"  {error}", "warning")
            terminal.say()


def _ask(step: ReviewStep) -> Choice:
    words = [choice.value for choice in step.choices]
    default = step.default.value if step.default else ""
    return Choice(questions.choose("Accept?", words, default))


def _carry_out(review: Review, step: ReviewStep, choice: Choice) -> None:
    match choice:
        case Choice.ACCEPT:
            review.accept()
        case Choice.REJECT:
            review.reject()
        case Choice.EDIT:
            _edit(review, step)
        case Choice.REPLACE_IT:
            review.replace_it(step.examined)
        case Choice.ADD_INSTEAD:
            review.add_instead()
        case Choice.MOVE:
            _move(review)
        case Choice.SKIP:
            review.skip()
        case Choice.UNDO:
            review.undo()


def _edit(review: Review, step: ReviewStep) -> None:
    typed = questions.edit(step.examined.proposal.text)
    if typed:
        review.edit(typed)


def _move(review: Review) -> None:
    targets = review.move_targets()
    if targets:
        review.move(questions.choose("Move to?", targets))
