"""A suggested change to memory, cleaned so that what a person sees is exactly what gets written."""

import re
from dataclasses import dataclass, replace

from memrato.errors import MemratoError
from memrato.memory import layers
from memrato.memory.change import Action, Change
from memrato.system.hashes import short_hash
from memrato.text.markdown.blocks import without_comments
from memrato.text.private_spans import private_spans
from memrato.text.secrets import find_secrets, redact
from memrato.text.strings import comparable, one_line, shorten

MAX_TEXT = 2000
DEFAULT_SECTION = "Notes"
DEFAULT_LAYER = layers.PROJECT
_LEADING_MARKS = re.compile(r"(?:(?:[-*+•]|#{1,6}|\[[ xX]\]) +)+")


@dataclass(frozen=True)
class Evidence:
    quote: str
    speaker: str = ""
    """`user` or `agent`."""
    date: str = ""
    session: str = ""


@dataclass(frozen=True)
class Proposal:
    action: Action
    section: str
    text: str
    """The new entry; for a retire, the entry itself or the reason."""
    target: str = ""
    layer: str = DEFAULT_LAYER
    confidence: float | None = None
    evidence: Evidence | None = None
    branch: str = ""
    source: str = ""
    """Who made it, when the distiller did not: the agent, an import, a teammate."""
    details: tuple[str, ...] = ()
    """Lines of the queue that memrato has no meaning for."""

    @property
    def id(self) -> str:
        content = "\n".join(
            (
                self.action,
                self.layer,
                *map(comparable, (self.section, self.text, self.target)),
            )
        )
        return short_hash(content, digits=8)

    @property
    def gist(self) -> str:
        """Equal for two proposals that say the same, wherever they would file it."""
        return (
            f"retire\n{comparable(self.target)}"
            if self.action == "retire"
            else comparable(self.text)
        )

    @property
    def change(self) -> Change:
        return Change(self.action, self.section, self.text, self.target)

    def cleaned(self) -> "Proposal":
        evidence = self.evidence and Evidence(
            shorten(_line(self.evidence.quote), 500),
            self.evidence.speaker,
            self.evidence.date,
            re.sub(r"[^\w.-]", "", self.evidence.session),
        )
        return replace(
            self,
            section=_section_name(self.section) or DEFAULT_SECTION,
            text=entry_text(self.text or self.target),
            target=_line(self.target),
            evidence=evidence,
            branch=one_line(self.branch),
            source=_line(self.source),
        )


def entry_text(text: str) -> str:
    """One line with no secret, and nothing that markdown would hide or take for structure."""
    line = one_line(without_comments(_line(text)))
    marks = _LEADING_MARKS.match(line)
    return line[marks.end() :] if marks else line


def typed_entry(typed: str) -> str:
    """What a person typed, on one line and without its list dash. Where more would change, it is refused."""
    line = one_line(typed).removeprefix("- ")
    check_text(line)
    _check_as_typed(typed, "entry")
    if one_line(without_comments(line)) != line:
        raise MemratoError(
            "The entry holds an HTML comment, which the agent would not be given. Take it out."
        )
    if marks := _LEADING_MARKS.match(line):
        raise MemratoError(
            f"Markdown would take the opening `{marks[0].strip()}` for a heading or a list. "
            "Put it in backticks, or leave it out."
        )
    if any(span not in line for span in re.findall(r"`[^`\n]*`", typed)):
        raise MemratoError(
            "An entry cannot keep a tab or several spaces in its code. Edit the file instead."
        )
    return line


def typed_section(typed: str) -> str:
    """The heading that a person named, or a refusal where it would be filed under another."""
    _check_as_typed(typed, "section")
    name = _section_name(typed)
    if name != one_line(typed).lstrip("# ").rstrip(": "):
        raise MemratoError(
            "A section's name has at most 80 characters, and no `*`, `<` or `>`. Rename it."
        )
    return name or DEFAULT_SECTION


def _check_as_typed(typed: str, what: str) -> None:
    if private_spans(typed):
        raise MemratoError(
            f"The {what} holds a <private> span, which the agent would not be given. "
            "Take it out, or put the tag in backticks if you only mean to name it."
        )
    line = one_line(typed)
    if secrets := find_secrets(typed) or find_secrets(line):
        raise MemratoError(
            f"The {what} seems to hold a secret ({secrets[0].kind}) at character {secrets[0].start + 1}, so "
            "it was not stored. Say where the value is kept instead, or reword it if it is no secret."
        )
    if line != " ".join(typed.split()):
        raise MemratoError(
            f"The {what} holds an invisible or control character. Type it again without."
        )


def check_text(text: str) -> None:
    if not re.search(r"\w", text):
        raise MemratoError("The entry is empty. Give the fact as one sentence.")
    if len(text) > MAX_TEXT:
        raise MemratoError(
            f"An entry is one fact of at most {MAX_TEXT:,} characters. Split or shorten it."
        )


def _section_name(text: str) -> str:
    """Without what would end the queue's bold text or a heading's marks. `C#` keeps its sign."""
    name = _line(re.sub(r"[*<>]", "", _line(text))).lstrip("#: ")
    return shorten(re.sub(r"(?::| #+| )+$", "", name[:200]), 80)


def _line(text: str) -> str:
    return one_line(redact(text))
