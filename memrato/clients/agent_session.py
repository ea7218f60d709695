"""Telling an agent's shell from a person's, by the variables that each client sets."""

import os
import sys

from memrato.clients import known


def in_agent_session() -> bool:
    clients = list(known.ALL)
    # Claude Code's editor extension sets its variable in the person's own terminal
    # too, but names no session there.
    if sys.stdin and sys.stdin.isatty() and not session_id():
        clients.remove(known.CLAUDE)
    return any(
        os.environ.get(name) for client in clients for name in client.shell_variables
    )


def session_id() -> str:
    """Return the id of the agent's session. It is empty if the client names none."""
    for client in known.ALL:
        name = client.session_id_variable
        if name and os.environ.get(name):
            return os.environ[name]
    return ""
