"""The memory that a session gets: every layer, under the budget, in parts that fit the client."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from memrato.errors import MemratoError
from memrato.injection import budget, pieces, stale_marks, tokens
from memrato.injection.budget import Count, Limits
from memrato.injection.pieces import Piece
from memrato.memory import layers
from memrato.memory.layers import MOST_LINES, Layer
from memrato.project import Place, consent
from memrato.proposals import outbox
from memrato.text.markdown.document import Document
from memrato.text.strings import counted

_TITLE = "# Project memory (managed by memrato)\n"
# In single quotes, because backticks inside double quotes defeat the client's allow rule.
_INVITATION = (
    "When you learn a durable fact (a correction, a decision and its reason, a trap), "
    "run `memrato propose 'THE FACT' --section Gotchas`; a person reviews it.\n"
)
# Room in each part for the lines above and the count of what was left out.
_FRAME = 400


@dataclass(frozen=True)
class LayerUse:
    name: str
    file: str
    exists: bool
    entries: int
    tokens: int
    left_out: int


@dataclass(frozen=True)
class Injection:
    text: str
    parts: list[str]
    tokens: int
    exact: bool
    """False when tokens were estimated from bytes."""
    layers: list[LayerUse]
    given: list[Piece]
    left_out: list[Piece]
    problems: list[str]


def build(place: Place, limits: Limits) -> Injection:
    content, problems = _read_layers(place)
    everything = [piece for found in content.values() for piece in found]
    count = tokens.Counter(str(place.folder))
    invitation = _INVITATION if consent.covers(place) else ""
    given, frames, short = _fit(
        list(content.values()), invitation, place.config["budget_tokens"], limits, count
    )
    if short:
        problems.append(
            "The budget is more than the wired hooks carry. Lower it, or for Claude Code run `memrato init`."
        )
    kept = set(given)
    left_out = [piece for piece in everything if piece not in kept]
    whole = _framed([budget.with_context(given)], invitation, len(left_out))
    uses = [_use(layer, found, kept, count) for layer, found in content.items()]
    total = math.ceil(sum(count(line) for frame in frames for line in frame))
    count.save()
    if not everything and not invitation:
        return Injection("", [], 0, count.exact, uses, [], [], problems)
    parts = ["".join(frame) for frame in frames]
    return Injection(
        "".join(whole[0]), parts, total, count.exact, uses, given, left_out, problems
    )


def _read_layers(place: Place) -> tuple[dict[Layer, list[Piece]], list[str]]:
    """One bad file does not keep the others from the session."""
    content: dict[Layer, list[Piece]] = {}
    problems: list[str] = []
    for layer in layers.injected(place):
        content[layer] = []
        try:
            document = _opening(layer, problems)
        except MemratoError as error:
            problems.append(str(error))
            continue
        if document.is_private(len(document.lines)):
            problems.append(
                f"{layer.label} has a <private> tag that is never closed, so all after it is left out. "
                "Close it, or put it in backticks."
            )
        if document.disputed:
            problems.append(
                f"{layer.label}:{document.disputed[0] + 1} has conflict markers. "
                "The disputed lines are left out until you resolve them."
            )
        for overlay in (outbox.overlaid, stale_marks.annotate):
            try:
                document = overlay(place, layer, document)
            except MemratoError as error:
                if str(error) not in problems:
                    problems.append(str(error))
        content[layer] = pieces.from_document(layer, document)
    return content, problems


def _opening(layer: Layer, problems: list[str]) -> Document:
    lines = layer.text().splitlines(keepends=True)
    if len(lines) > MOST_LINES:
        problems.append(
            f"{layer.label} has over {MOST_LINES:,} lines, and sessions get none of the rest. Shorten it."
        )
    return Document("".join(lines[:MOST_LINES]))


def _fit(
    content: Sequence[list[Piece]],
    invitation: str,
    allowed: int,
    limits: Limits,
    count: Count,
) -> tuple[list[Piece], list[list[str]], bool]:
    """The frame around the entries counts too, and depends on them, so shrink until all of it fits."""
    everything = [piece for found in content for piece in found]
    room = limits.cap - _FRAME
    order = [
        piece
        for piece in budget.fair_order(content, count)
        if limits.size("".join(each.markdown for each in (*piece.context, piece)))
        <= room
    ]
    allowance, short_of_parts = float(allowed), False
    while True:
        chosen = budget.fill(order, allowance, count)
        given = [piece for piece in everything if piece in chosen]
        packed = budget.pack(given, room, limits.size)
        frames = _framed(packed, invitation, len(everything) - len(given))
        over_budget = sum(count(line) for frame in frames for line in frame) - allowed
        over_parts = sum(
            count(piece.markdown) for part in packed[limits.parts :] for piece in part
        )
        if not given or (over_budget <= 0 and not over_parts):
            return given, frames, short_of_parts
        short_of_parts |= over_parts > max(over_budget, 0)
        allowance = sum(count(piece.markdown) for piece in chosen) - max(
            over_budget, over_parts
        )


def _framed(
    packed: list[list[Piece]], invitation: str, left_out: int
) -> list[list[str]]:
    frames = [[_TITLE, *(piece.markdown for piece in part)] for part in packed]
    if invitation:
        frames[0].insert(1, invitation)
    if left_out:
        frames[-1].append(
            f"\n{counted(left_out, 'more entry', 'more entries')} left out to fit the budget. "
            "Find them with `memrato search 'WORDS'`.\n"
        )
    return frames


def _use(layer: Layer, found: list[Piece], kept: set[Piece], count: Count) -> LayerUse:
    size = math.ceil(sum(count(piece.markdown) for piece in budget.with_context(found)))
    entries = sum(piece.is_entry for piece in found)
    return LayerUse(
        layer.name,
        layer.label,
        layer.exists(),
        entries,
        size,
        sum(piece not in kept for piece in found),
    )
