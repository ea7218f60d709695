"""The model's plan, and the faults for which all of it is refused."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from memrato.errors import MemratoError
from memrato.notes import notes
from memrato.notes.stores import Store
from memrato.proposals.proposal import entry_text
from memrato.text.strings import one_line, shorten
from memrato.upkeep import roles

SCHEMA = "maintain-plan"
_ALWAYS_ALLOWED, _MOST_REMOVALS = 3, 25
_LONGEST_PATH_BYTES = 240


@dataclass(frozen=True)
class Action:
    action: str
    source: str
    target: str = ""
    section: str = ""
    """The part of the source that moves; all of it if empty."""
    heading: str = ""
    """Where in the target the text goes."""
    summary: tuple[str, ...] = ()
    reason: str = ""
    original: str = ""
    """Where the source is kept, when its text was copied into another note."""

    def __str__(self) -> str:
        source = f"{self.source} § {self.section}" if self.section else self.source
        target = f"{self.target} § {self.heading}" if self.heading else self.target
        described = f"{self.action.replace('_', ' ')} {source}"
        return f"{described} → {target}" if target else described

    def with_(self, **changes: Any) -> "Action":
        return dataclasses.replace(self, **changes)


def parse(reply: dict[str, Any]) -> list[Action]:
    """Read the model's reply. Its own words become single lines that hide nothing."""
    return [
        Action(
            action=item["action"],
            source=_path(item["source"]),
            target=_path(item.get("target", "")),
            section=one_line(item.get("section", "")).lstrip("# "),
            heading=shorten(entry_text(item.get("heading", "")), 80),
            summary=tuple(filter(None, map(entry_text, item.get("summary", ())))),
            reason=shorten(entry_text(item.get("reason", "")), 200),
        )
        for item in reply["actions"]
    ]


def most_removals(in_use: int) -> int:
    """How many notes or sections one run may take from their place."""
    return min(max(in_use // 4, _ALWAYS_ALLOWED), _MOST_REMOVALS)


def check(actions: list[Action], store: Store, most: int) -> None:
    """Refuse a plan that reaches outside the store, or removes too much."""
    names = [name for action in actions for name in (action.source, action.target)]
    for name in names:
        if name and not _is_inside(store, name):
            raise _refusal(
                f"it names {shorten(name, 100)!r}, which is outside the store's notes"
            )
    removals = sum(map(_is_removal, actions))
    if removals > most:
        raise _refusal(
            f"it takes {removals} notes from their place, and one run may take {most}"
        )


def _path(given: str) -> str:
    return given.strip().removeprefix("./").rstrip("/") or given.strip()


def _is_inside(store: Store, name: str) -> bool:
    if not name.isprintable() or len(name.encode()) > _LONGEST_PATH_BYTES:
        return False
    parts = name.split("/")
    has_drive = ":" in parts[0][:2]
    if has_drive or name.startswith("~") or "\\" in name or {"", "."} & set(parts):
        return False
    return notes.contains(store, store.folder / with_suffix(name))


def with_suffix(name: str) -> str:
    return name if not name or name.endswith(notes.SUFFIXES) else f"{name}.md"


def _is_removal(action: Action) -> bool:
    """Filing takes nothing out of use, unless it is into the archive."""
    if action.action == "file":
        return roles.of(with_suffix(action.target)) == "archive"
    return action.action != "roll_up"


def _refusal(cause: str) -> MemratoError:
    return MemratoError(
        f"The model's plan was refused: {cause}. Nothing was changed. Try again."
    )
