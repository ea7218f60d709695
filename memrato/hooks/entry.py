"""`memrato hook EVENT [PART] [CLIENT]`. Whatever happens, it prints only its protocol and exits 0."""

from __future__ import annotations

import os
import sys

from memrato.hooks import cached_output

_CLIENTS = ("claude", "codex", "gemini", "cursor")
_PAYLOAD_SECONDS = 1.0


def run(arguments: list[str], payload: bytes | None = None) -> None:
    try:
        output = _respond(arguments, read_payload() if payload is None else payload)
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()
    except BaseException as error:
        from memrato.system import notices

        notices.report_failure(cached_output.TASK, error)
    finally:
        os._exit(0)  # Python's own shutdown would add a fifth to a hook's time.


def read_payload() -> bytes:
    if not sys.stdin or sys.stdin.isatty():
        return b""
    if sys.platform != "win32":
        import select

        if not select.select([sys.stdin], [], [], _PAYLOAD_SECONDS)[0]:
            return b""
    return sys.stdin.buffer.read()


def _respond(arguments: list[str], payload: bytes) -> bytes:
    event = arguments[0] if arguments else ""
    part = next((int(word) for word in arguments[1:] if word.isdecimal()), 1)
    client = next((word for word in arguments[1:] if word in _CLIENTS), "claude")
    if client != "claude" or b'"cursor_version":' in payload:
        from memrato.hooks import dedupe

        if not (client := dedupe.audience(client, event, part, payload)):
            return b""
    if event in ("start", "subagent"):
        from memrato.hooks import start

        answer = cached_output.current(client, payload)
        if event == "start" and answer.starts_twice:
            from memrato.hooks import dedupe

            if dedupe.is_second_run(client, event, part, payload):
                return b""
        return start.respond(answer, event, part, payload)
    if event == "end":
        from memrato.hooks import wake_worker

        wake_worker.record_end(cached_output.current(client, payload), payload)
    elif event == "prompt":
        from memrato.hooks import prompt

        return prompt.respond(cached_output.current(client, payload), payload)
    elif event == "compact":
        from memrato.hooks import compaction

        return (
            compaction.ADVICE.encode()
            if cached_output.current(client, payload).parts
            else b""
        )
    else:
        from memrato.system import log

        log.write(
            f"Ignored the unknown hook {event!r}; a newer memrato may have wired it."
        )
    return b""
