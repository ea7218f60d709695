"""What a watch does while nobody is there."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path

from memrato.accounts import backends
from memrato.archive.access import Access
from memrato.errors import MemratoError
from memrato.insights.study import study_request, survey
from memrato.insights.study.study_request import StudyRequest
from memrato.insights.study.survey import Survey
from memrato.insights.watch import final_report, records
from memrato.insights.watch.locations import RUNNING, folder
from memrato.insights.watch.records import Watch
from memrato.model import ledger
from memrato.model.exchange import CapReached
from memrato.project import Place, locate
from memrato.search import digests
from memrato.search.digests import DigestJob
from memrato.system import cache, clock, desktop, notices
from memrato.system.locks import Busy, Lock

_LEFT_FOR_DISTILLING = 1 / 3
_QUIET_SECONDS = 30 * 60
_RETRY_SECONDS = 6 * 3600
_SUBSTANTIAL_TURNS, _SUBSTANTIAL_LENGTH = 3, 4000


def advance(worker: Place | None) -> None:
    """One watch's failure does not stop the next, and is raised at the end."""
    failures = []
    # Whoever holds the lock is doing this very work, and the cap lifts tomorrow.
    with contextlib.suppress(Busy), Lock(folder(), wait=0):
        for watch in records.load(RUNNING):
            try:
                with contextlib.suppress(CapReached):
                    _advance(watch, worker)
            except MemratoError as error:
                failures.append(error)
    if failures:
        raise failures[0]


def _advance(watch: Watch, worker: Place | None) -> None:
    if worker and not _includes(watch, worker):
        return
    here = worker or locate(Path(watch.origin))
    if watch.scope not in (None, *here.config["scopes"]):
        return
    if not watch.belongs_in((access := watch.access(here)).place):
        return
    if not backends.usual_model(access.place).uses_rules:
        _digest(watch, Access(worker) if worker else access, worker)
    if watch.state != "ended" or _is_resting(watch.id, worker):
        return
    planned = _unattended_reading(watch, access, worker)
    if not planned:
        _announce(watch, access, "has ended")  # Asking for the report finishes it.
        return
    with _resting_on_failure(watch.id, worker):
        final_report.finish(watch, access.place, planned)
    _announce(watch, access, "has its report")


def _unattended_reading(
    watch: Watch, access: Access, worker: Place | None
) -> StudyRequest | None:
    """None if the report would lack sessions that the person could have read from their own shell."""
    if final_report.lacks_model(access.place):
        return None
    surveyed = survey.take(access, watch.window)
    if worker and not _is_all_own(surveyed, worker):
        return None
    planned = study_request.plan(watch.question, surveyed)
    return None if planned.selection.has_held else planned


def _includes(watch: Watch, place: Place) -> bool:
    return (
        watch.scope == place.scope
        if watch.everywhere
        else watch.origin == str(place.identity)
    )


def _is_all_own(surveyed: Survey, worker: Place) -> bool:
    return all(
        Access(worker).covers_project(project) for project in surveyed.usage.projects
    )


def _digest(watch: Watch, access: Access, worker: Place | None) -> None:
    """The longest first."""
    cap = access.place.config["model.daily_calls"]
    allowance = cap - math.ceil(cap * _LEFT_FOR_DISTILLING)
    if ledger.today().calls >= allowance:
        return
    waiting = digests.waiting(access, since=watch.since).jobs
    jobs = [
        job for job in waiting if not job.model.uses_rules and _is_wanted(job, watch)
    ]
    for job in sorted(jobs, key=lambda job: -job.characters):
        # The call for the report comes out of the allowance too.
        needed = job.calls + (watch.state == "ended")
        if ledger.today().calls + needed <= allowance and not _is_resting(
            job.session.id, worker
        ):
            with _resting_on_failure(job.session.id, worker):
                digests.digest(access.place, job)


def _is_wanted(job: DigestJob, watch: Watch) -> bool:
    session = job.session
    is_substantial = (
        session.totals.user_turns >= _SUBSTANTIAL_TURNS
        or job.characters >= _SUBSTANTIAL_LENGTH
    )
    is_over = clock.now().timestamp() - session.ended >= _QUIET_SECONDS
    # A digest tells of a whole session, so one from before the watch would take old turns to the model.
    return is_substantial and is_over and watch.since <= session.started <= watch.until


def _announce(watch: Watch, access: Access, news: str) -> None:
    """Once, on the desktop and at the next session's start in the project that the watch was started in."""
    origin = locate(Path(watch.origin), despite_problems=True)
    crossing = f" --scope {access.place.scope or 'none'}" * (
        origin.scope != access.place.scope
    )
    message = f"Your watch {news}: memrato watch report {watch.id}{crossing}"
    if not cache.load("watch-told", watch.id):
        notices.post(message, origin.state)
        desktop.notify("memrato", f"{message}\n{watch.question}")
        cache.save("watch-told", watch.id, True)


@contextlib.contextmanager
def _resting_on_failure(name: str, worker: Place | None) -> Iterator[None]:
    """A call that fails every five minutes would use up the cap."""
    try:
        yield
    except CapReached:
        raise
    except MemratoError:
        cache.save("watch-failed", _attempt(name, worker), clock.now().timestamp())
        raise


def _is_resting(name: str, worker: Place | None) -> bool:
    failed = cache.load("watch-failed", _attempt(name, worker)) or 0
    return not clock.has_passed(_RETRY_SECONDS, failed)


def _attempt(name: str, worker: Place | None) -> str:
    """The service may lack a login that a worker has."""
    return f"{worker.identity if worker else 'service'} {name}"
