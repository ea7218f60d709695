"""The request for one chunk: what is known, then the conversation."""

from itertools import accumulate
from pathlib import Path

from memrato.injection import budget, pieces
from memrato.injection.pieces import Piece
from memrato.learning.chunks import TAGS, Passage
from memrato.memory import instruction_files, layers
from memrato.project import Place
from memrato.proposals import decision_log, known_entries, queue
from memrato.proposals.proposal import Proposal
from memrato.text.terms import terms

SCHEMA = "distill-reply"
_KNOWN_BYTES = 60_000


def instructions() -> str:
    return Path(__file__).with_name("prompt.md").read_text(encoding="utf-8")


def prompt(place: Place, chunk: list[Passage], found_so_far: list[Proposal]) -> str:
    conversation = "".join(passage.render() for passage in chunk)
    known = _most_relevant(_known(place, found_so_far), conversation)
    # Before `init` a project's facts go to its local layer, but the model must still tell them apart.
    names = [
        name
        for name in layers.INJECTED
        if layers.find(place, name)
        or (name in layers.ABOUT_PROJECT and place.is_before_init)
    ]
    return (
        f"<known>{TAGS.escape(''.join(piece.markdown for piece in known))}</known>\n\n"
        f"<sections>{', '.join(place.config['sections'])}</sections>\n"
        f"<layers>{', '.join(names)}</layers>\n\n"
        f"<conversation>\n{conversation}</conversation>\n\n"
        "Propose what this conversation adds to the memory, if anything."
    )


def _known(place: Place, found_so_far: list[Proposal]) -> list[Piece]:
    documents = known_entries.documents(
        [*layers.injected(place), *instruction_files.of_project(place)], place
    )
    # Folders outside any project share one queue, and each has an environment that may redirect the API.
    has_own_queue = layers.has_own_memory(place)
    pending, rejected = (
        (queue.pending(place), decision_log.rejected(place))
        if has_own_queue
        else ([], [])
    )
    return [
        *(
            piece
            for layer, document in documents.items()
            for piece in pieces.from_document(layer, document)
        ),
        *_listed("pending proposals", [*pending, *found_so_far]),
        *_listed("rejected proposals", rejected),
    ]


def _listed(title: str, proposals: list[Proposal]) -> list[Piece]:
    label = Piece(f"\n<!-- {title} -->\n")
    lines = (
        f"Retire: {each.target}" if each.action == "retire" else each.text
        for each in proposals
    )
    return [Piece(f"- {line}\n", (label,)) for line in lines]


def _most_relevant(known: list[Piece], conversation: str) -> list[Piece]:
    """All of it, unless it is very large: then what shares most of its words with the conversation."""

    def size(piece: Piece) -> int:
        return len(piece.markdown.encode())

    if sum(map(size, known)) > _KNOWN_BYTES:
        spoken = set(terms(conversation))

        def share(piece: Piece) -> float:
            own = set(terms(piece.markdown))
            return len(own & spoken) / (len(own) + 1)

        ranked = sorted(known, key=share, reverse=True)
        totals = accumulate(map(size, ranked))
        kept = {
            piece
            for piece, total in zip(ranked, totals, strict=True)
            if total <= _KNOWN_BYTES
        }
        known = [piece for piece in known if piece in kept]
    return budget.with_context(known)
