"""Which version of the memory each session started with.

The start hook cannot afford to parse its payload, so it logs the payload whole, and the prompt hook looks
its own session up.
"""

from __future__ import annotations

import os
import time

from memrato.errors import MemratoError
from memrato.hooks.cached_output import Answer
from memrato.system import cache, files

_KEPT_BYTES = 200_000


def record(answer: Answer, payload: bytes) -> None:
    if not (answer.parts and payload):
        return
    path = _path(answer)
    try:
        files.append_line(
            path,
            b"%d %b %b"
            % (time.time_ns(), answer.version.encode(), b" ".join(payload.split())),
        )
        if os.path.getsize(path) > 2 * _KEPT_BYTES:
            files.write(
                path, _read(answer)[-_KEPT_BYTES:].partition(b"\n")[2], durable=False
            )
    except MemratoError:
        return  # The session then hears of no changes, but it has its memory.


def latest(answer: Answer, session: str) -> tuple[bytes, str, bytes] | None:
    """The time, version and payload of the session's last start."""
    log = _read(answer)
    if (found := log.rfind(b'"%b"' % session.encode(errors="replace"))) < 0:
        return None
    fields = log[log.rfind(b"\n", 0, found) + 1 :].partition(b"\n")[0].split(b" ", 2)
    return (
        (fields[0], fields[1].decode(errors="replace"), fields[2])
        if len(fields) == 3
        else None
    )


def _read(answer: Answer) -> bytes:
    try:
        with open(_path(answer), "rb") as file:
            return file.read()
    except OSError:
        return b""


def _path(answer: Answer) -> str:
    return cache.file_for("starts", answer.state)
