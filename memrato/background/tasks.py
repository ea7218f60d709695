"""What the worker does. One chore's failure is reported, and does not stop the next."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from memrato.hooks import entry
from memrato.learning import backlog, discovery, jobs
from memrato.memory import layers
from memrato.project import Place
from memrato.system import cache, files, log, notices


def for_sessions(place: Place, seen: set[str]) -> None:
    """Adds the name of each job that it has considered to `seen`, and tries none of them twice."""
    earlier = set(seen)
    with _reported("Catching up", place.state):
        discovery.catch_up(place)
    seen.update(files.names(jobs.folder(place)))
    new = seen - earlier
    waiting: list[jobs.Job] = []
    with _reported("Reading the jobs", place.state):
        waiting = [job for job in jobs.waiting(place) if job.file.name in new]
    with _reported("Archiving", place.state):
        archive(place, [job.transcript for job in waiting])
    backlog.drain(place, [job for job in waiting if job.is_due])


def regular(place: Place, client: str) -> None:
    """Each of these knows when it is due, and costs little when it is not."""
    from memrato.insights.watch.background import advance_watches
    from memrato.share import poll
    from memrato.sync import background
    from memrato.upkeep import schedule

    with _reported("Downloading the team's memory", place.state):
        layers.download_team_files(place)
    with _reported("Syncing"):
        background.sync_if_due()
    if place.config.problems:
        return  # A sync may bring the repair of a shared config, but the rest must wait for it.
    if place.project and place.repository:
        from memrato.check import update_marks
        from memrato.proposals import decision_log
        from memrato.pull_requests import pr_status

        with _reported("Keeping rejections", place.state):
            decision_log.copy_rejections(place)
        with _reported("Checking memory against the code", place.state):
            update_marks.refresh(place)
        with _reported("Following the pull request", place.state):
            pr_status.in_background(place)
    with _reported("Looking for shares"):
        poll.check_for_shares()
    with _reported("Advancing watches", place.state):
        advance_watches(place)
    with _reported("Starting upkeep"):
        schedule.scheduled_upkeep(place.folder)
    with _reported("Preparing the next start", place.state):
        entry.output_for(client, str(place.folder))
    with _reported("Pruning the cache"):
        cache.prune()


def archive(place: Place, transcripts: list[Path]) -> None:
    if existing := [path for path in transcripts if path.is_file()]:
        from memrato.search import indexer

        for problem in indexer.index_ended(place, existing):
            log.write(problem)


@contextlib.contextmanager
def _reported(task: str, state: Path | None = None) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        notices.report_failure(task, error, state)
    else:
        notices.clear_failure(task, state)
