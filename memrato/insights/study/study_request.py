"""What the model is given to read. However long the history, it fits one request."""

from itertools import chain, zip_longest
from typing import NamedTuple

from memrato.accounts.routes import Router, SessionBatch, why_left_out
from memrato.archive import database as archives
from memrato.archive.queries import Archived
from memrato.errors import MemratoError
from memrato.insights import measures, usage
from memrato.insights.study import excerpts
from memrato.insights.study.excerpts import TAGS, Excerpt
from memrato.insights.study.survey import Survey
from memrato.project import Place
from memrato.proposals import decision_log, known_entries, queue
from memrato.search import digests, find
from memrato.search.filters import Filters
from memrato.text.secrets import redact
from memrato.text.strings import one_line, shorten
from memrato.text.terms import terms

_ROOM_BYTES = 240_000
_MOST_SESSIONS = 80
_MOST_MATCHES = 25
_KNOWN_LENGTH = 16_000
_MOST_WEEKS, _MOST_TOOLS = 12, 10


class StudyRequest(NamedTuple):
    question: str
    figures: str
    known: str
    excerpts: list[Excerpt]
    withheld: int
    """How many sessions are only counted, because no model may read them."""
    selection: SessionBatch

    @property
    def has_model(self) -> bool:
        """Whether there is something to read, and a model to read it."""
        return bool(self.excerpts) and not self.selection.model.uses_rules

    @property
    def prompt(self) -> str:
        return (
            f"{TAGS.element('figures', self.figures)}{TAGS.element('known', self.known)}\n"
            f"<sessions>\n{''.join(each.text for each in self.excerpts)}</sessions>\n\n"
            f"{TAGS.element('question', self.question)}"
        )


def plan(question: str, survey: Survey) -> StudyRequest:
    place = survey.access.place
    router = Router(place)
    selection = router.for_one_request(
        each for each in survey.sessions if digests.is_for_a_model(place, each)
    )
    read = _excerpts(
        _chosen(question, survey, selection.sessions), survey, set(terms(question))
    )
    known = _known(place) if router.may_see_the_project(selection) else ""
    withheld = len(survey.sessions) - len(selection.sessions)
    return StudyRequest(
        question, _figures(survey, len(read)), known, read, withheld, selection
    )


def require_material(request: StudyRequest, survey: Survey) -> None:
    """Raise an error that says why, if the model would have nothing to read."""
    if not survey.sessions:
        raise MemratoError(
            "There is no session to read here. Try --all, or a longer --since."
        )
    if not request.excerpts:
        reasons = " ".join(why_left_out(request.selection.left_out))
        headless = "Headless ones are sent only with `distill.headless`."
        raise MemratoError(f"No model may read these sessions. {reasons or headless}")


def _chosen(question: str, survey: Survey, allowed: list[Archived]) -> list[Archived]:
    """Of too many, those that search finds, repeated corrections and the longest, in turn with a sample."""
    if len(allowed) <= _MOST_SESSIONS:
        return allowed
    by_id = {session.id: session for session in allowed}
    filters = Filters(kinds=("session",), since=survey.window.since)
    sources = (
        [
            hit.session
            for hit in find.search(survey.access, question, filters, _MOST_MATCHES)
        ],
        [
            session.id
            for correction in survey.corrections
            for session in correction.sessions[:2]
        ],
        [session.id for session, _ in survey.usage.longest],
        excerpts.spread(list(reversed(by_id))),
    )
    names = dict.fromkeys(
        name for name in chain(*zip_longest(*sources)) if name in by_id
    )
    return sorted(
        [by_id[name] for name in names][:_MOST_SESSIONS],
        key=lambda session: session.started,
    )


def _excerpts(
    sessions: list[Archived], survey: Survey, wanted: set[str]
) -> list[Excerpt]:
    seen: set[tuple[str, str]] = set()
    with archives.opened() as archive:
        read = [
            (session, usage.named(archive, session), turns)
            for session in sessions
            if (turns := usage.unseen_turns(archive, session, survey.window, seen))
        ]
    # The shortest come first, so that the room they leave goes to the others.
    room, found = _ROOM_BYTES, {}
    for done, (session, name, turns) in enumerate(
        sorted(read, key=lambda each: each[0].totals.user_turns)
    ):
        found[name] = excerpts.excerpt(
            session, name, turns, wanted, room // (len(read) - done)
        )
        room -= len(found[name].text.encode())
    return [found[name] for _, name, _ in read]


def _figures(survey: Survey, read: int) -> str:
    total = survey.usage.total
    lines = [f"{measure.name}: {measure.shown(total)}" for measure in measures.ALL]
    lines.append(
        f"Share of tool calls that failed: {measures.percent(total.tool_failures, total.tool_calls)}"
    )
    lines += [
        f"{name}: {value}" for name, value in measures.manner(survey.writing).items()
    ]
    lines += [
        f"Tool {name}: {calls:,} calls, {failed:,} failed ({measures.percent(failed, calls)})"
        for name, calls, failed in survey.usage.tools[:_MOST_TOOLS]
    ]
    lines += [
        f"Week of {week}: "
        + "; ".join(
            f"{each.name.lower()} {each.shown(figures)}" for each in measures.ALL
        )
        for week, figures in list(survey.usage.weeks.items())[-_MOST_WEEKS:]
    ]
    return "\n".join(["", *lines, f"Sessions shown below: {read:,}", ""])


def _known(place: Place) -> str:
    groups = {
        "remembered": [each.text for each in known_entries.entries(place)],
        "pending": [redact(proposal.text) for proposal in queue.pending(place)],
        "rejected": [
            redact(proposal.text) for proposal in reversed(decision_log.rejected(place))
        ],
    }
    lines = (
        f"\n{state}: {shorten(one_line(text), 200)}"
        for state, texts in groups.items()
        for text in texts
    )
    return shorten("".join(lines), _KNOWN_LENGTH)
