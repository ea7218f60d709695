"""Which version of the memory each session started with.

A line is `TIME VERSION PAYLOAD`. The start hook cannot afford to parse its payload, so
it logs it whole, and the prompt hook looks its own session up.
"""

import os
import time

from memrato.errors import MemratoError
from memrato.hooks.cached_output import CachedOutput
from memrato.system import cache, files

_KEPT_BYTES = 200_000


def record(output: CachedOutput, payload: bytes) -> None:
    if not (output.parts and payload):
        return
    path = _path(output)
    opening = f"{time.time_ns()} {output.version} ".encode()
    try:
        files.append_line(path, opening + b" ".join(payload.split()))
        if os.path.getsize(path) > 2 * _KEPT_BYTES:
            _, _, whole_lines = _read(path)[-_KEPT_BYTES:].partition(b"\n")
            files.write(path, whole_lines, durable=False)
    except MemratoError:
        return  # The session then hears of no changes, but it has its memory.


def latest(output: CachedOutput, session: str) -> tuple[bytes, str, bytes] | None:
    """Return the time, version and payload of the session's last start."""
    log = _read(_path(output))
    found = log.rfind(b'"%b"' % session.encode(errors="replace"))
    if found < 0:
        return None
    line_start = log.rfind(b"\n", 0, found) + 1
    line, _, _ = log[line_start:].partition(b"\n")
    if line.count(b" ") < 2:
        return None
    started, version, payload = line.split(b" ", 2)
    return started, version.decode(errors="replace"), payload


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def _path(output: CachedOutput) -> str:
    return cache.file_for("starts", output.state)
