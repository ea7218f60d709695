"""What is remembered or was proposed before, as a model is told it."""

from typing import Literal, NamedTuple

from memrato.memory import instruction_files, layers
from memrato.project import Place
from memrato.proposals import decision_log, known_entries, queue
from memrato.proposals.known_entries import Known
from memrato.proposals.proposal import Proposal
from memrato.text.secrets import redact
from memrato.text.strings import one_line, shorten

_BRIEF_LENGTH = 200


class KnownLine(NamedTuple):
    state: Literal["remembered", "pending", "rejected"]
    source: Known | Proposal

    @property
    def brief(self) -> str:
        text = self.source.text
        if isinstance(self.source, Proposal) and self.source.action == "retire":
            text = f"Retire: {self.source.target}"
        return shorten(one_line(redact(text)), _BRIEF_LENGTH)


def of(place: Place) -> list[KnownLine]:
    """Return the lines with the most needed first, since a long list is cut."""
    lines = [KnownLine("remembered", each) for each in known_entries.entries(place)]
    # Folders outside any project share one queue, so it is not sent: each of them has
    # an environment of its own, which may redirect the API.
    if layers.has_own_memory(place):
        rejected = reversed(decision_log.rejected(place))
        lines += [KnownLine("pending", each) for each in queue.pending(place)]
        lines += [KnownLine("rejected", each) for each in rejected]
    files = known_entries.documents(instruction_files.of_project(place))
    for layer, document in files.items():
        lines += [
            KnownLine("remembered", Known(layer, entry))
            for entry in document.entries
            if not document.is_private(entry.start)
        ]
    return lines
