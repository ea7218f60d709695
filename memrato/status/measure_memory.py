"""Reading the layers, the queue and the outbox for `status`."""

from pathlib import Path

from memrato import project
from memrato.clients.known import CLAUDE
from memrato.errors import MemratoError
from memrato.injection import injection
from memrato.memory import layers
from memrato.project import Place
from memrato.proposals import outbox, queue
from memrato.status.memory_status import (
    MemoryStatus,
    OutgoingChange,
    PullRequestStatus,
)
from memrato.text.strings import one_line
from memrato.wiring import limits


def measure(folder: Path) -> MemoryStatus:
    """It finds the place afresh, so that the cache learns what decided that too."""
    place = project.locate(folder, despite_problems=True)
    memory = injection.build(place, limits.of(CLAUDE, place))
    problems = list(memory.problems)
    pending = queue.count(place)
    if pending.problem:
        problems.append(pending.problem)
    try:
        box = outbox.load(place)
        outgoing, request = _outgoing(place, box), _pull_request(box)
    except MemratoError:  # The injection's problems name it.
        outgoing, request = [], None
    return MemoryStatus(
        layers=memory.layers,
        tokens=memory.tokens,
        exact=memory.exact,
        left_out=[piece.line for piece in memory.left_out],
        pending=pending.number,
        outgoing=outgoing,
        pull_request=request,
        problems=problems,
    )


def _outgoing(place: Place, box: outbox.Outbox) -> list[OutgoingChange]:
    found = []
    for item in box.items:
        change = item.change
        # The person may pull before memrato hears of the merge.
        if item.stage in ("sent", "merged"):
            document = layers.require(place, item.layer).read()
            if change.is_made_in(document):
                continue
        found.append(
            OutgoingChange(
                item.stage,
                change.action,
                change.section,
                one_line(change.markdown),
                change.target,
            )
        )
    return found


def _pull_request(box: outbox.Outbox) -> PullRequestStatus | None:
    request = box.request
    if not (request and request.pushed):
        return None
    return PullRequestStatus(
        request.remote, request.branch, request.pushed, request.url
    )
