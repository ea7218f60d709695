"""Sessions in files that are one JSON value: chats, threads and (zipped) exports."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from msgspec import Raw, Struct, field, json

from memrato.errors import MemratoError
from memrato.transcripts import amp, claude_ai, claude_code, gemini, json_stream
from memrato.transcripts.claude_records import ClaudeRecord
from memrato.transcripts.json_stream import Fitted
from memrato.transcripts.records import decode, first_and_more, repaired
from memrato.transcripts.session import Session

SUFFIXES = (".json", ".zip")

# An export is a list, alone or under this key after fields that hold no list.
_EXPORT_OPENING = re.compile(rb'\s*(?:\{[^\[]*?"conversations"\s*:\s*)?\[')
_KEY_OF_A_CONVERSATION = b'"chat_messages"'


class UnknownFormat(Exception):
    pass


class _Signs(Struct, rename="camel"):
    id: str = ""
    session_id: str = ""
    project_hash: str = ""
    messages: Raw = Raw()
    chat_messages: Raw = field(default=Raw(), name="chat_messages")
    conversations: list[Raw] | None = None
    loglines: list[Raw] | None = None


def read(path: Path) -> Iterator[Session]:
    """The file's sessions. An export's faults are raised after all its sound ones."""
    with _opened(path) as file:
        beginning = file.read(json_stream.PIECE_BYTES).removeprefix(codecs.BOM_UTF8)
        rest = iter(partial(file.read, json_stream.PIECE_BYTES), b"")
        opening = _EXPORT_OPENING.match(beginning)
        if opening:
            pieces = chain([beginning[opening.end() :]], rest)
            conversations = json_stream.objects(pieces, _KEY_OF_A_CONVERSATION)
            yield from _read_export(path, conversations)
        else:
            yield from _read_object(path, json_stream.fit(chain([beginning], rest)))


def _read_export(path: Path, conversations: Iterable[Fitted]) -> Iterator[Session]:
    has_found_any = False
    damaged, faults = [], []
    try:
        for number, (data, is_whole) in enumerate(conversations, 1):
            session = claude_ai.from_json(data)
            if session:
                has_found_any = True
                yield session
            if not is_whole:
                fault = json_stream.CUT if session else json_stream.SKIPPED
                faults.append(f"{path}: conversation {number} {fault}.")
            elif not session:
                damaged.append(number)
    except EOFError as error:
        faults.append(_invalid_json(path, error))

    if damaged:
        if not has_found_any:
            raise UnknownFormat
        which = first_and_more(damaged)
        faults.append(f"{path}: conversation {which} is damaged, and was skipped.")
    if faults:
        raise MemratoError(" ".join(faults))


def _read_object(path: Path, fitted: Fitted) -> Iterator[Session]:
    data, is_whole = fitted
    if not data and not is_whole:
        raise MemratoError(
            f"{path} {json_stream.TOO_LARGE} of JSON in one conversation, "
            "and was skipped."
        )
    signs = decode(data, _Signs)
    if signs is None:
        _check_syntax(path, data)
        raise UnknownFormat
    problem = "" if is_whole else f"{path} {json_stream.CUT}."

    if signs.conversations is not None:
        listed = (Fitted(bytes(each), is_whole=True) for each in signs.conversations)
        yield from _read_export(path, listed)
        if problem:
            raise MemratoError(problem)
        return
    session = _read_chat(path, data, signs)
    if session is None:
        raise UnknownFormat
    session.problem = problem
    yield session


def _read_chat(path: Path, data: bytes, signs: _Signs) -> Session | None:
    if signs.chat_messages:
        return claude_ai.from_json(data)
    if signs.loglines is not None:
        decoded = (decode(line, ClaudeRecord) for line in signs.loglines)
        records = enumerate(filter(None, decoded))
        session = claude_code.from_records(records, Session(path.stem, "cloud"))
        session.id = path.stem
    elif signs.messages and (signs.session_id or signs.project_hash):
        session = gemini.from_json(path, data)
    elif signs.messages and signs.id:
        session = amp.from_json(data)
    else:
        return None
    session.offset = path.stat().st_size
    return session


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    if path.suffix.lower() != ".zip":
        with path.open("rb") as file:
            yield file
        return
    # Slow to import, and few runs meet a zip file.
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(path) as export:
            names = [
                name
                for name in export.namelist()
                if Path(name).name == "conversations.json"
            ]
            if not names:
                raise MemratoError(
                    f"{path} holds no conversations.json. "
                    "Name the export of a claude.ai account."
                )
            with export.open(names[0]) as member:
                yield member
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise MemratoError(
            f"Cannot unzip {path}: {error}. Download the export again."
        ) from error


def _check_syntax(path: Path, data: bytes) -> None:
    try:
        json.decode(repaired(data), type=Raw)
    except (ValueError, RecursionError) as error:
        raise MemratoError(_invalid_json(path, error)) from error


def _invalid_json(path: Path, error: Exception) -> str:
    return f"{path} is not valid UTF-8 JSON ({error}). Export it again."
