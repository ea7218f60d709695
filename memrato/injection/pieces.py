"""A layer as the pieces that the budget takes or leaves."""

from collections.abc import Iterator
from dataclasses import dataclass

from memrato.memory.layers import Layer
from memrato.text.markdown.blocks import BULLET, Block
from memrato.text.markdown.document import Document
from memrato.text.secrets import redact
from memrato.text.strings import shorten, visible

# Past this a "paragraph" is a list of facts without bullets, and its lines are budgeted singly.
_LONGEST_PARAGRAPH = 2000
# A heading with nothing under it is an empty section, or with more words than this a fact.
_LONGEST_TITLE = 3


@dataclass(frozen=True, eq=False)
class Piece:
    markdown: str
    """As it is injected, with its line ending."""
    context: tuple["Piece", ...] = ()
    """What it makes no sense without: the layer's label, its headings, and a line that introduces it."""
    is_entry: bool = False

    @property
    def line(self) -> str:
        """Its text on one line, without a bullet."""
        bullet = BULLET.match(self.markdown)
        return " ".join(self.markdown[bullet.end() if bullet else 0 :].split())

    @property
    def whereabouts(self) -> str:
        """Its nearest context, for when it is given alone."""
        return " > ".join(
            shorten(piece.line.lstrip("# "), 80) for piece in self.context[1:][-2:]
        )


def from_document(layer: Layer, document: Document) -> list[Piece]:
    """Cleaned as a whole, since a private span or a key may run over several blocks."""
    if (cleaned := redact(visible(document.text))) != document.text:
        document = Document(cleaned)
    return list(
        _pieces(Piece(f"\n<!-- {layer.name}: {layer.label} -->\n"), document.blocks)
    )


def _pieces(label: Piece, blocks: list[Block]) -> Iterator[Piece]:
    headings: dict[int, Piece] = {}
    lead_in: tuple[Piece, ...] = ()
    parents = {heading.start for block in blocks for heading in block.headings}
    for block in blocks:
        if block.kind == "front matter" or block.shown.strip() in ("", "-", "*", "+"):
            continue
        context = (
            label,
            *(headings[h.start] for h in block.headings if h.start in headings),
        )
        if block.kind == "entry":
            yield Piece(f"{block.shown}\n", context + lead_in, is_entry=True)
        elif block.kind == "heading":
            headings[block.start], lead_in = Piece(f"{block.shown}\n", context), ()
            if block.start not in parents and len(block.text.split()) > _LONGEST_TITLE:
                yield headings[block.start]
        elif block.kind == "text" and len(block.shown) > _LONGEST_PARAGRAPH:
            yield from (Piece(f"{line}\n", context) for line in block.shown.split("\n"))
            lead_in = ()
        else:
            piece = Piece(
                f"\n{block.shown}\n",
                context + (lead_in if block.kind == "code" else ()),
            )
            yield piece
            lead_in = (piece,) if block.shown.rstrip("*_").endswith((":", "：")) else ()
