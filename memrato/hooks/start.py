"""The start of a session or a subagent."""

from __future__ import annotations

import os

from memrato.hooks import cached_output
from memrato.hooks.cached_output import Answer
from memrato.system import files


def respond(answer: Answer, event: str, part: int, payload: bytes) -> bytes:
    prepared = answer.replies.get((event, part), b"")
    if event != "start" or cached_output.is_probe():
        return prepared
    if part == 1:
        from memrato.hooks import start_log, wake_worker

        start_log.record(answer, payload)
        wake_worker.record_start(answer, payload)
    # Nobody reads what a headless session is told.
    has_news = (
        part == 1
        and os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"
        and any(map(files.names, answer.mailboxes))
    )
    if has_news or b'"compact"' in payload:
        return _personalised(answer, part, payload, has_news)
    return prepared


def _personalised(answer: Answer, part: int, payload: bytes, has_news: bool) -> bytes:
    from pathlib import Path

    from memrato.hooks import compaction, dialects
    from memrato.system import notices

    news = (
        [f"memrato: {notice}" for notice in notices.take(Path(answer.state))]
        if has_news
        else []
    )
    message = "\n".join(filter(None, [*news, answer.message])) if part == 1 else ""
    context = "".join(answer.parts[part - 1 : part]) + compaction.checkpoint(
        answer, part, payload
    )
    return dialects.reply(answer.client, "start", context, message)
