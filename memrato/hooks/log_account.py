"""Logging a session's account when it starts and ends (see `accounts.account_log`).

Only a hook has the session's environment. Whoever sends it later may have another.
"""

import os
import time

from memrato.hooks.cached_output import CachedOutput
from memrato.system import files, fingerprint


def record(output: CachedOutput, payload: bytes) -> None:
    if output.account_log is None:
        return
    opening = f"v1 {time.time_ns() // 10**6} {output.project_key}"
    sessions = _session_names(payload)
    lines = [
        f"{opening} {session} {account}"
        for account in _accounts(output)
        for session in sessions
    ]
    if lines:
        files.append_line(output.account_log, "\n".join(lines).encode(errors="replace"))


def _session_names(payload: bytes) -> set[str]:
    """Return the session's id, and the name of its transcript in case that differs."""
    transcript = fingerprint.text_field(payload, "transcript_path")
    names = (
        fingerprint.text_field(payload, "session_id"),
        os.path.basename(transcript).partition(".")[0],
    )
    return {name for name in names if len(name.split()) == 1}


def _accounts(output: CachedOutput) -> set[str]:
    """Return the account, as words for the log.

    There are two if the project's settings set a variable that the session lacks,
    since we cannot know which of them the client went by.
    """
    state = fingerprint.client_state()
    variables = fingerprint.of_variables(os.environ)
    by_settings = variables | output.account_settings
    by_settings[fingerprint.LOGIN] = fingerprint.login(state)
    accounts = [by_settings]
    if output.project_variables:
        seen = {name: variables.get(name, "") for name in output.project_variables}
        accounts.append(by_settings | seen)
    # A headless session uses even a key that the person has declined.
    is_headless = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
    key = os.environ.get(fingerprint.KEY, "")
    if not is_headless and fingerprint.is_declined(key, state):
        for account in accounts:
            account[fingerprint.KEY] = ""
    return {fingerprint.as_words(fingerprint.in_effect(each)) for each in accounts}
