"""Telling an agent's shell from a person's, by the variables that each client sets."""

import os
import sys

_MARKERS = (
    "CLAUDECODE",
    "CODEX_THREAD_ID",
    "CODEX_SANDBOX",
    "GEMINI_CLI",
    "CURSOR_AGENT",
)
_SESSION_IDS = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID")


def in_agent_session() -> bool:
    # An editor's extension sets CLAUDECODE in the person's own terminal too, but names no session there.
    is_typed = bool(sys.stdin) and sys.stdin.isatty() and not session_id()
    return any(
        os.environ.get(name)
        for name in _MARKERS
        if not (is_typed and name == "CLAUDECODE")
    )


def session_id() -> str:
    return next(filter(None, map(os.environ.get, _SESSION_IDS)), "")
