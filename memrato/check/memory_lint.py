"""Faults that the memory shows by itself, with no look at the code."""

import hashlib
import math
import re
from collections.abc import Iterator

from memrato.check.findings import Finding, Kind
from memrato.check.passages import open_blocks
from memrato.injection import budget, pieces, tokens
from memrato.memory import layers
from memrato.memory.layers import Layer
from memrato.project import Place
from memrato.proposals import known_entries
from memrato.proposals.conflicts import FLAGGED, Overlap, Overlaps
from memrato.proposals.known_entries import Known
from memrato.text.markdown.document import Document
from memrato.text.secrets import find_secrets, redact
from memrato.text.strings import comparable, shorten

# Higher than for a proposal: people have already read these entries, and let them stand side by side.
_NAMED_DIFFERENCE = 0.3
_VAGUE_LIKENESS = 0.5
_SUBJECT = re.compile(r"\W{0,3}?(`[^`]+`|\*\*[^*]+\*\*)")


def faults(place: Place, documents: dict[Layer, Document]) -> Iterator[Finding]:
    for source, document in documents.items():
        yield from _conflict_markers(source, document)
        yield from _secrets(source, document)
        if source.traits.shared and source.traits.injected:
            yield from _over_budget(source, document, place.config["budget_tokens"])
    yield from _overlaps(place, documents)


def _conflict_markers(source: Layer, document: Document) -> Iterator[Finding]:
    disputed = set(document.disputed)
    for index in document.disputed:
        if index - 1 not in disputed:
            message = "unresolved merge conflict; these lines are not injected"
            yield Finding(source, index + 1, "conflict-marker", message)


def _secrets(source: Layer, document: Document) -> Iterator[Finding]:
    for secret in find_secrets(document.text):
        line = document.text.count("\n", 0, secret.start) + 1
        digest = hashlib.sha256(
            document.text[secret.start : secret.end].encode()
        ).hexdigest()
        yield Finding(
            source,
            line,
            "secret",
            f"a secret ({secret.kind}); remove it and revoke it",
            digest,
        )


def _over_budget(source: Layer, document: Document, allowed: int) -> Iterator[Finding]:
    """The team's file alone, so that the result is the same for everyone."""
    if len(document.text.encode()) <= allowed:
        return
    count = tokens.Counter(str(source.path))
    used = math.ceil(
        sum(
            count(p.markdown)
            for p in budget.with_context(pieces.from_document(source, document))
        )
    )
    count.save()
    if used > allowed:
        message = f"about {used:,} tokens, over the budget of {allowed:,}; retire entries or raise budget_tokens"
        yield Finding(source, 1, "budget", message)


def _overlaps(place: Place, documents: dict[Layer, Document]) -> Iterator[Finding]:
    """Each pair once, at its later entry. Layers that are not being checked are compared too."""
    others = [
        layer
        for layer in layers.find_all(place, layers.INJECTED)
        if layer not in documents
    ]
    entries = [
        Known(source, block)
        for source, document in (known_entries.documents(others) | documents).items()
        for block in open_blocks(document)
        if block.kind == "entry"
    ]
    texts = [redact(known.entry.text) for known in entries]
    overlaps = Overlaps(texts)
    for index, known in enumerate(entries):
        found = overlaps.find(texts[index]) if known.layer in documents else []
        earlier = (each for each in found if each.index < index)
        if overlap := next(
            (o for o in earlier if _is_telling(o, texts[o.index], texts[index])), None
        ):
            other = texts[overlap.index]
            message = _describe(
                overlap, entries[overlap.index], known, other, texts[index]
            )
            kind: Kind = "duplicate" if overlap.kind == "duplicate" else "contradiction"
            yield Finding(
                known.layer,
                known.entry.start + 1,
                kind,
                message,
                other,
                block=known.entry,
            )


def _is_telling(overlap: Overlap, earlier: str, later: str) -> bool:
    """Entries that open with different code or labels are a list of like things, however alike the rest."""
    subjects = [_SUBJECT.match(text) for text in (earlier, later)]
    if len({comparable(subject[1].strip("*:")) for subject in subjects if subject}) > 1:
        return False
    if overlap.reason == "negated" or re.fullmatch(
        r"[\d.]+\w* → [\d.]+\w*", overlap.reason
    ):
        return overlap.score >= FLAGGED
    return overlap.score >= (_NAMED_DIFFERENCE if overlap.reason else _VAGUE_LIKENESS)


def _describe(
    overlap: Overlap, other: Known, known: Known, earlier: str, later: str
) -> str:
    verb = "may repeat" if overlap.kind == "duplicate" else "may contradict"
    verb = "repeats" if comparable(earlier) == comparable(later) else verb
    where = "line " if other.layer == known.layer else f"{other.layer.label}:"
    reason = f" ({overlap.reason})" if overlap.reason else ""
    return f'{verb} {where}{other.entry.start + 1}{reason}: "{shorten(earlier, 80)}"'
