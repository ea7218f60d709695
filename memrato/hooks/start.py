"""The start of a session."""

import os

from memrato.hooks import cached_output
from memrato.hooks.cached_output import CachedOutput
from memrato.system import files


def respond(output: CachedOutput, part: int, payload: bytes) -> bytes:
    prepared = output.replies.get(("start", part), b"")
    if cached_output.is_probe():
        return prepared
    if part == 1:
        from memrato.hooks import start_log, wake_worker

        start_log.record(output, payload)
        wake_worker.record_start(output, payload)
    has_notices = part == 1 and _has_notices(output)
    if has_notices or b'"compact"' in payload:
        return _reply_with_extras(output, part, payload, has_notices)
    return prepared


def _has_notices(output: CachedOutput) -> bool:
    # Nobody reads what a headless session is told, so notices wait for another.
    if os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0":
        return False
    return any(files.names(mailbox) for mailbox in output.mailboxes)


def _reply_with_extras(
    output: CachedOutput, part: int, payload: bytes, has_notices: bool
) -> bytes:
    """Return the reply with the waiting notices, or a checkpoint after compaction."""
    from pathlib import Path

    from memrato.hooks import compaction, dialects
    from memrato.system import notices

    lines = []
    if has_notices:
        lines = [f"memrato: {notice}" for notice in notices.take(Path(output.state))]
    if part == 1 and output.message:
        lines.append(output.message)
    memory = output.parts[part - 1] if 0 < part <= len(output.parts) else ""
    context = memory + compaction.checkpoint(output, part, payload)
    return dialects.reply(output, "start", context, "\n".join(lines))
