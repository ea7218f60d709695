"""One session, from its transcript to the queue."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from memrato import project
from memrato.distill import chunks, progress, prompting, vetting
from memrato.distill.chunks import Passage
from memrato.distill.progress import Progress
from memrato.memory import layers
from memrato.project import Place
from memrato.proposals import intake, queue
from memrato.proposals.proposal import Proposal
from memrato.sessions import belonging, formats
from memrato.sessions.session import Session, epoch_seconds
from memrato.system import folders
from memrato.system.errors import MemratoError
from memrato.system.model import call
from memrato.system.model.exchange import OPENING, Model, Request, TooLong

_MOST_PROPOSALS = 5
_CLOCK_SLACK_SECONDS = 60
# Less talk than this, in bytes, is a greeting.
_LEAST_FROM_PERSON, _LEAST_FROM_AGENT = 12, 400


class Unreadable(MemratoError):
    """Trying this transcript again would not help."""


@dataclass
class Outcome:
    session: str
    backend: str = ""
    skipped: str = ""
    """Why nothing was read, if nothing was."""
    calls: int = 0
    cost: float = 0
    proposals: list[Proposal] = field(default_factory=list)


def distill(place: Place, transcript: Path, *, by_hand: bool = False) -> Outcome:
    queue.pending(place)  # A refused queue should stop us before anything is paid for.
    intake.check_open(place)
    with progress.opened(place, by_hand=by_hand) as done:
        size = transcript.stat().st_size if transcript.is_file() else 0
        session = _read(place, transcript, by_hand)
        outcome = Outcome(session.id, _model_for(place, session).backend)
        outcome.skipped = reason_to_skip(place, session, done, by_hand=by_hand)
        if not outcome.skipped:
            _learn(place, session, done, outcome)
        done.mark_seen(transcript, size)
    return outcome


def requests(place: Place, transcript: Path, *, by_hand: bool) -> Iterator[Request]:
    """What `distill` would send to a model."""
    with progress.opened(place, by_hand=by_hand) as done:
        session = _read(place, transcript, by_hand)
        if reason_to_skip(place, session, done, by_hand=by_hand) or not place.config.may_send(session.client):
            return
        for chunk in chunks.chunked(_new_passages(session, done)):
            yield call.build_request(
                prompting.instructions(), prompting.prompt(place, chunk, []), prompting.SCHEMA
            )


def _model_for(place: Place, session: Session) -> Model:
    model = place.config.model()
    return model if place.config.may_send(session.client) else replace(model, backend="rules")


def reason_to_skip(place: Place, session: Session, done: Progress, *, by_hand: bool = False) -> str:
    if session.turns and session.turns[0].text.startswith(OPENING):
        return "it is one of memrato's own requests"
    if session.headless and not (by_hand or place.config["distill.headless"]):
        return "it is headless (`distill.headless` includes those)"
    new = [turn for turn in session.turns if turn.text and not done.has_turn(turn.id)]
    said = sum(len(turn.text.encode()) for turn in new if turn.speaker == "user")
    if said < _LEAST_FROM_PERSON and sum(len(turn.text) for turn in new) < _LEAST_FROM_AGENT:
        return "nothing new was said"
    return ""


def _read(place: Place, transcript: Path, by_hand: bool) -> Session:
    try:
        session = formats.read_transcript(transcript)
    except MemratoError as error:
        raise Unreadable(str(error)) from error
    if os.path.isabs(session.cwd):
        _check_belongs_here(place, transcript, os.path.realpath(session.cwd))
    if not by_hand:
        _drop_turns_from_before_init(place, session)
    return session


def _check_belongs_here(place: Place, transcript: Path, folder: str) -> None:
    own = belonging.project_of(folder)
    scope = belonging.scope_of_sessions(folder, own, place.config)
    there = project.locate(Path(own), despite_problems=True)
    if scope == project.IN_DOUBT and not (place.doubt and there.identity == place.identity):
        raise Unreadable(there.doubt or belonging.doubt_about(folder, place.config))
    if scope not in (None, place.scope):
        raise Unreadable(f"{transcript} belongs to another scope. Distill it from its own project.")
    # From here, that repository's facts would be proposed for every project.
    if layers.find(there, "local") and not layers.find(place, "local"):
        raise Unreadable(f"{transcript} ran in {folders.abbreviate(there.identity)}. Distill it there.")


def _drop_turns_from_before_init(place: Place, session: Session) -> None:
    """An older session that is resumed or forked afterwards brings its earlier turns along."""
    since = (project.opted_in_since(place) or 0) - _CLOCK_SLACK_SECONDS
    if max(map(epoch_seconds, [session.updated, *(turn.time for turn in session.turns[-1:])])) >= since:
        session.turns = [turn for turn in session.turns if not 0 < epoch_seconds(turn.time) < since]


def _new_passages(session: Session, done: Progress) -> Iterator[Passage]:
    for turn in session.turns:
        if not done.has_turn(turn.id):
            yield from (passage for passage in chunks.passages(turn) if not done.has_turn(passage.id))


def _learn(place: Place, session: Session, done: Progress, outcome: Outcome) -> None:
    model = _model_for(place, session)
    found: list[Proposal] = []
    read: list[str] = []
    try:
        for chunk in chunks.chunked(_new_passages(session, done)):
            suggestions = (
                _by_rules(chunk) if model.backend == "rules" else _ask(place, model, chunk, found, outcome)
            )
            found += vetting.proposals(place, session, chunk, suggestions)
            read += (passage.id for passage in chunk)
    finally:
        # What the earlier chunks gave is paid for, even if a later one fails.
        best = sorted(intake.new_ones(place, found), key=lambda each: each.confidence or 0, reverse=True)
        outcome.proposals = intake.submit(place, best[:_MOST_PROPOSALS])
        done.add_turns(read)


def _by_rules(chunk: list[Passage]) -> list[dict[str, Any]]:
    from memrato.distill import rules  # Its patterns take long to compile.

    return [
        {"action": "add", "evidence": statement.quote, **vars(statement)}
        for passage in chunk
        if passage.speaker == "user"
        for statement in rules.find_statements(passage.words)
    ]


def _ask(
    place: Place, model: Model, chunk: list[Passage], found: list[Proposal], outcome: Outcome
) -> list[dict[str, Any]]:
    try:
        reply = call.ask(
            model,
            purpose="distill",
            project=place.identity,
            system=prompting.instructions(),
            prompt=prompting.prompt(place, chunk, found),
            schema=prompting.SCHEMA,
        )
    except TooLong:
        if not (middle := len(chunk) // 2):
            raise
        halves = (chunk[:middle], chunk[middle:])
        return [item for half in halves for item in _ask(place, model, half, found, outcome)]
    outcome.calls += 1
    outcome.cost += reply.usage.cost or 0
    return list(reply.data["proposals"])
