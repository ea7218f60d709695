"""Put a transcript's sessions into the archive, reading no more of it than is new."""

import copy
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from memrato.archive import (
    copied_turns,
    forgotten,
    passages,
    queries,
    rereads,
    totals,
)
from memrato.archive.access import SESSIONS, Area, area_for
from memrato.archive.condense import condensed, redact_turn
from memrato.archive.database import Archive
from memrato.archive.passages import HEADING, Passage
from memrato.errors import MemratoError
from memrato.model.exchange import OPENING
from memrato.project import UNKNOWN_FOLDER, Place
from memrato.text.secrets import REDACTED, SessionRedactor, cleaned
from memrato.text.strings import one_line, shorten
from memrato.transcripts import formats
from memrato.transcripts.hashed_folders import placeholder_for
from memrato.transcripts.session import Session, Turn, derived_id, epoch_seconds

_RESUMABLE = ("claude_code", "codex")
_TITLE_LENGTH = 80
_SELECT = """
    SELECT item, key, path, name, opening, consumed, resume, digest, digested, compactions
    FROM items JOIN sessions ON item = items.id
"""


class _Stored(NamedTuple):
    item: int = 0
    key: str = ""
    path: str = ""
    name: str = ""
    opening: str = ""
    """A hash of the first turn: the same for a session's copies and forks."""
    consumed: int = 0
    """0 if the file is to be read again, because an older release read it."""
    resume: int = 0
    """Where the last reply begins. It is read again, since its tool results may have come later.

    0 if the next read must be from the start.
    """
    digest: str = ""
    digested: int = 0
    compactions: int = 0


class Keeper:
    def __init__(self, archive: Archive, place: Place | None = None) -> None:
        """`place` is where the transcripts are known to belong."""
        self._archive = archive
        self._place = place
        self._forgotten = forgotten.load()
        self._areas: dict[str, Area] = {}
        self._redactors: dict[str, SessionRedactor] = {}

    def keep(self, path: Path, *, grown: bool) -> Iterator[Session]:
        """Yields what was read of the sessions that were added or brought up to date.

        If part of the file could not be read, the error comes after the rest is kept.
        """
        extended = self._extend(path) if grown else None
        for session in [extended] if extended else formats.read_sessions(path):
            if extended or self._keep_whole(session, path):
                yield session
            if session.problem:
                raise MemratoError(session.problem)

    def _extend(self, path: Path) -> Session | None:
        """None if what is new cannot be understood without what came before."""
        row = self._archive.execute(
            f"{_SELECT} WHERE path = ? ORDER BY item DESC", [str(path)]
        ).fetchone()
        if not row or not (stored := _Stored(*row)).resume:
            return None
        session = formats.read_transcript(path, stored.resume)
        earlier = queries.turns(self._archive, stored.item)
        unchanged = _turns_before(session, earlier)
        if unchanged is None:
            return None
        before = queries.session(self._archive, stored.item)
        session.parent, session.branch = before.parent, session.branch or before.branch
        area = area_for(self._archive, SESSIONS, before.folder)
        redactor = self._redactor_for(session, path)
        read = condensed(session, area.folder, redactor)
        # Only the whole file tells which of two titles stands.
        if redactor.remembers or _name(session) not in ("", stored.name):
            return None
        session.title = stored.name
        turns = earlier[:unchanged] + rereads.joined(earlier[unchanged:], read, session)
        stored = stored._replace(
            resume=_resume_offset(session, read),
            compactions=stored.compactions
            + sum(at >= stored.consumed for at in session.compactions),
        )
        self._write(session, stored, area, turns, unchanged, before.ended)
        return session

    def _keep_whole(self, session: Session, path: Path) -> bool:
        if (
            not session.turns
            or _is_machinery(session)
            or self._forgotten & {session.id, session.parent}
        ):
            return False
        stored = self._identify(session)
        if stored.item and not session.cwd:
            session.cwd = queries.session(self._archive, stored.item).folder
        area = self._area(session)
        if self._is_forgotten(area) or stored.key in self._forgotten:
            return False
        redactor = self._redactor_for(session, path)
        turns = condensed(session, area.folder, redactor)
        # The values that it remembers are stored nowhere, so only reading from the start brings them back.
        resume = 0 if redactor.remembers else _resume_offset(session, turns)
        if redactor.remembers:
            self._redactors[session.id] = redactor
        if stored.item:
            archived = queries.turns(self._archive, stored.item)
            if session.offset < stored.consumed and not rereads.goes_on(
                archived, turns
            ):
                return False
            stored, turns = self._reconcile(session, stored, archived, turns, redactor)
            self._absorb_continuation(session, stored, path)
        stored = stored._replace(
            path=str(path),
            resume=resume,
            compactions=max(stored.compactions, len(session.compactions)),
        )
        self._write(session, stored, area, turns, 0, path.stat().st_mtime)
        return True

    def _absorb_continuation(
        self, session: Session, stored: _Stored, path: Path
    ) -> None:
        """Read without the file before it, the rest of a session was archived as a session of its own."""
        query = (
            "SELECT id FROM items WHERE key BETWEEN ? AND ? AND +path = ? AND id != ?"
        )
        same_id_with_ending = [f"{session.id}-000000", f"{session.id}-ffffff"]
        rows = self._archive.execute(
            query, [*same_id_with_ending, str(path), stored.item]
        ).fetchall()
        for (item,) in rows:
            if not rereads.lost_turns(queries.turns(self._archive, item), session):
                passages.remove_item(self._archive, item)

    def _reconcile(
        self,
        session: Session,
        stored: _Stored,
        archived: list[Turn],
        read: list[Turn],
        redactor: SessionRedactor,
    ) -> tuple[_Stored, list[Turn]]:
        """Keep what only the archive has of a session that was read again."""
        redactions = _redactions(archived)
        if rereads.lost_turns(archived, session):
            session.title = session.title or stored.name
        else:
            stored = stored._replace(compactions=0)
        turns = rereads.joined(archived, read, session)
        if redactor.remembers:
            for turn in archived:
                redact_turn(turn, redactor)
            stored = stored._replace(digest=_redacted_digest(stored.digest, redactor))
        if not stored.consumed:
            if _redactions(turns) > redactions:
                passages.request_purge(self._archive)
            ended = queries.session(self._archive, stored.item).ended
            stored = stored._replace(
                digested=rereads.digested_length(
                    stored.digested, archived, ended, turns
                )
            )
        return stored, turns

    def _redactor_for(self, session: Session, path: Path) -> SessionRedactor:
        """A subagent may repeat what its parent was told."""
        if not session.parent:
            return SessionRedactor()
        if session.parent not in self._redactors:
            self._redactors[session.parent] = self._parents_redactor(
                session.parent, path
            )
        return copy.deepcopy(self._redactors[session.parent])

    def _parents_redactor(self, parent: str, path: Path) -> SessionRedactor:
        redactor = SessionRedactor()
        row = self._archive.execute(f"{_SELECT} WHERE key = ?", [parent]).fetchone()
        stored = _Stored(*row or ())
        # Claude Code keeps a subagent's file beside its parent's, or in a folder below.
        candidates = [
            stored.path,
            *(f"{folder}/{parent}.jsonl" for folder in path.parents[:5]),
        ]
        if file := next(filter(os.path.isfile, candidates), None):
            is_known_to_be_clean = stored.resume and stored.consumed == os.path.getsize(
                file
            )
            if not is_known_to_be_clean:
                with suppress(
                    MemratoError
                ):  # It is reported when the parent itself is indexed.
                    condensed(formats.read_transcript(Path(file)), "", redactor)
        return redactor

    def _is_forgotten(self, area: Area) -> bool:
        if area.folder.startswith(UNKNOWN_FOLDER) and area.folder in map(
            placeholder_for, self._forgotten
        ):
            return True
        return bool(self._forgotten & {area.folder, area.project})

    def _area(self, session: Session) -> Area:
        # A subagent may work elsewhere, but what it was told belongs to its parent's project.
        query = "SELECT areas.* FROM items JOIN areas ON areas.id = area WHERE key = ? AND kind = 'session'"
        if session.parent and (
            row := self._archive.execute(query, [session.parent]).fetchone()
        ):
            return Area(*row)
        if session.cwd not in self._areas:
            folder = session.cwd.replace("\0", "") or (
                str(self._place.folder) if self._place else ""
            )
            folder = os.path.realpath(folder) if os.path.isabs(folder) else folder
            self._areas[session.cwd] = area_for(
                self._archive, SESSIONS, folder, self._place
            )
        return self._areas[session.cwd]

    def _identify(self, session: Session) -> _Stored:
        """The archived session that this is. Another one that began differently keeps its id."""
        first = min(session.turns[:1] + session.rewound, key=lambda turn: turn.offset)
        opening = derived_id(first.id, first.time)
        for key in (session.id, f"{session.id}-{opening[:6]}"):
            row = self._archive.execute(f"{_SELECT} WHERE key = ?", [key]).fetchone()
            if not row:
                break
            stored = _Stored(*row)
            if stored.opening == opening:
                return stored
            # The file may have lost its beginning, or a newer reader may find an earlier turn.
            if rereads.is_same_conversation(
                queries.turns(self._archive, stored.item), session
            ):
                return stored._replace(opening=opening)
        return _Stored(key=key, opening=opening)

    def _write(
        self,
        session: Session,
        stored: _Stored,
        area: Area,
        turns: list[Turn],
        unchanged: int,
        time: float,
    ) -> None:
        """The first `unchanged` turns are archived already. `time` dates a session whose turns carry none."""
        archive = self._archive
        new = turns[unchanged:]
        name = _name(session)
        started = next(filter(None, (epoch_seconds(turn.time) for turn in turns)), time)
        ended = next(
            filter(
                None, (epoch_seconds(turn.time) for turn in reversed(session.turns))
            ),
            time,
        )
        described = (
            area.id,
            stored.path,
            _title(name, turns),
            started,
            max(started, ended),
            len(turns),
        )
        if stored.item:
            # Not INSERT OR REPLACE, which makes SQLite flush the full-text index after each session.
            passages.remove_description(archive, stored.item)
            passages.remove(archive, stored.item, first=unchanged + 1)
        item = archive.execute(
            "INSERT INTO items VALUES (?, ?, 'session', ?, ?, ?, ?, ?, ?, ?)",
            (stored.item or None, stored.key, session.client, *described),
        ).lastrowid
        assert item
        counted = totals.count(turns, stored.compactions).as_json()
        origin = (
            session.parent,
            cleaned(session.branch),
            session.headless,
            name,
            stored.opening,
        )
        progress = (
            session.offset,
            stored.resume,
            counted,
            stored.digest,
            stored.digested,
            stored.compactions,
        )
        archive.execute(
            "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (item, *origin, *progress),
        )
        archive.execute(
            "INSERT INTO touched VALUES (?, ?)", (item, _touched(turns, area.folder))
        )
        if name != stored.name or (stored.digest and not unchanged):
            _set_heading(archive, item, name, json.loads(stored.digest or "{}"))
        _add_turns(archive, item, new, first=unchanged + 1)
        copied_turns.add_landmarks(archive, item, [stored.opening, *session.landmarks])
        if len(family := copied_turns.family(archive, item)) > 1:
            copied_turns.recount(archive, family)
        if not stored.item:
            _adopt_subagents(archive, stored.key, area)


def _turns_before(rest: Session, archived: list[Turn]) -> int | None:
    """How many archived turns precede the rest of a file. None if the rest has a bearing on those."""
    ids = [turn.id for turn in archived]
    if rest.reaches_back or not rest.turns or rest.turns[0].id not in ids:
        return None
    count = len(ids) - 1 - ids[::-1].index(rest.turns[0].id)
    replies = {reply.id for turn in archived[:count] for reply in turn.replies}
    return (
        None
        if any(reply.id in replies for turn in rest.turns for reply in turn.replies)
        else count
    )


def _resume_offset(session: Session, turns: list[Turn]) -> int:
    if session.client not in _RESUMABLE:
        return 0
    latest = session.offset if session.unsettled is None else session.unsettled
    return max(
        (
            turn.offset
            for turn in turns
            if turn.speaker == "agent" and turn.offset <= latest
        ),
        default=0,
    )


def _adopt_subagents(archive: Archive, parent: str, area: Area) -> None:
    """Those that were archived before their parent join its project."""
    for (item,) in archive.execute(
        "SELECT item FROM sessions WHERE parent = ?", [parent]
    ).fetchall():
        archive.execute("UPDATE items SET area = ? WHERE id = ?", [area.id, item])


def _redactions(turns: list[Turn]) -> int:
    commands = [call.command for turn in turns for call in turn.tools]
    return sum(
        text.count(REDACTED) for text in [*commands, *(turn.text for turn in turns)]
    )


def _redacted_digest(digest: str, redactor: SessionRedactor) -> str:
    if not digest:
        return ""
    parts = {
        heading: redactor.redact(part)
        if isinstance(part, str)
        else [redactor.redact(line) for line in part]
        for heading, part in json.loads(digest).items()
    }
    return json.dumps(parts, ensure_ascii=False)


def set_digest(
    archive: Archive, session: queries.Archived, digest: dict[str, Any]
) -> None:
    row = archive.execute(f"{_SELECT} WHERE key = ?", [session.id]).fetchone()
    if row:  # It may have been forgotten while the model was reading it.
        stored = _Stored(*row)
        update = "UPDATE sessions SET digest = ?, digested = ? WHERE item = ?"
        archive.execute(
            update,
            [json.dumps(digest, ensure_ascii=False), session.length, stored.item],
        )
        _set_heading(archive, stored.item, stored.name, digest)


def _set_heading(
    archive: Archive, item: int, name: str, digest: dict[str, Any]
) -> None:
    lines = [
        line
        for part in digest.values()
        for line in ([part] if isinstance(part, str) else part)
    ]
    passages.remove(archive, item, HEADING, HEADING)
    if text := "\n".join([name, *lines]).strip():
        passages.add(archive, item, [Passage(HEADING, "", 0, text)])


def _add_turns(archive: Archive, item: int, turns: list[Turn], first: int) -> None:
    encode = msgspec.json.encode
    rows, words = [], []
    for number, turn in enumerate(turns, first):
        calls = [
            (call.name, call.command, call.path, call.failed) for call in turn.tools
        ]
        details = encode(
            (turn.id, turn.time, turn.model, turn.tokens, calls, *turn.replies)
        ).decode()
        rows.append(Passage(number, turn.speaker, 0, turn.text, details))
        words.append(
            passages.with_calls(
                turn.text, [call.command or call.path for call in turn.tools]
            )
        )
    passages.add(archive, item, rows, words)


def _is_machinery(session: Session) -> bool:
    """A client's warm-up, or one of memrato's own requests."""
    opening = session.title if session.parent else session.turns[0].text
    if opening.lower() == "warmup":
        return not any(turn.speaker == "user" for turn in session.turns[1:])
    return opening.startswith(OPENING)


def _name(session: Session) -> str:
    return shorten(one_line(session.title), 200)


def _title(name: str, turns: list[Turn]) -> str:
    spoken = [turn for turn in turns[:20] if turn.text]
    first = (
        min(spoken, key=lambda turn: turn.speaker != "user").text
        if spoken
        else "(no words)"
    )
    return shorten(name or one_line(first[: _TITLE_LENGTH * 3]), _TITLE_LENGTH)


def _touched(turns: list[Turn], folder: str) -> str:
    paths = dict.fromkeys(
        [call.path for turn in turns for call in turn.tools if call.path]
    )
    prefix = folder and folder + "/"
    return (
        "".join(
            [
                f"\n{path}" if os.path.isabs(path) else f"\n{prefix}{path}"
                for path in paths
            ]
        )
        + "\n"
    )
