"""From a backend's suggestions to proposals: only with real evidence."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from memrato.learning.chunks import Passage
from memrato.memory import layers
from memrato.project import Place
from memrato.proposals import known_entries
from memrato.proposals.known_entries import Known
from memrato.proposals.proposal import Evidence, Proposal, entry_text
from memrato.system import log
from memrato.text.strings import comparable
from memrato.transcripts.for_model import quotes
from memrato.transcripts.session import Session

_TRUNKS = ("main", "master", "HEAD")


def proposals(
    place: Place,
    session: Session,
    chunk: list[Passage],
    suggestions: Iterable[dict[str, Any]],
) -> Iterator[Proposal]:
    known = known_entries.entries(place)
    for item in suggestions:
        if not (evidence := _evidence(item["evidence"], chunk, session)):
            log.write(
                f"Dropped a proposal from session {session.id[:8]}: nobody said its quote."
            )
            continue
        target = "" if item["action"] == "add" else entry_text(item.get("target", ""))
        if item["action"] == "retire" and not target:
            continue
        proposal = Proposal(
            item["action"] if target else "add",
            item.get("section", ""),
            item["text"],
            target,
            item.get("layer", layers.PROJECT),
            item["confidence"],
            evidence,
            "" if session.branch in _TRUNKS else session.branch,
        )
        yield _aimed(proposal, known).cleaned()


def _evidence(quote: str, chunk: list[Passage], session: Session) -> Evidence | None:
    passage = quotes.find_quote(quote, chunk)
    if not passage:
        return None
    return Evidence(quote, passage.speaker, passage.date, session.id[:8])


def _aimed(proposal: Proposal, known: list[Known]) -> Proposal:
    """With its target's full text, layer and section. A model often quotes only an entry's first line."""
    if not (wanted := comparable(proposal.target)):
        return proposal
    found = [each for each in known if comparable(each.text) == wanted]
    found = [each for each in found if each.layer.name == proposal.layer][:1] or found[
        :1
    ]
    found = found or [
        each for each in known if comparable(each.text).startswith(wanted)
    ]
    if len(found) != 1:
        return proposal
    entry = found[0].entry
    return replace(
        proposal, target=found[0].text, layer=found[0].layer.name, section=entry.section
    )
