"""The rules that the person stated outright in archived sessions. No model is asked."""

from memrato.archive import queries
from memrato.archive.database import Archive
from memrato.archive.queries import Archived
from memrato.learning import rules
from memrato.learning.repeat import Repeat
from memrato.proposals.proposal import Evidence, Proposal
from memrato.system import clock
from memrato.transcripts.session import epoch_seconds


def find(archive: Archive, sessions: list[Archived]) -> list[Repeat]:
    """Return each rule once, with its latest quote. One session is enough."""
    found: dict[str, Repeat] = {}
    for session, turn in queries.typed_turns(archive, sessions):
        for statement in rules.find_statements(turn.text):
            day = clock.local_day(epoch_seconds(turn.time) or session.ended)
            proposal = Proposal(
                "add",
                statement.section,
                statement.text,
                layer=statement.layer,
                evidence=Evidence(statement.quote, "user", day, session.id[:8]),
            )
            earlier = found[proposal.gist].sessions if proposal.gist in found else ()
            ids = tuple(dict.fromkeys([*earlier, session.id]))
            found[proposal.gist] = Repeat(proposal, ids, "instruction", key="")
    return list(found.values())
