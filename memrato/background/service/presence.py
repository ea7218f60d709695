"""Whether the service runs: it holds a lock for as long as it lives."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from memrato.errors import MemratoError
from memrato.system import folders, jsonfiles
from memrato.system.locks import Busy, Lock, is_locked

# Locked once the file names this process. Until then it may name the last one.
_READY = "ready"


def running_pid() -> int | None:
    return (
        jsonfiles.read(_folder() / "process.json").get("pid")
        if is_locked(_folder() / _READY)
        else None
    )


@contextlib.contextmanager
def as_the_service() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(Lock(_folder(), wait=0.5))
        except Busy as error:
            raise MemratoError(
                f"The service is already running, as process {running_pid()}."
            ) from error
        jsonfiles.write(_folder() / "process.json", {"v": 1, "pid": os.getpid()})
        stack.enter_context(Lock(_folder() / _READY))
        yield


def _folder() -> Path:
    return folders.data() / "service"
