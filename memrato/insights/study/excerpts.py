"""One session as the model reads it: its numbers, its digest, and the person's words in their context."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

from memrato.archive.queries import Archived
from memrato.insights import corrections, measures, usage
from memrato.insights.usage import NamedSession
from memrato.model.exchange import escaped
from memrato.text.strings import one_line, shorten
from memrato.text.terms import terms
from memrato.transcripts.session import Turn

T = TypeVar("T")

_OUR_TAGS = (
    "session",
    "sessions",
    "about",
    "digest",
    "person",
    "agent",
    "failed",
    "known",
    "figures",
    "question",
)
_PERSON_LENGTH, _AGENT_LENGTH, _DIGEST_LENGTH = 900, 400, 700
_MOST_FAILURES = 3
_NOTHING = Turn("", "agent")


class Excerpt(NamedTuple):
    session: NamedSession
    turns: list[Turn]
    """All of the window's, to look a quote up in."""
    messages: int
    """How many of the person's the text holds."""
    text: str


class _Exchange(NamedTuple):
    """A message of the person's, after the end of what it answers."""

    said: str
    text: str


def excerpt(
    session: Archived,
    name: NamedSession,
    turns: list[Turn],
    wanted: set[str],
    room: int,
) -> Excerpt:
    """In about `room` bytes. Corrections, and messages with `wanted` terms, are the last to be left out."""
    exchanges = _exchanges(turns)
    opening = f'<session id="{name.short_id}">\n{_about(session, name)}'
    room -= len(opening.encode())
    order = spread(range(len(exchanges)))
    if sum(len(each.text.encode()) for each in exchanges) > room:
        order.sort(key=lambda at: not _stands_out(exchanges[at].said, wanted))
    kept: list[int] = []
    for at in order:
        if (size := len(exchanges[at].text.encode())) <= room or not kept:
            kept.append(at)
            room -= size
    lines = [
        "[...]\n" * (at > before + 1) + exchanges[at].text
        for before, at in pairwise([-1, *sorted(kept)])
    ]
    messages = sum(bool(exchanges[at].said) for at in kept)
    return Excerpt(name, turns, messages, f"{opening}{''.join(lines)}</session>\n")


def spread(items: Sequence[T]) -> list[T]:
    """In an order whose every beginning samples the whole evenly."""
    return [
        items[at] for at in sorted(range(len(items)), key=lambda at: f"{at:032b}"[::-1])
    ]


def element(tag: str, text: str) -> str:
    """No text can close its element, and so pose as another speaker's or session's."""
    return f"<{tag}>{escaped(text, *_OUR_TAGS)}</{tag}>\n" if text else ""


def _about(session: Archived, name: NamedSession) -> str:
    figures = usage.figures(session)
    numbers = [
        f"{each.name.lower()} {each.shown(figures)}"
        for each in measures.ALL[1:]
        if each.value(figures)
    ]
    project = usage.project_labels([session.project])[session.project]
    digest = session.digest or {}
    told = " ".join(
        [
            digest.get("summary", ""),
            *digest.get("learned", []),
            *digest.get("abandoned", []),
        ]
    )
    return element("about", "; ".join([name.date, project, *numbers])) + element(
        "digest", shorten(told, _DIGEST_LENGTH)
    )


def _exchanges(turns: list[Turn]) -> list[_Exchange]:
    found = []
    answer, failed = "", []
    for turn in [*turns, _NOTHING]:
        if turn.speaker == "agent" and turn is not _NOTHING:
            answer = turn.text or answer
            failed += [
                f"{call.name} {call.command or call.path}"
                for call in turn.tools
                if call.failed
            ]
        elif turn.text or (turn is _NOTHING and (answer or failed)):
            lines = [
                element("failed", shorten(one_line(each), 120))
                for each in failed[:_MOST_FAILURES]
            ]
            lines.append(element("agent", _ends(answer, _AGENT_LENGTH)))
            lines.append(element("person", _ends(turn.text, _PERSON_LENGTH)))
            found.append(
                _Exchange(turn.text[:_PERSON_LENGTH], "".join(dict.fromkeys(lines)))
            )
            answer, failed = "", []
    return found


def _ends(text: str, length: int) -> str:
    return (
        text
        if len(text) <= length
        else f"{text[: length // 2]} [...] {text[-length // 2 :]}"
    )


def _stands_out(said: str, wanted: set[str]) -> bool:
    return corrections.has_cue(said) or not wanted.isdisjoint(terms(said))
