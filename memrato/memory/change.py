"""One add, replace, retire or confirmation, and what it does to a document."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from memrato.errors import MemratoError
from memrato.memory import confirmation
from memrato.text.markdown.blocks import Block
from memrato.text.markdown.code import FENCE_MARKS
from memrato.text.markdown.document import Document
from memrato.text.strings import comparable, shorten

Action = Literal["add", "replace", "retire"]


class Inapplicable(MemratoError):
    """The file is not as the change expects."""


@dataclass(frozen=True)
class Change:
    action: Action | Literal["confirm"]
    section: str
    text: str
    """For a confirmation, its date."""
    target: str = ""
    """The entry that is replaced, retired or confirmed."""

    def apply(
        self,
        document: Document,
        label: str,
        add: Callable[[Document, str, str], str] = Document.add,
    ) -> str:
        """The new text. Adding or replacing a second time changes nothing, so a crash can be retried."""
        if document.disputed:
            raise Inapplicable(
                f"{label}:{document.disputed[0] + 1} has conflict markers. Resolve them first."
            )
        present = self.action in ("add", "replace") and document.find(self.text)
        if self.action == "add":
            return document.text if present else add(document, self.section, self.text)
        if not (entry := document.find(self.target)):
            if present:
                return document.text
            raise Inapplicable(
                f'"{shorten(self.target, 80)}" is not in {label} on this branch. '
                "Switch to the branch that has it, or reject the proposal."
            )
        if self.action == "confirm":
            return _confirmed(document, entry, self.text)
        if self.action == "retire" or (
            present and comparable(self.text) != comparable(self.target)
        ):
            return document.remove(entry)
        return document.replace(
            replace(entry, raw=confirmation.removed(entry.raw)), self.text
        )

    def is_made_in(self, document: Document) -> bool:
        old = document.find(self.target) if self.target else None
        if self.action == "retire":
            return not old
        if self.action == "confirm":
            return bool(old and confirmation.day(old.raw) >= self.text)
        new = document.find(self.text)
        return bool(new) and old in (None, new)


def _confirmed(document: Document, entry: Block, day: str) -> str:
    """On the entry's first line that does not end inside code or a comment, else on a line of its own."""
    lines, mark = confirmation.removed(entry.raw).split("\n"), confirmation.mark(day)
    for at, line in enumerate(lines):
        so_far = "\n".join(lines[: at + 1])
        if not (
            so_far.count("`") % 2
            or so_far.count("<!--") > so_far.count("-->")
            or any(fence in line for fence in FENCE_MARKS)
        ):
            # Only at the entry's end does a space before the comment go unseen by the agent.
            lines[at] += f" {mark}" if at == len(lines) - 1 else mark
            return document.splice(entry.start, entry.end, lines)
    indent = " " * (len(lines[0]) - len(lines[0].lstrip()) + 2)
    return document.splice(entry.start, entry.end, [*lines, indent + mark])
