"""Where a task stands, read from its transcript with no model."""

from pathlib import Path, PurePath

from memrato.errors import MemratoError
from memrato.system import log
from memrato.text.secrets import SessionRedactor, cleaned
from memrato.text.strings import one_line, shorten
from memrato.transcripts import formats
from memrato.transcripts.session import WRITING_TOOLS, Session

_MOST_BYTES = 4000
_MOST_REQUESTS = 4
_MOST_TODOS = 10
_MOST_FILES = 15
_LONGEST_REQUEST = 600
_LONGEST_ITEM = 150
_SHORT_REPLY_BYTES = 15


def of_transcript(path: str, room: int) -> str:
    """Return at most `room` bytes of markdown, leaving out the oldest items first."""
    try:
        session = formats.read_transcript(Path(path))
    except MemratoError as error:
        log.write(f"No checkpoint after compaction: {error}")
        return ""
    lists = _lists(session)
    while any(lists.values()):
        text = _as_markdown(lists)
        if len(text.encode()) <= min(room, _MOST_BYTES):
            return text
        max(lists.values(), key=len).pop(0)
    return ""


def _lists(session: Session) -> dict[str, list[str]]:
    redactor = _redactor_for(session)

    def lines(texts: list[str], length: int = _LONGEST_ITEM) -> list[str]:
        return [shorten(one_line(cleaned(text, redactor)), length) for text in texts]

    requests = _requests(session)[-_MOST_REQUESTS:]
    return {
        "The person's latest requests, oldest first": lines(requests, _LONGEST_REQUEST),
        "Open to-dos": lines(session.todos[:_MOST_TODOS]),
        "Files changed": lines(_changed_files(session)[-_MOST_FILES:]),
    }


def _as_markdown(lists: dict[str, list[str]]) -> str:
    lines = ["", "# Checkpoint from before compaction (by memrato)"]
    for title, items in lists.items():
        if items:
            lines += [f"{title}:", *(f"- {item}" for item in items)]
    return "\n".join(lines) + "\n"


def _redactor_for(session: Session) -> SessionRedactor:
    """Return one that has read all turns, since a request may repeat their secrets."""
    redactor = SessionRedactor()
    for turn in session.rewound + session.turns:
        for text in (turn.text, *(call.command for call in turn.tools)):
            cleaned(text, redactor)
    return redactor


def _requests(session: Session) -> list[str]:
    said = [turn.text for turn in session.turns if turn.speaker == "user" and turn.text]
    # "yes" and "go on" would crowd out the request that they answer.
    earlier = [text for text in said[:-1] if len(text.encode()) > _SHORT_REPLY_BYTES]
    return earlier + said[-1:]


def _changed_files(session: Session) -> list[str]:
    """Return each file once, in the order of their last changes."""
    written = [
        PurePath(call.path)
        for turn in session.turns
        for call in turn.tools
        if call.name in WRITING_TOOLS and call.path and not call.failed
    ]
    latest_first = dict.fromkeys(reversed(written))
    return [_from_folder(path, session.cwd) for path in reversed(latest_first)]


def _from_folder(path: PurePath, folder: str) -> str:
    return str(path.relative_to(folder) if path.is_relative_to(folder) else path)
