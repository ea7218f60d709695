"""Handing work to the project's worker, without waiting for it."""

import os
import time

from memrato.errors import MemratoError
from memrato.hooks import cached_output, log_account
from memrato.hooks.cached_output import CachedOutput
from memrato.system import due, files

_QUIET_SECONDS = 60


def record_end(output: CachedOutput, payload: bytes) -> None:
    """Leave the session as a job, and wake the worker."""
    if output.jobs is None or cached_output.is_probe():
        return
    log_account.record(output, payload)
    job = os.path.join(output.jobs, f"{time.time_ns()}-{os.getpid()}")
    files.write(job, payload, private=True, durable=False)
    wake(output)


def record_start(output: CachedOutput, payload: bytes) -> None:
    """Wake the worker if a session may have ended unseen, or a minute has passed."""
    if output.jobs is None:
        return
    stamp = os.path.join(output.state, "woken")
    woken = due.modified(stamp)
    changed = max(map(due.modified, [output.jobs, *output.transcript_folders]))
    is_due = changed > woken or due.has_passed(_QUIET_SECONDS, woken)
    try:
        log_account.record(output, payload)
        if is_due and wake(output):
            due.mark_done(stamp)
    except (MemratoError, OSError):
        return  # The memory comes first. The end hook will meet this too, and report.


def wake(output: CachedOutput) -> bool:
    """Start a worker, and return False if one is running or none is allowed."""
    from memrato.system import detach, locks

    # A worker looks for jobs once more after it lets go of the lock, so none is missed.
    if output.jobs is None or locks.is_locked(output.jobs):
        return False
    arguments = (output.client, output.jobs, output.folder, output.main)
    detach.start("memrato.background.worker", *arguments)
    return True
