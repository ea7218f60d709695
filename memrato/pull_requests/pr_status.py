"""Noticing that a memory pull request was merged or closed, and settling what was in it."""

import contextlib
import time
from dataclasses import replace
from pathlib import Path

from memrato.errors import MemratoError
from memrato.memory.change import Change
from memrato.project import Place
from memrato.proposals import decision_log, outbox, queue, queue_format
from memrato.proposals.outbox import Item, Request
from memrato.pull_requests import branch_commit, github_pulls, remote, trees
from memrato.pull_requests.github_pulls import Pull
from memrato.pull_requests.remote import Heads
from memrato.system import files, github, notices
from memrato.system.git import revisions
from memrato.system.locks import Lock
from memrato.text.markdown.document import Document
from memrato.text.similarity import likeness
from memrato.text.strings import counted, shorten

_QUIET_SECONDS = 600
_ALIKE = 0.65


def in_background(place: Place) -> None:
    """For the worker: at most one look in ten minutes, and none without a pull request."""
    if not outbox.load(place).is_away:
        return
    stamp = _folder(place) / "looked"
    if stamp.exists() and 0 <= time.time() - stamp.stat().st_mtime < _QUIET_SECONDS:
        _forget_pulled(place)
        return
    files.write(stamp, "", private=True, durable=False)
    with contextlib.suppress(
        MemratoError
    ):  # Being offline is no news. `review` says what is wrong.
        for message in catch_up(place):
            notices.post(message, place.state)


def locked(place: Place, wait: float = 30) -> Lock:
    """Held while the remote is asked or changed. The queue stays free meanwhile."""
    return Lock(_folder(place), wait)


def catch_up(place: Place) -> list[str]:
    """What has become of the pull request since the last look."""
    with locked(place, wait=5):
        request, news = outbox.load(place).request, []
        if request and request.pushed:
            origin = remote.of_request(trees.root(place), request)
            request, pull = replace(request, remote=origin.name), None
            with contextlib.suppress(github.Unavailable):
                pull = github_pulls.find(origin, request.branch)
            if not pull or pull.state != "OPEN":
                news = settle(place, request, pull, origin.heads(request.branch))
            elif pull.url != request.url:
                with outbox.editing(place) as box:
                    box.request = replace(request, url=pull.url)
        _forget_pulled(place)
    return news


def settle(
    place: Place, request: Request, pull: Pull | None, heads: Heads
) -> list[str]:
    """If the request is over, end it and say how. Without `gh`, git shows a merged or deleted branch."""
    if heads.tip and (
        pull.state == "OPEN"
        if pull
        else not branch_commit.is_on_base(place, request, heads)
    ):
        return []
    if not (heads.tip or pull or request.pushed):
        return []
    sent = outbox.load(place).at("sent")
    base = trees.documents(place, heads.base)
    arrived = [item for item in sent if item.change.is_made_in(base[item.layer])]
    others = [item for item in sent if item not in arrived]
    # What was pushed after the merge was never reviewed, so it was not turned down either.
    merged = (
        pull.state == "MERGED" and pull.head in ("", heads.tip or pull.head)
        if pull
        else bool(heads.tip)
    )
    edited = (
        others if merged else [] if pull else _reworded(place, request, others, base)
    )
    unmerged = [item for item in others if item not in edited]
    with outbox.editing(place) as box:
        returned = send_back(place, unmerged)
        box.swap(sent, landed(arrived, request, heads))
        box.request = None
    name = f"Your memory pull request {(pull.url if pull else request.url) or request.branch}"
    texts = (shorten(item.change.target or item.change.text, 80) for item in edited)
    changes = [f"Changed or dropped in its review: {text}" for text in texts]
    if merged or (sent and not unmerged):
        return [f"{name} was merged.", *changes]
    fate = "was merged in part" if not pull and (arrived or edited) else "was closed"
    return [
        f"{name} {fate}. {counted(returned, 'proposal')} went back to the queue.",
        *changes,
    ]


def _reworded(
    place: Place, request: Request, items: list[Item], base: dict[str, Document]
) -> list[Item]:
    """Those that the default branch has gained in other words: all that a deleted branch leaves to go by."""
    if not (pushed := revisions.resolve(trees.root(place), request.pushed)):
        return []
    before = trees.documents(place, pushed)
    gained = {
        layer: [
            entry.text
            for entry in document.entries
            if not before[layer].find(entry.text)
        ]
        for layer, document in base.items()
    }
    return [
        item
        for item in items
        if any(_rewords(text, item.change) for text in gained[item.layer])
    ]


def _rewords(text: str, change: Change) -> bool:
    """An entry that is as like the replaced one is somebody else's update of it."""
    if change.action not in ("add", "replace"):
        return False
    to_new = likeness(change.text, text)
    return to_new >= _ALIKE and to_new > likeness(change.target, text)


def landed(items: list[Item], request: Request, heads: Heads) -> list[Item]:
    tracking = f"refs/remotes/{request.remote}/{heads.default_branch}"
    return [
        replace(item, stage="merged", landed=heads.base, tracking=tracking)
        for item in items
    ]


def send_back(place: Place, items: list[Item]) -> int:
    """Queue them again, and say how many. A confirmation needs no queue: its entry is stale again."""
    proposals = []
    for item in items:
        change = item.change
        if change.action != "confirm" and (
            found := queue_format.read(item.queued.split("\n"), item.layer)
        ):
            proposals.append(
                replace(
                    found[0],
                    action=change.action,
                    text=change.text,
                    target=change.target,
                )
            )
    with queue.locked(place):
        waiting = {proposal.id for proposal in queue.pending(place)}
        if fresh := [proposal for proposal in proposals if proposal.id not in waiting]:
            queue.append(place, fresh)
        for proposal in proposals:
            decision_log.record(place, proposal, "undone")
    return len(proposals)


def _forget_pulled(place: Place) -> None:
    """A merged change is laid over the file until it is pulled, or until the team has undone it."""
    if not (place.repository and (merged := outbox.load(place).at("merged"))):
        return
    top = place.repository.root
    here = trees.documents(place, revisions.resolve(top, "HEAD"))
    done = [item for item in merged if item.change.is_made_in(here[item.layer])]
    for commit, tracking in {(item.landed, item.tracking) for item in merged}:
        later = [
            name
            for name in ("HEAD", tracking)
            if revisions.is_ancestor(top, commit, name)
        ]
        for documents in (trees.documents(place, name) for name in later):
            undone = (
                item
                for item in merged
                if not item.change.is_made_in(documents[item.layer])
            )
            done += [item for item in undone if item.landed == commit]
    if done:
        with outbox.editing(place) as box:
            box.swap(done)


def _folder(place: Place) -> Path:
    return place.state / "pull-request"
