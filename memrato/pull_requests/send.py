"""Sending accepted changes to the team as a pull request. Every step can be run again after a failure."""

import os
from dataclasses import dataclass, field, replace

from memrato.memory import layers
from memrato.project import Place
from memrato.proposals import outbox
from memrato.proposals.outbox import Item, Request
from memrato.pull_requests import (
    branch_commit,
    description,
    github_pulls,
    pr_status,
    remote,
    trees,
)
from memrato.pull_requests.branch_commit import Draft
from memrato.pull_requests.github_pulls import Pull
from memrato.pull_requests.remote import Heads, Remote
from memrato.system import clock, github
from memrato.text.strings import shorten


@dataclass
class Sent:
    news: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    branch: str = ""
    """Nothing if no pull request is needed."""
    pushed: bool = False
    url: str = ""
    opened: bool = False
    compare_url: str = ""
    """Where the person can open the pull request by hand."""
    trouble: github.Unavailable | None = None


def send(place: Place, with_evidence: bool) -> Sent:
    sent = Sent()
    with pr_status.locked(place):
        if not (request := _request(place, with_evidence)):
            return sent
        origin = remote.of_request(trees.root(place), request, attended=True)
        request = replace(request, remote=origin.name)
        heads, pull = origin.heads(request.branch), None
        try:
            pull = (
                github_pulls.find(origin, request.branch)
                if heads.tip or request.pushed
                else None
            )
        except github.Unavailable as error:
            sent.trouble = error
        sent.news = pr_status.settle(place, request, pull, heads)
        if sent.news:
            if not (request := _request(place, with_evidence=False)):
                return sent
            origin = remote.of_request(trees.root(place), request, attended=True)
            heads, pull = origin.heads(request.branch), None
        draft = _push(place, origin, request, heads, sent)
        if sent.branch:
            _open(place, origin, heads, pull, draft, sent)
    return sent


def _request(place: Place, with_evidence: bool) -> Request | None:
    """The branch is named before it is pushed, so that a second run finds it."""
    with outbox.editing(place) as box:
        unsent = box.at("unsent")
        if with_evidence:
            asked_for = unsent or box.at("sent")
            box.swap(asked_for, [replace(item, quoted=True) for item in asked_for])
        if not unsent and box.request and not box.request.pushed:
            box.request = None  # Its changes were committed instead.
        if unsent and not box.request:
            branch = f"memrato/review-{clock.now():%Y%m%d-%H%M%S}-{os.urandom(2).hex()}"
            origin = Remote(trees.root(place), remote.usual_name(trees.root(place)))
            box.request = Request(origin.name, branch, remote_id=origin.id)
    return box.request


def _push(
    place: Place, origin: Remote, request: Request, heads: Heads, sent: Sent
) -> Draft:
    unsent = outbox.load(place).at("unsent")
    draft = branch_commit.build(place, request, heads, unsent)
    needed = draft.commit != heads.base
    # An emptied branch is pushed too: GitHub then closes its pull request.
    if draft.commit != heads.tip and (needed or heads.tip):
        origin.push(draft.commit, request.branch, heads.tip)
        sent.pushed = True
    with outbox.editing(place) as box:
        pr_status.send_back(place, draft.unfit)
        earlier = box.at("sent")
        carried = outbox.net(
            [*earlier, *(item for item in unsent if item not in draft.unfit)]
        )
        on_its_way = [replace(item, stage="sent") for item in carried]
        box.swap(
            [*earlier, *unsent],
            on_its_way if needed else pr_status.landed(carried, request, heads),
        )
        pushed = replace(
            request, pushed=draft.commit, base=draft.base, remote_id=origin.id
        )
        box.request = pushed if needed else None
    base = f"{request.remote}/{heads.default_branch}"
    sent.branch = request.branch if needed else ""
    sent.warnings = _warnings(draft, base, is_new=needed and not heads.tip)
    if not needed and (carried or heads.tip):
        sent.news.append(f"Nothing differs from {base}, so no pull request is needed.")
    return draft


def _warnings(draft: Draft, base: str, is_new: bool) -> list[str]:
    warnings = [_unfit(item, base) for item in draft.unfit]
    if not draft.base:
        warnings.append(
            f"This clone's history does not show where the pull request left {base}, so it stays on its old "
            "base. Run `git fetch --unshallow`, and then `memrato review --pr` again."
        )
    elif draft.collides:
        warnings.append(
            f"The pull request collides with newer changes on {base}, so it stays on its old base. "
            "Resolve the conflict in the pull request."
        )
    before, after = draft.texts[layers.PROJECT]
    if is_new and after and not before:
        warnings.append(
            f"{base} has no project.md yet, so the pull request creates it, with these entries alone. "
            "Commit your own copy before you pull, and git merges the two."
        )
    return warnings


def _unfit(item: Item, base: str) -> str:
    fate = (
        "is not confirmed"
        if item.change.action == "confirm"
        else "is back in the queue"
    )
    if not item.change.target:
        return f"The file has conflict markers on {base}, so an addition {fate}. Resolve them first."
    return (
        f'"{shorten(item.change.target, 80)}" is not on {base} or in the pull request, so its change {fate}. '
        "Pull, or use --commit on the branch that has it."
    )


def _open(
    place: Place,
    origin: Remote,
    heads: Heads,
    pull: Pull | None,
    draft: Draft,
    sent: Sent,
) -> None:
    box = outbox.load(place)
    body = description.write(draft.texts, box.at("sent"))
    sent.url = pull.url if pull else box.request.url if box.request else ""
    try:
        if pull and (renewed := description.within(pull.body, body)) != pull.body:
            github_pulls.describe(origin, pull.url, renewed)
        elif not (pull or sent.trouble):
            sent.url = github_pulls.create(
                origin, sent.branch, heads.default_branch, branch_commit.TITLE, body
            )
            sent.opened = True
    except github.Unavailable as error:
        sent.trouble = error
    sent.compare_url = origin.compare_url(heads.default_branch, sent.branch)
    with outbox.editing(place) as box:
        box.request = box.request and replace(box.request, url=sent.url)
