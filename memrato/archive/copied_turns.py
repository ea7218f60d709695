"""Count each turn once, although forks and subagents begin with a copy of another session's turns.

Sessions that share a landmark are a family. A turn belongs to the first of them that holds it, in an order
that depends only on the sessions, and not on which was archived first.
"""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import replace

from memrato.archive import queries, totals
from memrato.archive.database import Archive
from memrato.transcripts.session import COMPACTION, NO_TOKENS, Tokens, ToolCall, Turn

_RELATIVES = """
    SELECT theirs.item FROM landmarks AS ours CROSS JOIN landmarks AS theirs ON theirs.name = ours.name
    WHERE ours.item = ?
"""
_RANK = "SELECT parent != '', started, ended, key FROM items JOIN sessions ON item = id WHERE id = ?"


def add_landmarks(archive: Archive, item: int, names: Iterable[str]) -> None:
    archive.executemany(
        "INSERT OR IGNORE INTO landmarks VALUES (?, ?)",
        [(name, item) for name in names],
    )


def family(archive: Archive, item: int) -> list[int]:
    """The session and all that it may share turns with, the origin first."""
    members, unvisited = {item}, [item]
    while unvisited:
        found = {
            relative for (relative,) in archive.execute(_RELATIVES, [unvisited.pop()])
        }
        unvisited += found - members
        members |= found
    if len(members) == 1:
        return [item]
    return sorted(
        members, key=lambda member: archive.execute(_RANK, [member]).fetchone()
    )


def own_turns(archive: Archive, item: int) -> list[Turn]:
    seen = _Seen()
    members = family(archive, item)
    for member in members[: members.index(item)]:
        seen.add(queries.turns(archive, member))
    return seen.without_copies(queries.turns(archive, item))


def recount(archive: Archive, members: list[int]) -> None:
    """Set the totals of a family."""
    seen = _Seen()
    seen_landmarks: set[str] = set()
    for member in members:
        turns = queries.turns(archive, member)
        landmarks = {
            name
            for (name,) in archive.execute(
                "SELECT name FROM landmarks WHERE item = ?", [member]
            )
        }
        (compactions,) = archive.execute(
            "SELECT compactions FROM sessions WHERE item = ?", [member]
        ).fetchone()
        compactions -= sum(
            name.startswith(COMPACTION) for name in landmarks & seen_landmarks
        )
        counted = totals.count(seen.without_copies(turns), max(compactions, 0))
        archive.execute(
            "UPDATE sessions SET totals = ? WHERE item = ?", [counted.as_json(), member]
        )
        seen.add(turns)
        seen_landmarks |= landmarks


class _Seen:
    """The turns of a family's earlier sessions."""

    def __init__(self) -> None:
        self._turns: dict[tuple[str, str], Turn] = {}
        self._replies: set[str] = set()
        self._answered: set[tuple[str, str]] = set()

    def add(self, turns: list[Turn]) -> None:
        for turn, answer in _with_answers(turns):
            self._turns.setdefault((turn.id, turn.time), turn)
            self._replies.update(reply.id for reply in turn.replies)
            if answer:
                self._answered.add((turn.text, answer))

    def without_copies(self, turns: list[Turn]) -> list[Turn]:
        own = (self._own_part(turn, answer) for turn, answer in _with_answers(turns))
        return [turn for turn in own if turn]

    def _own_part(self, turn: Turn, answer: str) -> Turn | None:
        original = self._turns.get((turn.id, turn.time))
        # Some forks give each record a new id, so a prompt is also known by the reply that it got.
        is_copy = original is not None or (turn.text, answer) in self._answered
        if not turn.replies or (
            original and original.speaker == "agent" and not original.replies
        ):
            return None if is_copy else turn
        tools: list[ToolCall] = []
        tokens: list[Tokens] = []
        first_call = 0
        for reply in turn.replies:
            if reply.id not in self._replies:
                tools += turn.tools[first_call : first_call + reply.calls]
                tokens.append(reply.tokens)
            first_call += reply.calls
        is_own_prompt = turn.speaker == "user" and not is_copy
        if not tokens and not is_own_prompt:
            return None
        spent = functools.reduce(Tokens.plus, tokens, NO_TOKENS)
        return replace(
            turn,
            speaker="user" if is_own_prompt else "agent",
            tools=tools,
            tokens=spent,
        )


def _with_answers(turns: list[Turn]) -> Iterator[tuple[Turn, str]]:
    """Each turn, and for one of the person's, the id of the next reply."""
    answers = []
    next_reply = ""
    for turn in reversed(turns):
        answers.append(next_reply if turn.speaker == "user" else "")
        if turn.speaker == "agent" and turn.replies:
            next_reply = turn.replies[0].id
    return zip(turns, reversed(answers), strict=True)
