"""Taking a note's <private> spans out for a commit, and putting them back into another machine's version.

A commit has no trace of a span, not even of its place. The file on this machine is the only record, so a
span is put back by finding its line again.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from memrato.notes import notes
from memrato.text import similarity
from memrato.text.alignment import Alignment
from memrato.text.private_spans import private_spans

# Cutting a span out of JSON or the like could break the file.
_PROSE = (*notes.SUFFIXES, ".markdown", ".txt", ".org", ".rst")
# What starts a list item, a task, a quotation or a heading.
_MARKUP = re.compile(r"(?:[\s>#*+-]|\d+[.)]|\[[ xX]\])*")
_TOKEN = re.compile(r"(?s)\w+|.")
_ALIKE = 0.5


@dataclass
class _Line:
    """A line of the note, where a span counts as one character however many lines it has."""

    public: str = ""
    spans: list[tuple[int, str]] = field(default_factory=list)
    """Each with its place in `public`."""

    @property
    def is_private(self) -> bool:
        """An empty bullet is not worth sending."""
        return bool(self.spans and _MARKUP.fullmatch(self.public))

    def whole(self) -> str:
        text, resume = "", 0
        for column, span in sorted(self.spans, key=lambda span: span[0]):
            text += self.public[resume:column] + span
            resume = column
        return text + self.public[resume:]


class SplitNote:
    def __init__(self, name: str, content: bytes, published: bytes = b"") -> None:
        """A span that the `published` version has, say from a teammate, is ordinary text."""
        self._name, self._content, self._published = name, content, published
        self.public = content
        self.spans: list[str] = []
        self.unclosed = ""
        """The last span, if it runs to the end of the note for want of a closing tag."""
        self._lines: list[_Line] = []
        # UTF-16 has zero bytes, and a cut there could fall inside a character.
        if name.lower().endswith(_PROSE) and b"\0" not in content:
            self._split(_decoded(content), _decoded(published).replace("\r\n", "\n"))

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
        self.public = _encoded(
            "".join(line.public for line in self._lines if not line.is_private)
        )

    def around(self, edited: bytes) -> bytes | None:
        """Another version of the public text, with the spans in it. None if they would not stay private."""
        if not self.spans:
            return edited
        if edited == self.public:
            return self._content
        newline = "\r\n" if b"\r\n" in (edited or self._content) else "\n"
        whole = _encoded(
            _put_back(self._lines, _decoded(edited), newline, bool(self.unclosed))
        )
        # The other version may hold a tag or a backtick that changes what ours mean.
        public = SplitNote(self._name, whole, self._published).public
        return whole if _without_spaces(public) == _without_spaces(edited) else None


def _lines(text: str, places: list[tuple[int, int]]) -> list[_Line]:
    lines, resume = [_Line()], 0
    for start, end in places:
        _extend(lines, text[resume:start])
        line, span = lines[-1], text[start:end]
        # A span that stands apart takes the space before it along, so that none is left dangling.
        stands_apart = not text[end : end + 1].strip()
        in_spaces = line.spans and line.spans[-1][0] == len(line.public)
        if stands_apart and line.public.endswith(" ") and not in_spaces:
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
    ending: list[_Line] = []
    if unclosed:  # Anywhere but at the end, it would swallow what follows it.
        *lines, last = lines
        lines.append(_Line(last.public, last.spans[:-1]))
        ending.append(_Line("", [(0, last.spans[-1][1].lstrip())]))
    result = [_Line(text) for text in _split_lines(edited)]
    found = _find_again(lines, result)
    # What has no line to go into follows the nearest line above it that is left.
    following: dict[int, list[_Line]] = defaultdict(list)
    above = min(found.values(), default=len(result)) - 1
    for index, line in enumerate(lines):
        if index in found:
            above = found[index]
            new = result[above]
            new.spans = [
                (_column(line.public, new.public, column), span)
                for column, span in line.spans
            ]
        elif line.spans:
            following[above].append(line if line.is_private else _spans_alone(line))
    ordered = list(following[-1])
    for index, line in enumerate(result):
        ordered += [line, *following[index]]
    texts = [line.whole() for line in (*ordered, *ending)]
    closed = [text if text.endswith("\n") else text + newline for text in texts[:-1]]
    return "".join(closed + texts[-1:])


def _find_again(lines: list[_Line], edited: list[_Line]) -> dict[int, int]:
    """The new index of each public line that is still there, though moved or reworded."""
    public = [index for index, line in enumerate(lines) if not line.is_private]
    old = [lines[index].public.rstrip() for index in public]
    new = [line.public.rstrip() for line in edited]
    found: dict[int, int] = {}
    for start, new_start, size in Alignment(old, new).get_matching_blocks():
        found |= {start + offset: new_start + offset for offset in range(size)}
    free = set(range(len(new))) - set(found.values())
    lost = [at for at in range(len(old)) if at not in found and old[at]]
    for at in lost:
        if moved := [place for place in free if new[place] == old[at]]:
            found[at] = min(moved)
            free.remove(found[at])
    # Comparing wording is slow, so it is done only for a line that has a span in it or just below it.
    anchors = {
        index - 1 if line.is_private else index
        for index, line in enumerate(lines)
        if line.spans
    }
    gone = {at: old[at] for at in lost if at not in found and public[at] in anchors}
    come = {place: new[place] for place in sorted(free)}
    for place, at in similarity.rewordings(gone, come, _ALIKE).items():
        found[at] = place
    return {public[at]: place for at, place in found.items()}


def _column(old: str, new: str, column: int) -> int:
    """Where the place in the old line is in the new one: after the word that it followed."""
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
    """For a line that the other machine deleted. A list item stays one."""
    markup = _MARKUP.match(line.public)
    start = markup[0].rstrip() if markup else ""
    spans = " ".join(span.lstrip() for _, span in line.spans)
    ending = line.public[len(line.public.rstrip("\r\n")) :]
    return _Line(start + ending, [(len(start), f" {spans}" if start else spans)])


def _without_spaces(content: bytes) -> bytes:
    return b"".join(content.split())


def _split_lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _decoded(content: bytes) -> str:
    return content.decode(errors="surrogateescape")


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
