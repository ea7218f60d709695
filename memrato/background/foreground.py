"""The worker's job, done by a command that a person is waiting for."""

import contextlib
from collections.abc import Iterator

from memrato.background import tasks
from memrato.hooks import entry, wake_worker
from memrato.learning import backlog, discovery, jobs
from memrato.project import Place, consent
from memrato.system import files
from memrato.system.locks import Busy

# A review waits for the sessions that just ended, not for a whole backlog.
_MOST_BEFORE_REVIEW = 3


@contextlib.contextmanager
def in_the_workers_place(place: Place) -> Iterator[None]:
    """A session that ends meanwhile finds the lock taken and starts no worker, so this does afterwards."""
    with backlog.exclusive(place):
        discovery.catch_up(place)
        before = set(files.names(jobs.folder(place)))
        yield
    if not before.issuperset(files.names(jobs.folder(place))):
        wake_worker.wake(entry.output_for(entry.DEFAULT_CLIENT, str(place.folder)))


def finish_recent(place: Place) -> None:
    """So that a review right after a session finds that session's proposals."""
    if consent.opted_in_since(place) is None:
        return
    with contextlib.suppress(Busy), in_the_workers_place(place):
        recent = [job for job in jobs.waiting(place) if not job.failures][
            :_MOST_BEFORE_REVIEW
        ]
        tasks.archive(place, [job.transcript for job in recent])
        backlog.drain(place, recent)
