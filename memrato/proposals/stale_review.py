"""The rules of a review of the team's old entries: confirm, edit or retire each."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from memrato.errors import MemratoError
from memrato.memory import layers
from memrato.memory.change import Change
from memrato.project import Place
from memrato.proposals import decide
from memrato.proposals.decide import LayerEdit, Route
from memrato.proposals.proposal import Proposal, typed_entry
from memrato.system import clock
from memrato.text.secrets import redact


class StaleChoice(Enum):
    """None is a default: holding Enter down must not confirm the memory unread."""

    CONFIRM = "yes"
    EDIT = "edit"
    RETIRE = "retire"
    SKIP = "skip"
    UNDO = "undo"


class StaleEntry(NamedTuple):
    section: str
    text: str


class StaleTally(NamedTuple):
    confirmed: int
    edited: int
    retired: int
    left: int


class StaleReview:
    """One pass through the entries. A method that raises stays at the same entry."""

    def __init__(
        self, place: Place, entries: Sequence[StaleEntry], route: Route
    ) -> None:
        self._place = place
        self._layer = layers.require(place, layers.PROJECT)
        self._entries = entries
        self._route = route
        # What became of each entry so far; None for one that was skipped.
        self._outcomes: list[LayerEdit | None] = []

    @property
    def position(self) -> int:
        """The index of the entry to ask about."""
        return len(self._outcomes)

    @property
    def is_finished(self) -> bool:
        return self.position == len(self._entries)

    def choices(self) -> list[StaleChoice]:
        if self._outcomes:
            return list(StaleChoice)
        return [choice for choice in StaleChoice if choice is not StaleChoice.UNDO]

    def confirm(self) -> None:
        section, text = self._entry
        change = Change("confirm", section, f"{clock.now():%Y-%m-%d}", text)
        edit = decide.make(self._place, self._layer, change, self._route)
        self._outcomes.append(edit)

    def text_to_edit(self) -> str:
        """Return the entry without its secrets. Raises if one line cannot hold it."""
        block = self._layer.read().find(self._entry.text)
        if block and block.is_nested:
            raise MemratoError(
                "It has sub-items or code, which one line cannot hold. "
                "Edit it in the file."
            )
        return redact(self._entry.text).strip()

    def edit(self, typed: str) -> None:
        """Replace the entry, or confirm it if the person left it as it was."""
        section, text = self._entry
        if not typed:
            raise MemratoError("Nothing was changed.")
        if typed in (text, self.text_to_edit()):
            self.confirm()
        else:
            self._apply(Proposal("replace", section, typed_entry(typed), text))

    def retire(self) -> None:
        section, text = self._entry
        self._apply(Proposal("retire", section, text, text))

    def skip(self) -> None:
        self._outcomes.append(None)

    def undo(self) -> None:
        """Take back the last change or skip, and return to its entry."""
        last = self._outcomes[-1]
        if last:
            decide.revert(self._place, last)
        self._outcomes.pop()

    def tally(self) -> StaleTally:
        done = Counter(edit.change.action for edit in self._outcomes if edit)
        left = len(self._entries) - done.total()
        return StaleTally(done["confirm"], done["replace"], done["retire"], left)

    @property
    def _entry(self) -> StaleEntry:
        return self._entries[self.position]

    def _apply(self, proposal: Proposal) -> None:
        self._outcomes.append(decide.apply(self._place, proposal, self._route))
