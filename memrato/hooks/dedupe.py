"""When a client runs one hook twice, only one of those runs may answer.

Codex and Cursor run a hook once for each file that wires it, and Claude Code once for each spelling.
"""

import contextlib
import hashlib
import os
import time

from memrato.errors import MemratoError
from memrato.hooks import cached_output, payloads
from memrato.system import cache, files

# The runs of one event start together. The same session starting again comes later than this.
_TOGETHER_SECONDS = 5


def audience(client: str, event: str, part: int, payload: bytes) -> str:
    """The client to answer, or nothing if this run should stay silent."""
    if client == "claude" and b'"cursor_version":' in payload:
        from pathlib import Path

        from memrato.wiring import cursor

        folder = Path(os.environ.get("CLAUDE_PROJECT_DIR") or os.curdir)
        return "cursor" if event == "start" and not cursor.has_own_hooks(folder) else ""
    if client in ("codex", "cursor") and _is_wired_for_all_folders(client):
        return "" if is_second_run(client, event, part, payload) else client
    return client


def is_second_run(client: str, event: str, part: int, payload: bytes) -> bool:
    try:
        return not (cached_output.is_probe() or _is_first(client, event, part, payload))
    except OSError:
        return False  # A second copy is better than none.


def _is_wired_for_all_folders(client: str) -> bool:
    moved = os.environ.get("CODEX_HOME") if client == "codex" else ""
    settings = os.path.join(moved or os.path.expanduser(f"~/.{client}"), "hooks.json")
    try:
        return "memrato hook" in files.read_text(settings)
    except MemratoError:
        return False


def _is_first(client: str, event: str, part: int, payload: bytes) -> bool:
    if not payloads.parse(payload).get("session_id"):
        return True
    folder = cache.path("runs")
    files.make_private_folder(folder)
    for name in files.names(folder):
        with contextlib.suppress(FileNotFoundError):
            if (
                abs(time.time() - os.path.getmtime(old := os.path.join(folder, name)))
                > _TOGETHER_SECONDS
            ):
                os.rmdir(old)
    try:
        os.mkdir(
            os.path.join(
                folder,
                hashlib.sha256(
                    f"{client} {event} {part} ".encode() + payload
                ).hexdigest(),
            )
        )
    except FileExistsError:
        return False
    return True
