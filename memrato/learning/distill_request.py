"""The request for one chunk: what is known, then the conversation."""

from pathlib import Path

from memrato.injection import budget, pieces
from memrato.injection.pieces import Piece
from memrato.learning.chunks import TAGS, TurnPart
from memrato.memory import instruction_files, layers
from memrato.project import Place
from memrato.proposals import decision_log, known_entries, queue
from memrato.proposals.proposal import Proposal
from memrato.text.terms import terms

SCHEMA = "distill-reply"
_KNOWN_BYTES = 60_000


def instructions() -> str:
    return Path(__file__).with_name("prompt.md").read_text(encoding="utf-8")


def prompt(place: Place, chunk: list[TurnPart], found_so_far: list[Proposal]) -> str:
    conversation = "".join(part.render() for part in chunk)
    known = _most_relevant(_known(place, found_so_far), conversation)
    return (
        f"<known>{TAGS.escape(''.join(piece.markdown for piece in known))}</known>\n\n"
        f"<sections>{', '.join(place.config['sections'])}</sections>\n"
        f"<layers>{', '.join(_layer_names(place))}</layers>\n\n"
        f"<conversation>\n{conversation}</conversation>\n\n"
        "Propose what this conversation adds to the memory, if anything."
    )


def _layer_names(place: Place) -> list[str]:
    """Return the layers that the model may choose from."""
    available = {layer.name for layer in layers.find_all(place, layers.INJECTED)}
    if place.is_before_init:
        # All of a project's facts go to its local layer, but the model must sort them.
        available.update(layers.ABOUT_PROJECT)
    return [name for name in layers.INJECTED if name in available]


def _known(place: Place, found_so_far: list[Proposal]) -> list[Piece]:
    files = [*layers.injected(place), *instruction_files.of_project(place)]
    known = []
    for layer, document in known_entries.documents(files, place).items():
        known += pieces.from_document(layer, document)
    # Folders outside any project share one queue, so it is not sent: each of them has
    # an environment of its own, which may redirect the API.
    has_own_queue = layers.has_own_memory(place)
    pending = queue.pending(place) if has_own_queue else []
    rejected = decision_log.rejected(place) if has_own_queue else []
    known += _listed("pending proposals", [*pending, *found_so_far])
    known += _listed("rejected proposals", rejected)
    return known


def _listed(title: str, proposals: list[Proposal]) -> list[Piece]:
    label = Piece(f"\n<!-- {title} -->\n")
    lines = (
        f"Retire: {each.target}" if each.action == "retire" else each.text
        for each in proposals
    )
    return [Piece(f"- {line}\n", (label,)) for line in lines]


def _most_relevant(known: list[Piece], conversation: str) -> list[Piece]:
    """Return all that is known, or if that is too much, what is nearest to the talk."""
    if sum(map(_size, known)) <= _KNOWN_BYTES:
        return budget.with_context(known)
    spoken = set(terms(conversation))

    def share_spoken(piece: Piece) -> float:
        own = set(terms(piece.markdown))
        return len(own & spoken) / (len(own) + 1)

    kept = set()
    room = _KNOWN_BYTES
    for piece in sorted(known, key=share_spoken, reverse=True):
        room -= _size(piece)
        if room < 0:
            break
        kept.add(piece)
    return budget.with_context([piece for piece in known if piece in kept])


def _size(piece: Piece) -> int:
    return len(piece.markdown.encode())
