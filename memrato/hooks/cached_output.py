"""The prepared answer for a folder, which is served for as long as all that it was made from is unchanged."""

from __future__ import annotations

import os

from memrato.system import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TASK = "A hook"


class Answer:
    """Plain attributes, since importing dataclasses takes longer than a hook."""

    client: str
    folder: str
    main: str
    """The project's folder in the main checkout."""
    state: str
    jobs: str
    """Empty until the person has run `init`."""
    parts: list[str]
    message: str
    """For the person, at each start."""
    faults: list[str]
    """Those lines of the message that say why some of the memory could not be read."""
    starts_twice: bool
    """The start hook is wired in two spellings, and the client will run both."""
    replies: dict[tuple[str, int], bytes]
    """By event and part."""
    version: str
    """Names the entries that the answer holds and leaves out."""
    left_out: int
    roomiest_part: int
    room: int
    """What the client's cap leaves free in that part."""
    mailboxes: list[str]
    transcript_folders: list[str]
    account_log: str
    project_key: str
    """What stands for the project in that log."""
    account_settings: dict[str, str]
    """The fingerprint of what the client's settings files say about the account."""
    project_variables: list[str]
    """Those of the project's settings, which a session that follows them hands on to its hooks."""

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields)


def current(client: str, payload: bytes) -> Answer:
    return for_folder(client, _session_folder(client, payload))


def for_folder(client: str, folder: str) -> Answer:
    def prepare() -> dict[str, Any]:
        from memrato.hooks import build_output

        return vars(build_output.prepare(folder, client))

    return Answer(**cache.derived(f"answer-{client}", folder, prepare))


def is_probe() -> bool:
    """`doctor` runs the hooks, and they must not take that for a session."""
    return bool(os.environ.get("MEMRATO_PROBE"))


def _session_folder(client: str, payload: bytes) -> str:
    """Where the session started. The hook's own folder follows the agent's `cd`."""
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or _reported_folder(payload)
    if os.path.isdir(folder):
        return folder
    # A worktree can be deleted before its session's end hook runs.
    earlier = cache.last_derived(f"answer-{client}", folder)
    return earlier["main"] if earlier else _reported_folder(payload)


def _reported_folder(payload: bytes) -> str:
    try:
        here = os.getcwd()
    except FileNotFoundError:
        here = ""
    if here and (not payload or b'"%b"' % os.fsencode(here) in payload):
        return here  # The usual case, which needs no JSON.
    from memrato.hooks.payloads import parse

    return parse(payload).get("cwd") or here or os.sep
