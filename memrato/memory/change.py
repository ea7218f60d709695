"""One add, replace, retire or confirmation, and what it does to a document."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from memrato.errors import MemratoError
from memrato.memory import confirmation
from memrato.memory.details import Detail, attach
from memrato.text.markdown.blocks import Block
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
    """The entry that is replaced, retired or confirmed, sub-items and all."""
    details: tuple[Detail, ...] = ()

    @property
    def writes_entry(self) -> bool:
        return self.action in ("add", "replace")

    @property
    def markdown(self) -> str:
        """The entry that is written: its text, with its details as sub-items."""
        return attach(self.text, self.details)

    def apply(
        self,
        document: Document,
        label: str,
        add: Callable[[Document, str, str], str] = Document.add,
    ) -> str:
        """Return the document's new text. `label` names its file in an error.

        Adding or replacing a second time changes nothing, so a crash can be retried.
        """
        if document.disputed:
            raise Inapplicable(
                f"{label}:{document.disputed[0] + 1} has conflict markers. "
                "Resolve them first."
            )
        is_written = self.writes_entry and document.find(self.markdown) is not None
        if self.action == "add":
            if is_written:
                return document.text
            return add(document, self.section, self.markdown)
        entry = document.find(self.target)
        if entry:
            return self._apply_to(entry, document, is_written)
        if is_written:
            return document.text
        raise Inapplicable(
            f'"{shorten(self.target, 80)}" is not in {label} on this branch. '
            "Switch to the branch that has it, or reject the proposal."
        )

    def is_made_in(self, document: Document) -> bool:
        """Whether the document already is as this change would leave it."""
        old = document.find(self.target) if self.target else None
        if self.action == "retire":
            return not old
        if self.action == "confirm":
            return bool(old and confirmation.day(old.raw) >= self.text)
        new = document.find(self.markdown)
        return bool(new) and old in (None, new)

    def _apply_to(self, entry: Block, document: Document, is_written: bool) -> str:
        if self.action == "confirm":
            lines = confirmation.marked_lines(entry.raw, self.text)
            return document.splice(entry.start, entry.end, lines)
        is_written_elsewhere = is_written and (
            comparable(self.markdown) != comparable(self.target)
        )
        if self.action == "retire" or is_written_elsewhere:
            return document.remove(entry)
        unconfirmed = replace(entry, raw=confirmation.removed(entry.raw))
        return document.replace(unconfirmed, self.markdown)
