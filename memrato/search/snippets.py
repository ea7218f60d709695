"""Cut a passage down to the words around its matches."""

from typing import NamedTuple

from memrato.archive.database import Archive
from memrato.archive.fulltext import TOKENIZER, original, searchable
from memrato.text.strings import one_line

_LENGTH = 200
_LEAD = 50
_OPEN, _CLOSE = "\ue000", "\ue001"


class Snippet(NamedTuple):
    text: str
    highlights: list[tuple[int, int]]


def cut(archive: Archive, texts: list[str], match: str) -> list[Snippet]:
    """The index keeps no text, so a small one in memory marks the matches, by the same rules."""
    marked = dict(
        enumerate(
            searchable(text.replace(_OPEN, "").replace(_CLOSE, "")) for text in texts
        )
    )
    if match and texts:
        archive.execute("PRAGMA temp_store = MEMORY")
        with archive:
            archive.execute(
                f"CREATE VIRTUAL TABLE temp.shown USING fts5 (text, tokenize = '{TOKENIZER}')"
            )
            archive.executemany(
                "INSERT INTO shown (rowid, text) VALUES (?, ?)", marked.items()
            )
            query = "SELECT rowid, highlight(shown, 0, ?, ?) FROM shown(?)"
            marked.update(archive.execute(query, [_OPEN, _CLOSE, match]))
            archive.execute("DROP TABLE shown")
    return [_window(*_unmarked(one_line(original(text)))) for text in marked.values()]


def _unmarked(marked: str) -> tuple[str, list[tuple[int, int]]]:
    first, *pieces = marked.split(_OPEN)
    spans, at = [], len(first)
    for piece in pieces:
        spans.append((at, at + piece.find(_CLOSE)))
        at += len(piece) - 1
    return marked.replace(_OPEN, "").replace(_CLOSE, ""), spans


def _window(text: str, spans: list[tuple[int, int]]) -> Snippet:
    focus = _focus(text, spans)
    start = max(min(focus - _LEAD, len(text) - _LENGTH), 0)
    end = start + _LENGTH
    if start:
        start = text.find(" ", start, focus) + 1 or start
    if end < len(text):
        end = max(text.rfind(" ", end - 30, end), 0) or end
    opening, closing = "…" * bool(start), "…" * (end < len(text))
    shift = len(opening) - start
    inside = [
        (first + shift, min(last, end) + shift)
        for first, last in spans
        if start <= first < end
    ]
    return Snippet(opening + text[start:end] + closing, inside)


def _focus(text: str, spans: list[tuple[int, int]]) -> int:
    """The match that most other words follow closely. One that occurs seldom counts for more."""
    words = [text[first:last].lower() for first, last in spans]
    worth = {word: 1 + 1 / words.count(word) for word in set(words)}

    def richness(at: int) -> float:
        near = range(at, min(at + 12, len(spans)))
        return sum(
            map(
                worth.__getitem__,
                {
                    words[n]
                    for n in near
                    if spans[n][1] - spans[at][0] < _LENGTH - _LEAD
                },
            )
        )

    return spans[max(range(len(spans)), key=richness)][0] if spans else 0
