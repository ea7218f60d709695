"""Ending a watch, and its report."""

from collections.abc import Callable
from dataclasses import replace

from memrato.accounts import backends, routes
from memrato.errors import MemratoError
from memrato.insights.study import answers
from memrato.insights.study.answers import StudyAnswer
from memrato.insights.study.study_request import StudyRequest
from memrato.insights.study.survey import Survey
from memrato.insights.watch import records
from memrato.insights.watch.locations import FINISHED, RUNNING, folder
from memrato.insights.watch.records import Watch
from memrato.model.exchange import RULES
from memrato.project import Place
from memrato.system import clock
from memrato.system.locks import Lock

_WAIT_SECONDS = 600


def lacks_model(place: Place) -> bool:
    """None was found, though the person did not choose to go without. Then only they may finish a watch."""
    return backends.usual_model(place).uses_rules and backends.chosen(place) != RULES


def finish(watch: Watch, place: Place, reading: StudyRequest) -> Watch:
    """With no model or nothing to read, the report has only its numbers. A failed call changes nothing."""
    if reading.selection.has_held and not reading.excerpts:
        reasons = " ".join(routes.why_left_out(reading.selection.left_out))
        raise MemratoError(
            f"The watch is not finished, since its sessions cannot be sent from here. {reasons}"
        )
    until = min(watch.until, clock.now().timestamp())
    with Lock(folder(), _WAIT_SECONDS):
        if watch not in records.load(RUNNING):
            raise MemratoError(
                f"The watch was finished meanwhile. Run `memrato watch report {watch.id}`."
            )
        answer = (
            answers.answer(place, reading, f"watch {watch.id}")
            if reading.has_model
            else None
        )
        records.save(
            finished := replace(watch, until=until, finished=True, answer=answer)
        )
    return finished


def remove(watch: Watch) -> None:
    with Lock(folder(), _WAIT_SECONDS):
        records.remove(watch)


def standing(answer: StudyAnswer, survey: Survey) -> StudyAnswer:
    """Without the findings that cite a session which has since been forgotten, or has left the scope."""
    present = {session.id for session in survey.sessions}
    return _keeping(answer, present.issuperset)


def drop_findings(forgotten: set[str]) -> None:
    """Those that cite one of these sessions, whose words they may quote."""
    if not folder().is_dir():
        return
    with Lock(folder(), _WAIT_SECONDS):
        for watch in records.load(FINISHED):
            if (
                watch.answer
                and (answer := _keeping(watch.answer, forgotten.isdisjoint))
                != watch.answer
            ):
                records.save(replace(watch, answer=answer))


def _keeping(answer: StudyAnswer, may_cite: Callable[[list[str]], bool]) -> StudyAnswer:
    kept = [
        each
        for each in answer.findings
        if may_cite([session.id for session in each.sessions])
    ]
    return replace(
        answer, findings=kept, dropped=answer.dropped + len(answer.findings) - len(kept)
    )
