"""What a reviewer should know of a proposal: its file, clashes and any obstacle."""

from typing import Literal, NamedTuple

from memrato.memory import layers
from memrato.project import Place
from memrato.proposals import decide, known_entries
from memrato.proposals.conflicts import Overlaps
from memrato.proposals.decide import Route
from memrato.proposals.known_entries import Known
from memrato.proposals.proposal import Proposal
from memrato.text.strings import comparable


class Clash(NamedTuple):
    """An entry or another proposal that this one may contradict or repeat."""

    text: str
    kind: Literal["conflict", "duplicate"]
    reason: str
    known: Known | None
    """None when it is another pending proposal."""


class Examined(NamedTuple):
    proposal: Proposal
    file: str
    clashes: list[Clash]
    obstacle: str | None
    """Why it cannot be accepted now."""


class Examiner:
    """Holds proposals against the memory and the queue as they are when it is made."""

    def __init__(
        self, place: Place, pending: list[Proposal], route: Route = "file"
    ) -> None:
        self._place = place
        self._route = route
        self._others: list[tuple[str, Known | None]] = [
            (known.text, known) for known in known_entries.entries(place)
        ]
        self._others += [
            (each.text, None) for each in pending if each.action != "retire"
        ]
        self._overlaps = Overlaps([text for text, _ in self._others])

    def examine(self, proposal: Proposal) -> Examined:
        layer = layers.find(self._place, proposal.layer)
        file = layer.label if layer else f"the {proposal.layer} layer"
        obstacle = decide.obstacle(self._place, proposal, self._route)
        return Examined(proposal, file, self.clashes(proposal), obstacle)

    def clashes(self, proposal: Proposal) -> list[Clash]:
        if proposal.action == "retire" or proposal.layer == layers.GLOSSARY:
            return []
        clashes = []
        for overlap in self._overlaps.find(proposal.text):
            text, known = self._others[overlap.index]
            itself = not known and text == proposal.text
            if not itself and comparable(text) != comparable(proposal.target):
                clashes.append(Clash(text, overlap.kind, overlap.reason, known))
        return clashes
