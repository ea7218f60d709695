"""From a backend's suggestions to proposals: only with real evidence."""

from collections.abc import Iterable, Iterator
from typing import Any

from memrato.learning.chunks import TurnPart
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
    chunk: list[TurnPart],
    suggestions: Iterable[dict[str, Any]],
) -> Iterator[Proposal]:
    """Yield a proposal for each suggestion whose quote is in the chunk."""
    known = known_entries.entries(place)
    for item in suggestions:
        evidence = _evidence(item["evidence"], chunk, session)
        if not evidence:
            log.write(
                f"Dropped a proposal from session {session.id[:8]}: "
                "nobody said its quote."
            )
            continue
        target = "" if item["action"] == "add" else entry_text(item.get("target", ""))
        if item["action"] == "retire" and not target:
            continue
        proposal = Proposal(
            action=item["action"] if target else "add",
            section=item.get("section", ""),
            text=item["text"],
            target=target,
            layer=item.get("layer", layers.PROJECT),
            confidence=item["confidence"],
            evidence=evidence,
            branch="" if session.branch in _TRUNKS else session.branch,
        )
        yield _with_full_target(proposal, known).cleaned()


def _evidence(quote: str, chunk: list[TurnPart], session: Session) -> Evidence | None:
    part = quotes.find_quote(quote, chunk)
    if not part:
        return None
    return Evidence(quote, part.speaker, part.date, session.id[:8])


def _with_full_target(proposal: Proposal, known: list[Known]) -> Proposal:
    """Give the proposal its target's whole text, layer and section."""
    target = _find_target(proposal, known)
    if not target:
        return proposal
    return proposal._replace(
        target=target.text,
        layer=target.layer.name,
        section=target.entry.section,
    )


def _find_target(proposal: Proposal, known: list[Known]) -> Known | None:
    wanted = comparable(proposal.target)
    if not wanted:
        return None
    equal = [each for each in known if comparable(each.text) == wanted]
    if equal:
        in_layer = (each for each in equal if each.layer.name == proposal.layer)
        return next(in_layer, equal[0])
    # A model often quotes only an entry's first line.
    longer = [each for each in known if comparable(each.text).startswith(wanted)]
    return longer[0] if len(longer) == 1 else None
