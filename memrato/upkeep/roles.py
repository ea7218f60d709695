"""What a note is for, by its path in the store.

Projects and areas may each be a folder of notes, or the sections of one file.
"""

import re
from typing import Literal

Role = Literal[
    "protected",
    "conflict",
    "index",
    "archive",
    "inbox",
    "daily",
    "project",
    "area",
    "note",
]

_ROLES: dict[Role, str] = {
    "conflict": r"(local/)?conflicts/.*",
    "protected": r"(global|scope|glossary|project|local)\.mdx?"
    r"|(identity|preferences|me|about([-_ ]me)?)\.mdx?"
    r"|maintenance/.*"
    r"|(.*/)?((user|my)[-_ ])?profile(\.mdx?|/.*)"
    r"|(.*/)?feedback([-_ /].*|\.mdx?)"
    r"|(.*/)?(readme|claude|agents|gemini)\.md",
    "index": r"(memory|index)\.md",
    "archive": r"archives?(\.md|/.*)|inbox/processed/.*",
    "inbox": r"inbox/.*",
    "daily": r"daily/.*",
    "project": r"projects(\.md|/.*)",
    "area": r"areas(\.md|/.*)",
}
_PATTERN = re.compile(
    "|".join(f"(?P<{role}>{pattern})" for role, pattern in _ROLES.items()),
    re.IGNORECASE,
)
# Gives a matched group's name the type `Role`.
_BY_GROUP: dict[str | None, Role] = {role: role for role in _ROLES}

TOPICS = ("project", "area", "note")
"""The roles of the notes that are meant to stay current."""


def of(name: str, kind: str = "") -> Role:
    """`kind` is the front matter's `type`."""
    match = _PATTERN.fullmatch(name)
    role = _BY_GROUP[match.lastgroup] if match else "note"
    if role != "conflict" and kind.lower() in ("user", "profile", "feedback"):
        return "protected"
    return role


def is_list(name: str) -> bool:
    """A file with a section for each project, area or resource."""
    return name.lower() in ("projects.md", "areas.md", "resources.md")
