"""What the person says in session after session, as learning has recorded it."""

from typing import NamedTuple

from memrato.archive.database import Archive
from memrato.archive.queries import Archived
from memrato.insights.usage import NamedSession, named
from memrato.learning import repeat_ledger
from memrato.project import Place

_MOST_SHOWN = 10


class Correction(NamedTuple):
    text: str
    sessions: list[NamedSession]
    """Newest first."""


def recorded(
    archive: Archive, places: list[Place], sessions: list[Archived]
) -> list[Correction]:
    """Return those made in two or more of these sessions, the most widespread first."""
    newest_first = [session for session in reversed(sessions) if not session.parent]
    found = []
    for place in places:
        for repeat in repeat_ledger.read(place):
            ids = set(repeat.sessions)
            within = [session for session in newest_first if session.id in ids]
            if repeat.kind == "instruction" and len(within) > 1:
                found.append((repeat.entry or repeat.text, within))
    found.sort(key=lambda pair: len(pair[1]), reverse=True)
    return [
        Correction(text, [named(archive, session) for session in within])
        for text, within in found[:_MOST_SHOWN]
    ]
