"""Something that happened in several sessions, with the proposal that would end it."""

from dataclasses import dataclass
from typing import Literal

from memrato.proposals.proposal import Proposal

RepeatKind = Literal["trap", "instruction"]


@dataclass(frozen=True)
class Repeat:
    proposal: Proposal
    sessions: tuple[str, ...]
    """The ids of the sessions that it occurred in, oldest first."""
    kind: RepeatKind
    key: str
    """What stays the same when the wording or the counts change: a trap's error
    signature. An instruction has none."""
    known: str = ""
    """The text of the memory entry that it repeats, if any."""
