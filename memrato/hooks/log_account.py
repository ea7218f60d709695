"""Logging the account that a session runs under, when it starts and ends (see `sessions.account_log`).

Only a hook has the session's environment. Whoever sends the session later may have another.
"""

from __future__ import annotations

import os
import time

from memrato.hooks.cached_output import Answer
from memrato.model import fingerprint
from memrato.system import files


def record(answer: Answer, payload: bytes) -> None:
    if answer.client != "claude":
        return
    transcript = fingerprint.text_field(payload, "transcript_path")
    names = {
        fingerprint.text_field(payload, "session_id"),
        os.path.basename(transcript).partition(".")[0],
    }
    opening = f"v1 {time.time_ns() // 10**6} {answer.project_key}"
    lines = [
        f"{opening} {session} {account}"
        for account in _accounts(answer)
        for session in names
        if len(session.split()) == 1
    ]
    if lines:
        files.append_line(answer.account_log, "\n".join(lines).encode(errors="replace"))


def _accounts(answer: Answer) -> set[str]:
    """Two if the project's settings name a variable that the session lacks, since either may be right."""
    state = fingerprint.client_state()
    variables = fingerprint.of_variables(os.environ)
    by_settings = {
        **variables,
        **answer.account_settings,
        fingerprint.LOGIN: fingerprint.login(state),
    }
    by_environment = by_settings | {
        name: variables.get(name, "") for name in answer.project_variables
    }
    is_headless = (
        os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
    )  # It uses even a declined key.
    if not is_headless and fingerprint.is_declined(
        os.environ.get(fingerprint.KEY, ""), state
    ):
        by_settings[fingerprint.KEY] = by_environment[fingerprint.KEY] = ""
    return {
        fingerprint.as_words(fingerprint.in_effect(each))
        for each in (by_settings, by_environment)
    }
