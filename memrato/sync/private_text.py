"""Taking a note's <private> spans out for a commit, and putting them back afterwards.

A commit has no trace of a span, not even of its place. The file on this machine is the
only record, so a span is put into another machine's version by finding its line again.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from memrato.notes import notes
from memrato.system.git.runner import as_bytes, as_text
from memrato.text import similarity
from memrato.text.alignment import Alignment
from memrato.text.patterns import lazy_pattern
from memrato.text.private_spans import private_spans

# Cutting a span out of JSON or the like could break the file.
_PROSE = (*notes.SUFFIXES, ".markdown", ".txt", ".org", ".rst")
# What starts a list item, a task, a quotation or a heading.
_MARKUP = lazy_pattern(r"(?:[\s>#*+-]|\d+[.)]|\[[ xX]\])*")
_TOKEN = lazy_pattern(r"(?s)\w+|.")
_ALIKE = 0.5


@dataclass
class _Line:
    """A line of the note. A line break inside a span does not end it."""

    public: str = ""
    spans: list[tuple[int, str]] = field(default_factory=list)
    """The column in `public` and the text of each span."""

    @property
    def is_private(self) -> bool:
        """Tell whether nothing is left without the spans, or only an empty bullet."""
        return bool(self.spans and _MARKUP.fullmatch(self.public))

    def whole(self) -> str:
        text, resume = "", 0
        for column, span in sorted(self.spans, key=lambda span: span[0]):
            text += self.public[resume:column] + span
            resume = column
        return text + self.public[resume:]


class SplitNote:
    """A note, split into its public text and its private spans.

    A span that the `published` version has, say from a teammate, is ordinary text.
    """

    def __init__(self, name: str, content: bytes, published: bytes = b"") -> None:
        self._name, self._content, self._published = name, content, published
        self.public = content
        self.spans: list[str] = []
        self.unclosed: str | None = None
        """The last span, if it has no closing tag and so runs to the note's end."""
        self._lines: list[_Line] = []
        # UTF-16 has zero bytes, and a cut there could fall inside a character.
        if name.lower().endswith(_PROSE) and b"\0" not in content:
            self._split(as_text(content), as_text(published).replace("\r\n", "\n"))

    def _split(self, text: str, published: str) -> None:
        places = [
            (start, end)
            for start, end in private_spans(text)
            if text[start:end].replace("\r\n", "\n") not in published
        ]
        if not places:
            return
        self.spans = [text[start:end] for start, end in places]
        if places[-1][1] > len(text):
            self.unclosed = self.spans[-1]
        self._lines = _lines(text, places)
        self.public = as_bytes(
            "".join(line.public for line in self._lines if not line.is_private)
        )

    def around(self, edited: bytes) -> bytes | None:
        """Put the spans into another version of the public text.

        Returns None if they would not stay private there.
        """
        if not self.spans:
            return edited
        if edited == self.public:
            return self._content
        newline = "\r\n" if b"\r\n" in (edited or self._content) else "\n"
        text = _put_back(self._lines, as_text(edited), newline, bool(self.unclosed))
        whole = as_bytes(text)
        # The other version may hold a tag or a backtick that changes what ours mean.
        public = SplitNote(self._name, whole, self._published).public
        return whole if _without_spaces(public) == _without_spaces(edited) else None


def _lines(text: str, places: list[tuple[int, int]]) -> list[_Line]:
    lines, resume = [_Line()], 0
    for start, end in places:
        _extend(lines, text[resume:start])
        line, span = lines[-1], text[start:end]
        # A span that ends a word takes the space before it, so that none dangles.
        stands_apart = not text[end : end + 1].strip()
        follows_a_span = line.spans and line.spans[-1][0] == len(line.public)
        if stands_apart and line.public.endswith(" ") and not follows_a_span:
            line.public, span = line.public[:-1], f" {span}"
        line.spans.append((len(line.public), span))
        resume = end
    _extend(lines, text[resume:])
    return [line for line in lines if line.public or line.spans]


def _extend(lines: list[_Line], text: str) -> None:
    for part in _split_lines(text):
        lines[-1].public += part
        if part.endswith("\n"):
            lines.append(_Line())


def _put_back(lines: list[_Line], edited: str, newline: str, unclosed: bool) -> str:
    """Return the edited text with the spans of these lines in it."""
    ending: list[_Line] = []
    if unclosed:  # Anywhere but at the end, it would swallow what follows it.
        *lines, last = lines
        *closed_spans, (_, open_span) = last.spans
        lines.append(_Line(last.public, closed_spans))
        ending.append(_Line("", [(0, open_span.lstrip())]))
    edited_lines = [_Line(text) for text in _split_lines(edited)]
    texts = [line.whole() for line in _with_spans(lines, edited_lines) + ending]
    ended = [text if text.endswith("\n") else text + newline for text in texts[:-1]]
    return "".join(ended + texts[-1:])


def _with_spans(lines: list[_Line], edited: list[_Line]) -> list[_Line]:
    """Put each span into its edited line, or else after the nearest one above it."""
    found = _find_again(lines, edited)
    # By the index of the edited line that they follow, where -1 is the top.
    following: dict[int, list[_Line]] = defaultdict(list)
    above = min(found.values(), default=len(edited)) - 1
    for index, line in enumerate(lines):
        if index in found:
            above = found[index]
            new = edited[above]
            new.spans = [
                (_column(line.public, new.public, column), span)
                for column, span in line.spans
            ]
        elif line.spans:
            following[above].append(line if line.is_private else _spans_alone(line))
    ordered = list(following[-1])
    for index, line in enumerate(edited):
        ordered += [line, *following[index]]
    return ordered


def _find_again(lines: list[_Line], edited: list[_Line]) -> dict[int, int]:
    """Return the new index of each public line that is left, even moved or reworded."""
    old = {
        index: line.public.rstrip()
        for index, line in enumerate(lines)
        if not line.is_private
    }
    new = {index: line.public.rstrip() for index, line in enumerate(edited)}
    found = _in_place(old, new)
    found |= _moved(*_unmatched(old, new, found))
    gone, added = _unmatched(old, new, found)
    # Comparing wording is slow, so it is done only for the lines that place a span.
    anchors = _anchors(lines)
    gone = {index: text for index, text in gone.items() if index in anchors}
    for new_index, old_index in similarity.rewordings(gone, added, _ALIKE).items():
        found[old_index] = new_index
    return found


def _in_place(old: dict[int, str], new: dict[int, str]) -> dict[int, int]:
    """Match the lines that a diff would leave as they are."""
    old_indexes = list(old)
    alignment = Alignment(list(old.values()), list(new.values()))
    return {
        old_indexes[start + offset]: new_start + offset
        for start, new_start, size in alignment.get_matching_blocks()
        for offset in range(size)
    }


def _unmatched(
    old: dict[int, str], new: dict[int, str], found: dict[int, int]
) -> tuple[dict[int, str], dict[int, str]]:
    """Return the old lines, apart from blank ones, and the new that lack a match."""
    taken = set(found.values())
    gone = {index: text for index, text in old.items() if text and index not in found}
    return gone, {index: text for index, text in new.items() if index not in taken}


def _moved(gone: dict[int, str], added: dict[int, str]) -> dict[int, int]:
    """Match the lines that have the very same text, from the top down."""
    places = defaultdict(list)
    for index, text in added.items():
        places[text].append(index)
    return {index: places[text].pop(0) for index, text in gone.items() if places[text]}


def _anchors(lines: list[_Line]) -> set[int]:
    """Return the index of each line that has a span in it, or just below it."""
    return {
        index - 1 if line.is_private else index
        for index, line in enumerate(lines)
        if line.spans
    }


def _column(old: str, new: str, column: int) -> int:
    """Return the column in the new line that follows the same word as in the old."""
    before = _TOKEN.findall(old[:column])
    old_tokens = before + _TOKEN.findall(old[column:].rstrip("\r\n"))
    new_tokens = _TOKEN.findall(new.rstrip("\r\n"))
    steps = SequenceMatcher(None, old_tokens, new_tokens, autojunk=False).get_opcodes()
    for kind, start, end, new_start, new_end in steps:
        if start < len(before) <= end:
            count = new_start + len(before) - start if kind == "equal" else new_end
            return len("".join(new_tokens[:count]))
    return 0


def _spans_alone(line: _Line) -> _Line:
    """Return what stays of a line that the other machine deleted: spans and bullet."""
    markup = _MARKUP.match(line.public)
    start = markup[0].rstrip() if markup else ""
    spans = " ".join(span.lstrip() for _, span in line.spans)
    ending = line.public[len(line.public.rstrip("\r\n")) :]
    return _Line(start + ending, [(len(start), f" {spans}" if start else spans)])


def _without_spaces(content: bytes) -> bytes:
    return b"".join(content.split())


def _split_lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)
