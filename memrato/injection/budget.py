"""Choosing what fits the budget, and packing it into parts that each fit a client's cap."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from memrato.injection.pieces import Piece

Count = Callable[[str], float]

# One long block should not push the rest of its section to the back of the line.
_LONGEST_WAIT = 200


@dataclass(frozen=True)
class Limits:
    """What a client takes from its hooks."""

    parts: int = 3
    cap: int = 10_000
    in_bytes: bool = False

    def size(self, text: str) -> int:
        return (
            len(text.encode()) if self.in_bytes else len(text.encode("utf-16-le")) // 2
        )


def fair_order(layers: Sequence[Sequence[Piece]], count: Count) -> list[Piece]:
    """Layers take turns, token for token, and so do the sections inside each one."""

    def interleave(groups: Sequence[Sequence[Piece]]) -> list[Piece]:
        due: dict[Piece, float] = {}
        for group in groups:
            spent = 0.0
            for piece in group:
                due[piece] = spent + count(piece.markdown)
                spent += min(count(piece.markdown), _LONGEST_WAIT)
        return sorted(due, key=due.__getitem__)

    return interleave([interleave(_sections(pieces)) for pieces in layers])


def fill(order: Sequence[Piece], tokens: float, count: Count) -> set[Piece]:
    """As many pieces as the tokens allow, each with its context."""
    chosen: set[Piece] = set()
    for piece in order:
        needed = [each for each in (*piece.context, piece) if each not in chosen]
        cost = sum(count(each.markdown) for each in needed)
        if cost <= tokens:
            tokens -= cost
            chosen.update(needed)
    return chosen


def with_context(pieces: Sequence[Piece]) -> list[Piece]:
    return list(
        dict.fromkeys(each for piece in pieces for each in (*piece.context, piece))
    )


def pack(
    pieces: Sequence[Piece], room: int, size: Callable[[str], int]
) -> list[list[Piece]]:
    """In order. Parts arrive in any order, so each repeats the context that it needs."""
    parts: list[dict[Piece, None]] = [{}]
    used = 0
    for piece in pieces:
        needed = [each for each in (*piece.context, piece) if each not in parts[-1]]
        if parts[-1] and used + sum(size(each.markdown) for each in needed) > room:
            parts.append({})
            needed, used = [*piece.context, piece], 0
        parts[-1].update(dict.fromkeys(needed))
        used += sum(size(each.markdown) for each in needed)
    return [list(part) for part in parts]


def _sections(pieces: Sequence[Piece]) -> list[list[Piece]]:
    content = set(pieces)
    sections: dict[Piece, list[Piece]] = defaultdict(list)
    for piece in pieces:
        heading = next(
            above for above in reversed(piece.context) if above not in content
        )
        sections[heading].append(piece)
    return list(sections.values())
