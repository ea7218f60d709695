"""Gemini CLI's chats: one JSON object in older versions, a line per change in newer ones."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memrato.transcripts import gemini_messages, hashed_folders
from memrato.transcripts.gemini_records import Record
from memrato.transcripts.records import Lines, decode
from memrato.transcripts.session import Session, Turn, derived_id
from memrato.transcripts.signs import Signs


def recognises(signs: Signs) -> bool:
    is_message = signs.type in ("user", "gemini") and signs.id and signs.content
    return bool(signs.project_hash or is_message)


def read(path: Path, offset: int = 0) -> Session:
    # A later line may revise any message, so the file is always read from its start.
    lines = Lines(path, Record)
    session = _from_records(path, lines)
    session.turns = [turn for turn in session.turns if turn.offset >= offset]
    session.offset, session.problem = lines.offset, lines.problem
    return session


def from_json(path: Path, data: bytes) -> Session:
    return _from_records(path, [(0, decode(data, Record) or Record())])


def _from_records(path: Path, records: Iterable[tuple[int, Record]]) -> Session:
    session = Session(id=path.stem, client="gemini")
    chat = _Chat(session)
    project_hash = ""
    for offset, line in records:
        record = line.update or line
        session.id, session.title = (
            record.session_id or session.id,
            record.summary or session.title,
        )
        project_hash = record.project_hash or project_hash
        if record.kind == "subagent":
            session.parent = path.parent.name
        if record.rewind_to:
            chat.rewind(record.rewind_to)
        elif line.patch:
            chat.drop_from_context(line.patch.remove_ids)
        elif line.update and record.messages:
            chat.replace_context(offset, record.messages)
        else:
            for message in [record, *record.messages]:
                chat.add(offset, message)
    session.turns = [
        turn for message in chat.messages.values() for turn in message.turns
    ]
    session.cwd = _project_root(path, project_hash, session.turns)
    return session


@dataclass(slots=True)
class _Message:
    offset: int
    wording: tuple[str, str]
    turns: list[Turn]
    is_from_model: bool


class _Chat:
    """Everything that was said, once.

    The client records the model's context, which it rewrites to save room. What leaves the context was still
    said, and what stays in it may be written again under new ids.
    """

    def __init__(self, session: Session) -> None:
        self.messages: dict[str, _Message] = {}
        self._session = session
        self._in_context: set[str] = set()
        self._originals: dict[str, str] = {}

    def add(self, offset: int, record: Record) -> None:
        session = self._session
        if not record.type or record.id in self._originals:
            return
        key = record.id or derived_id(session.id, len(self.messages), record.timestamp)
        if key in self.messages:
            offset = self.messages[key].offset
        elif gemini_messages.is_summary(record):
            session.compactions.append(offset)
        turns = gemini_messages.turns(key, record, offset)
        if session.parent:
            turns = [turn for turn in turns if turn.speaker == "agent"]
        if not turns:
            session.passed_over.add(key)
        is_from_model = bool(record.model or record.tokens)
        self.messages[key] = _Message(
            offset, gemini_messages.wording(record), turns, is_from_model
        )
        self._in_context.add(key)
        for call in record.tool_calls:
            if call.name == "write_todos":
                todos = call.args.todos
                session.todos = [
                    t.description
                    for t in todos
                    if t.status in ("pending", "in_progress")
                ]

    def rewind(self, key: str) -> None:
        key = self._originals.get(key, key)
        if key in self.messages:
            keys = list(self.messages)
            for later in keys[keys.index(key) :]:
                self._session.rewound += self.messages.pop(later).turns

    def replace_context(self, offset: int, records: list[Record]) -> None:
        """A known message stays as it was first written, since the client masks its tools' results here."""
        new = [record for record in records if record.id not in self.messages]
        for record in new:
            self.add(offset, record)
        kept = {self._originals.get(record.id, record.id) for record in records}
        self._find_copies(self._in_context - kept, {record.id for record in new})

    def drop_from_context(self, keys: list[str]) -> None:
        self._find_copies({self._originals.get(key, key) for key in keys}, set())

    def _find_copies(self, dropped: set[str], new: set[str]) -> None:
        """Copies are written just before their originals are dropped, with no real reply between."""
        self._in_context -= dropped
        if not dropped:
            return
        fresh = []
        for key, message in reversed(self.messages.items()):
            if key not in self._in_context or (
                message.is_from_model and key not in new
            ):
                break
            fresh.append(key)
        unmatched: dict[tuple[str, str], list[str]] = {}
        for key, message in self.messages.items():
            if key in dropped:
                unmatched.setdefault(message.wording, []).append(key)
        # From the end, since the client keeps the newest messages.
        for key in fresh:
            if originals := unmatched.get(self.messages[key].wording):
                self._originals[key] = originals.pop()
                self._in_context.remove(key)
                self._in_context.add(self._originals[key])
                self._session.passed_over.update(
                    turn.id for turn in self.messages.pop(key).turns
                )


def _project_root(path: Path, project_hash: str, turns: list[Turn]) -> str:
    """A chat names its folder only by a hash. Newer versions leave the path in a file above it."""
    for above in path.parents[:3]:
        with suppress(OSError):
            return (
                (above / ".project_root").read_text("utf-8", "surrogateescape").strip()
            )
    unknown = hashed_folders.placeholder(project_hash)
    touched = {
        call.path for turn in turns for call in turn.tools if os.path.isabs(call.path)
    }
    tried = set()
    for folder in (
        os.getcwd(),
        *(os.path.dirname(os.path.normpath(file)) for file in touched),
    ):
        while folder not in tried:
            if hashed_folders.placeholder_for(folder) == unknown:
                return folder
            tried.add(folder)
            folder = os.path.dirname(folder)
    return unknown
