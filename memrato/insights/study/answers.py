"""Ask the model, and keep of its answer only what the sessions bear out."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from memrato.archive.access import place_of
from memrato.insights.study.excerpts import Excerpt
from memrato.insights.study.study_request import StudyRequest
from memrato.insights.usage import NamedSession
from memrato.memory import layers
from memrato.model import call, size
from memrato.project import Place
from memrato.proposals import intake
from memrato.proposals.proposal import Evidence, Proposal
from memrato.system import clock, log
from memrato.text.secrets import redact
from memrato.text.strings import one_line, shorten
from memrato.transcripts.for_model import quotes
from memrato.transcripts.session import epoch_seconds

_MOST_FINDINGS, _MOST_PROPOSALS = 8, 5
_SHORTEST_ID = 8
_SCHEMA = "study-reply"
_NUMBER = re.compile(r"(?<![\w.,])\d+(?:[.,]\d+)*%?")


@dataclass(frozen=True)
class StudyFinding:
    claim: str
    change: str
    sessions: list[NamedSession]
    evidence: Evidence | None
    proposed: str = ""
    """The entry that it put up for review."""
    waits_in: str = ""
    """The folder to review that in."""


@dataclass(frozen=True)
class StudyAnswer:
    findings: list[StudyFinding]
    dropped: int
    """How many claims the sessions did not bear out."""
    read: int
    """How many sessions the model was shown."""


def answer(place: Place, reading: StudyRequest, source: str) -> StudyAnswer:
    """One model call. `source` signs the proposals. Raises ModelError."""
    items = call.ask(
        reading.selection.model,
        purpose="study",
        project=place.identity,
        system=_instructions(),
        prompt=reading.prompt,
        schema=_SCHEMA,
    ).data["findings"]
    vetted = [(finding, item) for item in items if (finding := _vetted(item, reading))]
    findings: list[StudyFinding] = []
    for finding, item in vetted[:_MOST_FINDINGS]:
        has_room = sum(bool(each.proposed) for each in findings) < _MOST_PROPOSALS
        findings.append(
            _proposed(place, finding, item, source) if has_room else finding
        )
    return StudyAnswer(findings, len(items) - len(vetted), len(reading.excerpts))


def tokens(reading: StudyRequest) -> int:
    """About how many the request holds, with the instructions."""
    return (len(reading.prompt.encode()) + size.overhead(_instructions(), _SCHEMA)) // 4


def _instructions() -> str:
    return Path(__file__).with_name("prompt.md").read_text("utf-8")


def _vetted(item: dict[str, Any], reading: StudyRequest) -> StudyFinding | None:
    matches = [_with_id(name.strip(), reading) for name in item["sessions"]]
    if not matches or any(len(match) != 1 for match in matches):
        log.write("Dropped a finding: it cites no session, or one that was not read.")
        return None
    cited = list({match[0].session: match[0] for match in matches}.values())
    claim = _clean(item["claim"])
    given = "\n".join(
        [reading.question, reading.figures, *(each.text for each in cited)]
    )
    if not claim or _numbers(claim) - _numbers(given):
        log.write(
            "Dropped a finding: it is empty, or has a number that was not counted."
        )
        return None
    sessions = [each.session for each in cited]
    if _numbers(change := _clean(item["change"])) - _numbers(given):
        log.write("Dropped a finding's advice: it has a number that was not counted.")
        change = ""
    return StudyFinding(claim, change, sessions, _evidence(item["quote"], cited))


def _with_id(name: str, reading: StudyRequest) -> list[Excerpt]:
    exact = [each for each in reading.excerpts if each.session.short_id == name]
    is_long = len(name) >= _SHORTEST_ID
    return exact or [
        each
        for each in reading.excerpts
        if is_long and each.session.id.startswith(name)
    ]


def _numbers(text: str) -> set[str]:
    return {number.replace(",", "") for number in _NUMBER.findall(text)}


def _evidence(quote: str, cited: list[Excerpt]) -> Evidence | None:
    turn = quotes.find_quote(quote, [turn for each in cited for turn in each.turns])
    if not turn:
        return None
    session = next(each.session for each in cited if turn in each.turns)
    seconds = epoch_seconds(turn.time)
    day = clock.local_day(seconds) if seconds else session.date
    return Evidence(_clean(quote), turn.speaker, day, session.short_id)


def _proposed(
    place: Place, finding: StudyFinding, item: dict[str, Any], source: str
) -> StudyFinding:
    if not (finding.evidence and item["memory"]):
        return finding
    if item["about"] == "person":
        layer, section = layers.GLOBAL, "Preferences"
    else:
        quoted = next(
            each
            for each in finding.sessions
            if each.short_id == finding.evidence.session
        )
        place = place_of(quoted.project, place)
        layer, section = layers.PROJECT, "Conventions"
    proposal = Proposal(
        "add",
        section,
        item["memory"],
        layer=layer,
        evidence=finding.evidence,
        source=source,
    )
    if not (queued := intake.submit(place, [proposal])):
        return finding
    folder = (
        place.identity
        if place.project or place.is_before_init
        else place.personal_folder
    )
    return replace(finding, proposed=queued[0].text, waits_in=str(folder))


def _clean(text: str) -> str:
    return shorten(one_line(redact(text)), 600)
