"""Where a task stands, read from its transcript with no model."""

from pathlib import PurePath

from memrato.text.secrets import SessionRedactor, cleaned
from memrato.text.strings import one_line, shorten
from memrato.transcripts.session import Session

_WRITING_TOOLS = (
    "Edit",
    "MultiEdit",
    "NotebookEdit",
    "Write",
    "apply_patch",
    "replace",
    "write_file",
)
_MOST_BYTES = 4000
_LONGEST_REQUEST = 600


def describe(session: Session, room: int) -> str:
    """At most `room` bytes. When short of room, the oldest of each list goes first."""
    redactor = _having_read(session)
    lists = {
        "The person's latest requests, oldest first": [
            _line(text, _LONGEST_REQUEST, redactor) for text in _requests(session)
        ],
        "Open to-dos": [_line(todo, 150, redactor) for todo in session.todos[:10]],
        "Files changed": [
            _line(path, 150, redactor) for path in _changed_files(session)[-15:]
        ],
    }
    while any(lists.values()):
        text = "\n# Checkpoint from before compaction (by memrato)\n" + "".join(
            f"{title}:\n" + "".join(f"- {item}\n" for item in items)
            for title, items in lists.items()
            if items
        )
        if len(text.encode()) <= min(room, _MOST_BYTES):
            return text
        max(lists.values(), key=len).pop(0)
    return ""


def _having_read(session: Session) -> SessionRedactor:
    """A request or a to-do may repeat a secret that only an earlier turn shows to be one."""
    redactor = SessionRedactor()
    for turn in session.rewound + session.turns:
        for text in (turn.text, *(call.command for call in turn.tools)):
            cleaned(text, redactor)
    return redactor


def _requests(session: Session) -> list[str]:
    spoken = [
        turn.text for turn in session.turns if turn.speaker == "user" and turn.text
    ]
    # "yes" and "go on" would crowd out the request that they answer.
    telling = [text for text in spoken[:-1] if len(text.encode()) > 15] + spoken[-1:]
    return telling[-4:]


def _changed_files(session: Session) -> list[str]:
    calls = (call for turn in reversed(session.turns) for call in reversed(turn.tools))
    paths = dict.fromkeys(
        PurePath(c.path)
        for c in calls
        if c.name in _WRITING_TOOLS and c.path and not c.failed
    )
    return [
        str(p.relative_to(session.cwd) if p.is_relative_to(session.cwd) else p)
        for p in reversed(paths)
    ]


def _line(text: str, length: int, redactor: SessionRedactor) -> str:
    return shorten(one_line(cleaned(text, redactor)), length)
