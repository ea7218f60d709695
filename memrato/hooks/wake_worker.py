"""Handing work to the project's worker, without waiting for it."""

from __future__ import annotations

import os
import time

from memrato.errors import MemratoError
from memrato.hooks import cached_output, log_account
from memrato.hooks.cached_output import Answer
from memrato.system import files

_QUIET_SECONDS = 60


def record_end(answer: Answer, payload: bytes) -> None:
    if answer.jobs and not cached_output.is_probe():
        log_account.record(answer, payload)
        job = os.path.join(answer.jobs, f"{time.time_ns()}-{os.getpid()}")
        files.write(job, payload, private=True, durable=False)
        wake(answer)


def record_start(answer: Answer, payload: bytes) -> None:
    """The worker may be due: for sessions that ended without their hook, jobs to try again, and chores."""
    if not answer.jobs:
        return
    stamp = os.path.join(answer.state, "woken")
    woken = _modified(stamp)
    changed = max(map(_modified, [answer.jobs, *answer.transcript_folders]))
    try:
        log_account.record(answer, payload)
        if (changed > woken or not 0 <= time.time() - woken < _QUIET_SECONDS) and wake(
            answer
        ):
            files.write(stamp, b"", private=True, durable=False)
    except (MemratoError, OSError):
        return  # The end hook meets the same failure and reports it; memory comes first here.


def wake(answer: Answer) -> bool:
    """False if a worker is already running."""
    from memrato.system import detach, locks

    # A worker looks for new jobs once more after it lets go of the lock, so none is missed.
    if locks.is_locked(answer.jobs):
        return False
    detach.start(
        "memrato.background.worker",
        answer.client,
        answer.jobs,
        answer.folder,
        answer.main,
    )
    return True


def _modified(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0
