"""The rules of a review: what a person may choose, and what each choice does.

Nothing here asks or prints. Each decision is carried out at once, so leaving a review
loses nothing.
"""

from collections.abc import Collection, Sequence
from enum import Enum
from typing import NamedTuple

from memrato.errors import MemratoError
from memrato.memory import layers
from memrato.project import Place
from memrato.proposals import decide, queue
from memrato.proposals.decide import Decision, Route
from memrato.proposals.examine import Examined, Examiner
from memrato.proposals.proposal import Proposal, typed_entry

_SHORTEST_ID = 4


class Choice(Enum):
    ACCEPT = "yes"
    REJECT = "no"
    EDIT = "edit"
    REPLACE_IT = "replace it"
    ADD_INSTEAD = "add instead"
    MOVE = "move"
    SKIP = "skip"
    UNDO = "undo"


class LeftPending(MemratoError):
    """The proposal could not be accepted, and the review has gone on to the next."""


class ContraryDecisions(MemratoError):
    """One proposal was named both to accept and to reject."""


class ReviewStep(NamedTuple):
    """A proposal to show, with any amendments so far, and what may be done with it."""

    examined: Examined
    number: int
    """Counted from 1."""
    total: int
    choices: list[Choice]
    default: Choice | None


def choices_for(examined: Examined, *, can_undo: bool) -> list[Choice]:
    """Return the choices that a proposal offers, in the order that they are shown."""
    action = examined.proposal.action
    # A teammate may have reworded the entry that a replacement names.
    needs_target = action == "add" or bool(examined.obstacle)
    clashes_with_entry = any(clash.known for clash in examined.clashes)
    is_offered = {
        Choice.EDIT: action != "retire",
        Choice.REPLACE_IT: needs_target and clashes_with_entry,
        Choice.ADD_INSTEAD: action == "replace",
        Choice.MOVE: action == "add",
        Choice.UNDO: can_undo,
    }
    return [choice for choice in Choice if is_offered.get(choice, True)]


def default_for(examined: Examined) -> Choice | None:
    """Return what Enter does. A slip must not keep both sides of a contradiction."""
    contradicts = any(clash.kind == "conflict" for clash in examined.clashes)
    return None if contradicts else Choice.ACCEPT


def other_layers(place: Place, proposal: Proposal) -> list[str]:
    """Return the layers that a proposal can be moved to."""
    here = layers.find_all(place, layers.INJECTED)
    return [layer.name for layer in here if layer.name != proposal.layer]


def as_addition(proposal: Proposal) -> Proposal:
    """Return a replacement as an addition, which leaves the old entry alone."""
    return proposal._replace(action="add", target="")


def as_replacement(examined: Examined) -> Proposal:
    """Return the proposal as a replacement of the first entry that it clashes with."""
    known = next(clash.known for clash in examined.clashes if clash.known)
    return examined.proposal._replace(
        action="replace", target=known.text, layer=known.layer.name
    )


class Review:
    """One pass through the pending proposals, in the order of the queue.

    Show `step()`, call the method for the person's choice, and repeat until
    `is_finished`. A method that raises leaves the same step to be shown again, except
    with LeftPending.
    """

    def __init__(self, place: Place, pending: list[Proposal], route: Route) -> None:
        self._place = place
        self._pending = pending
        self._route = route
        # What became of each proposal so far; None for one that was skipped.
        self._outcomes: list[Decision | None] = []
        self._amended: Proposal | None = None
        self._examiner: Examiner | None = None

    @property
    def is_finished(self) -> bool:
        return len(self._outcomes) == len(self._pending)

    @property
    def decisions(self) -> list[Decision]:
        return [decision for decision in self._outcomes if decision]

    def step(self) -> ReviewStep:
        if not self._examiner:
            self._examiner = Examiner(self._place, self._other_pending(), self._route)
        examined = self._examiner.examine(self._proposal)
        return ReviewStep(
            examined,
            number=len(self._outcomes) + 1,
            total=len(self._pending),
            choices=choices_for(examined, can_undo=bool(self._outcomes)),
            default=default_for(examined),
        )

    def accept(self) -> None:
        try:
            decision = decide.accept(
                self._place, self._queued, self._proposal, self._route
            )
        except MemratoError as error:
            self.skip()
            raise LeftPending(f"Left pending: {error}") from error
        self._go_on(decision)

    def reject(self) -> None:
        self._go_on(decide.reject(self._place, self._queued))

    def skip(self) -> None:
        self._go_on(None)

    def edit(self, typed: str) -> None:
        """Accept the proposal in the person's own words."""
        self._amended = self._proposal._replace(text=typed_entry(typed))
        self.accept()

    def replace_it(self, shown: Examined) -> None:
        """Accept the proposal in place of the entry that it was shown to clash with.

        If that entry is in another file, only amend it: the person sees that first.
        """
        self._amended = as_replacement(shown)
        if self._amended.layer == shown.proposal.layer:
            self.accept()

    def add_instead(self) -> None:
        self._amended = as_addition(self._proposal)

    def move_targets(self) -> list[str]:
        return other_layers(self._place, self._proposal)

    def move(self, layer: str) -> None:
        self._amended = self._proposal._replace(layer=layer)

    def undo(self) -> None:
        """Take back the last decision or skip, and return to its proposal."""
        last = self._outcomes[-1]
        if last:
            decide.undo(self._place, last)
        self._outcomes.pop()
        self._start_afresh()

    @property
    def _queued(self) -> Proposal:
        return self._pending[len(self._outcomes)]

    @property
    def _proposal(self) -> Proposal:
        return self._amended or self._queued

    def _other_pending(self) -> list[Proposal]:
        excluded = {decision.proposal.id for decision in self.decisions}
        excluded.add(self._queued.id)
        return [each for each in self._pending if each.id not in excluded]

    def _go_on(self, outcome: Decision | None) -> None:
        self._outcomes.append(outcome)
        self._start_afresh()

    def _start_afresh(self) -> None:
        # The memory may have changed, so the next proposal is examined against it anew.
        self._amended = None
        self._examiner = None


def decide_by_id(
    place: Place, accept: Sequence[str], reject: Sequence[str], route: Route
) -> list[Decision]:
    """Decide on the proposals whose ids start with these.

    Every id is checked first, so that a wrong one changes nothing.
    """
    with queue.locked(place):
        pending = {proposal.id: proposal for proposal in queue.pending(place)}
        accepted = dict.fromkeys(_full_id(start, pending) for start in accept)
        rejected = dict.fromkeys(_full_id(start, pending) for start in reject)
        for id_ in accepted:
            if id_ in rejected:
                raise ContraryDecisions(f"{id_} cannot be both accepted and rejected.")
            obstacle = decide.obstacle(place, pending[id_], route)
            if obstacle:
                raise MemratoError(
                    f"Nothing was decided, and {id_} stays pending: {obstacle}"
                )
        decisions = [
            decide.accept(place, pending[id_], route=route) for id_ in accepted
        ]
        decisions += [decide.reject(place, pending[id_]) for id_ in rejected]
    return decisions


def _full_id(start: str, pending: Collection[str]) -> str:
    found = [id_ for id_ in pending if id_.startswith(start)]
    if len(start) < _SHORTEST_ID or len(found) != 1:
        raise MemratoError(
            f"No pending proposal has the id {start}. See `memrato review --list`."
        )
    return found[0]
