"""The person's own messages, and what can be counted about the way they are written."""

import json
import re
from typing import NamedTuple

from memrato.archive.database import Archive
from memrato.archive.passages import LAST_NUMBER, NUMBER_BITS
from memrato.archive.queries import Archived
from memrato.insights.usage import ALL_TIME, Window

# Habits change, and a long history must not make a report slow.
_NEWEST_SESSIONS = 2000
_SHORT_WORDS = 5
_COURTESY = re.compile(r"(?i)\b(?:please|pls|thanks|thank you|thx)\b")


class PersonMessage(NamedTuple):
    session: Archived
    text: str
    is_reply: bool
    """Whether the agent had spoken or acted before it."""


class Writing(NamedTuple):
    messages: int
    median_words: int
    short_percent: int
    """Of five words or fewer."""
    question_percent: int
    lower_case_percent: int
    courteous_percent: int


def written(
    archive: Archive, sessions: list[Archived], window: Window
) -> list[PersonMessage]:
    """Oldest first, and once each although forks repeat them. Scripts and agents write no one's messages."""
    query = """
        SELECT text, details,
               id > (SELECT min(id) FROM passages WHERE id BETWEEN ?1 AND ?2 AND speaker = 'agent')
        FROM passages WHERE id BETWEEN ?1 AND ?2 AND speaker = 'user' AND text != ''
    """
    found: dict[str, PersonMessage] = {}
    for session in [each for each in sessions if not (each.parent or each.headless)][
        -_NEWEST_SESSIONS:
    ]:
        first = session.item << NUMBER_BITS
        for text, details, is_reply in archive.execute(
            query, [first, first + LAST_NUMBER]
        ):
            # The details begin with the turn's id and time, which a fork keeps.
            if details not in found and (
                window == ALL_TIME or window.holds(json.loads(details)[1])
            ):
                found[details] = PersonMessage(session, text, bool(is_reply))
    return list(found.values())


def writing(messages: list[PersonMessage]) -> Writing:
    texts = [message.text for message in messages]
    lengths = sorted(len(text.split()) for text in texts)
    counts = (
        sum(length <= _SHORT_WORDS for length in lengths),
        sum("?" in text or "？" in text for text in texts),
        sum(text[0].islower() for text in texts),
        sum(bool(_COURTESY.search(text)) for text in texts),
    )
    return Writing(
        len(texts),
        lengths[len(lengths) // 2] if lengths else 0,
        *(round(100 * count / (len(texts) or 1)) for count in counts),
    )
