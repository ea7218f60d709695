"""Reading archived sessions."""

import json
from typing import Any, NamedTuple, cast

from memrato.archive import passages
from memrato.archive.access import Access
from memrato.archive.database import Archive
from memrato.archive.totals import Totals
from memrato.transcripts.session import Reply, Speaker, Tokens, ToolCall, Turn

_SELECT = """
    SELECT items.id, key, source, parent, folder, project, branch, headless, title, path, started, ended,
           length, totals, digest, digested
    FROM items JOIN sessions ON item = items.id JOIN areas ON areas.id = area
"""


class Archived(NamedTuple):
    item: int
    id: str
    client: str
    parent: str
    """Set for a subagent."""
    folder: str
    project: str
    branch: str
    headless: bool
    title: str
    path: str
    started: float
    ended: float
    length: int
    """How many turns it has."""
    totals: Totals
    """Without the turns that a fork copied from the session it came from."""
    digest: dict[str, Any] | None
    digested: int
    """How many turns it had when it was digested."""


def sessions(archive: Archive, access: Access, since: float = 0) -> list[Archived]:
    """The sessions and subagents in reach that went on after `since`, oldest first."""
    areas = ",".join(str(area.id) for area in access.areas(archive))
    rows = archive.execute(f"{_SELECT} WHERE area IN ({areas}) AND ended >= ?", [since])
    return sorted(map(_archived, rows), key=lambda session: session.started)


def session(archive: Archive, item: int) -> Archived:
    return _archived(
        archive.execute(f"{_SELECT} WHERE items.id = ?", [item]).fetchone()
    )


def turns(archive: Archive, item: int) -> list[Turn]:
    """Redacted, without tool output, and with replies that only call tools joined to the words before."""
    found = []
    for passage in passages.read(archive, item):
        key, time, model, tokens, calls, *replies = json.loads(passage.details)
        tools = [ToolCall(*call) for call in calls]
        turn = Turn(
            key,
            cast(Speaker, passage.speaker),
            passage.text,
            time,
            tools,
            Tokens(*tokens),
            model,
        )
        turn.replies = tuple(
            [Reply(name, count, Tokens(*spent)) for name, count, spent in replies]
        )
        found.append(turn)
    return found


def touched(archive: Archive, item: int) -> list[str]:
    row = archive.execute("SELECT paths FROM touched WHERE item = ?", [item]).fetchone()
    return str(row[0]).strip().splitlines() if row else []


def _archived(row: tuple[Any, ...]) -> Archived:
    stored = Archived(*row)
    return stored._replace(
        headless=bool(stored.headless),
        totals=Totals(**json.loads(row[-3])),
        digest=json.loads(row[-2] or "null"),
    )
