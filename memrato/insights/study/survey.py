"""The part of a study that code counts."""

from typing import NamedTuple

from memrato.archive import database as archives
from memrato.archive.access import Access
from memrato.archive.database import Archive
from memrato.archive.queries import Archived
from memrato.errors import MemratoError
from memrato.insights import corrections, messages, queues, usage
from memrato.insights.corrections import Correction
from memrato.insights.messages import Writing
from memrato.insights.usage import Activity, Window
from memrato.search import indexer
from memrato.search.indexer import QUIET, Observer
from memrato.text.secrets import redact
from memrato.text.strings import one_line

_LONGEST_QUESTION = 1000


class Survey(NamedTuple):
    access: Access
    window: Window
    sessions: list[Archived]
    """Oldest first, without subagents."""
    usage: Activity
    writing: Writing
    corrections: list[Correction]


def question(text: str) -> str:
    """Check a question, and return it as it is kept, shown and sent."""
    cleaned = one_line(redact(text))
    if not any(map(str.isalnum, cleaned)):
        raise MemratoError(
            'The question is empty. Give one, such as "what do I keep correcting?".'
        )
    if len(cleaned) > _LONGEST_QUESTION:
        raise MemratoError(
            f"The question is over {_LONGEST_QUESTION:,} characters. Shorten it."
        )
    return cleaned


def take(access: Access, window: Window, observer: Observer = QUIET) -> Survey:
    def work(archive: Archive) -> Survey:
        projects = set(indexer.catch_up(archive, access, observer).areas.values())
        archives.begin_snapshot(archive)
        sessions = usage.sessions_in(archive, access, window)
        written = messages.written(archive, sessions, window)
        return Survey(
            access,
            window,
            [session for session in sessions if not session.parent],
            usage.measure(archive, sessions),
            messages.writing(written),
            corrections.recorded(archive, queues.visible(access, projects), sessions),
        )

    return indexer.with_archive(work, observer)
