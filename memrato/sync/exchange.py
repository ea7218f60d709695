"""One store's sync: commit, fetch, merge, push. Only the steps on this machine hold the store's lock."""

import random
import time
from dataclasses import dataclass, field
from typing import Literal

from memrato.errors import MemratoError
from memrato.sync import (
    checkout,
    exclusions,
    held_back,
    local_commit,
    merge_commit,
    push_check,
    rewrites,
    trees,
)
from memrato.sync.clone import Clone
from memrato.sync.exclusions import Held
from memrato.sync.remote import Remote

Status = Literal[
    "synced", "no remote", "skipped", "busy", "unreachable", "login needed", "failed"
]
_TRIES = 8


@dataclass
class Outcome:
    """It is filled in step by step, so a failure still tells what was done before it."""

    store: str
    status: Status = "synced"
    message: str = ""
    """Why it was skipped or failed."""
    committed: int = 0
    pulled: int = 0
    pushed: int = 0
    """These three count files."""
    held: list[Held] = field(default_factory=list)
    withdrawn: list[Held] = field(default_factory=list)
    """What was taken out of commits that had not been pushed yet."""
    conflicts: list[str] = field(default_factory=list)
    """All copies under `conflicts/` that wait for the person, from this sync or an earlier one."""

    @property
    def failed(self) -> bool:
        return self.status not in ("synced", "no remote", "skipped")

    def as_json(self) -> dict[str, object]:
        lists = {
            name: [held._asdict() for held in getattr(self, name)]
            for name in ("held", "withdrawn")
        }
        return {**vars(self), **lists}


def commit_only(clone: Clone, outcome: Outcome) -> None:
    with clone.writing():
        _commit(clone, outcome)


def exchange(remote: Remote, outcome: Outcome, accept_rewrite: bool) -> None:
    for attempt in range(_TRIES):
        head, branch, tip = pull(remote, outcome, accept_rewrite)
        if head == tip:
            return
        if remote.push(head, branch):
            outcome.pushed = len(trees.changes(remote.clone, tip, head))
            return
        time.sleep(random.uniform(0, 0.1 * attempt))
    raise MemratoError(
        "The remote changed during every try to push. Run `memrato sync` again."
    )


def pull(
    remote: Remote, outcome: Outcome, accept_rewrite: bool = False
) -> tuple[str, str, str]:
    """Returns our commit, which is fit to push, and the remote's branch and commit."""
    clone = remote.clone
    try:
        branch, tip = remote.fetch()
    except MemratoError:
        commit_only(clone, outcome)
        raise
    with clone.writing():
        head = _commit(clone, outcome)
        base = trees.merge_base(clone, head, tip)
        if (
            tip
            and head != base
            and (fork := rewrites.dropped(remote, branch, base, tip))
        ):
            if not accept_rewrite:
                raise rewrites.refusal(clone)
            head, outcome.pulled = rewrites.accept(clone, fork, head, tip)
            base = tip
        head = _vet(clone, head, base, outcome)
        if tip != base:
            # Once more, since the remote may have brought new rules.
            head = _vet(clone, _take_in(clone, base, head, tip, outcome), tip, outcome)
    return head, branch, tip


def _take_in(clone: Clone, base: str, head: str, tip: str, outcome: Outcome) -> str:
    """Bring the remote's changes into the branch and the files. Returns the new head."""
    if head != base and _changes_filters(clone, base, tip):
        # Our commits may hold in the clear what is encrypted now, so they are made anew after the pull.
        start = base or trees.new_commit(
            clone, clone.output("mktree"), "Start the store"
        )
        push_check.withdraw(clone, head, start)
        outcome.pulled += checkout.advance(clone, start, tip)
        return _commit(clone, outcome)
    merged = tip if head == base else merge_commit.merge(clone, base, head, tip)
    outcome.pulled += checkout.advance(clone, head, merged)
    # A note that stays in whole or part may have been renamed, or deleted.
    return _commit(clone, outcome) if outcome.held else merged


def _changes_filters(clone: Clone, base: str, tip: str) -> bool:
    rules = [
        change.path
        for change in trees.changes(clone, base, tip)
        if trees.is_attributes(change.path)
    ]
    return any(
        b"filter" in trees.content_at(clone, commit, path)
        for path in rules
        for commit in (base, tip)
    )


def refresh(remote: Remote, outcome: Outcome) -> None:
    """A read-only store follows its source, and sends nothing."""
    clone = remote.clone
    branch, tip = remote.fetch()
    with clone.writing():
        checkout.finish(clone)
        if tip in ("", head := clone.head()):
            return
        if head not in (remote.fork_point(branch), trees.merge_base(clone, head, tip)):
            raise MemratoError(
                f"{clone.folder} is read-only, but has commits of its own. Pull it by hand."
            )
        outcome.pulled = checkout.advance(clone, head, tip)


def _commit(clone: Clone, outcome: Outcome) -> str:
    head, count, outcome.held = local_commit.commit(clone, "Sync")
    outcome.committed += count
    held_back.remember(clone.store, [_for_status(held) for held in outcome.held])
    return head


def _for_status(held: Held) -> held_back.Kept:
    path = (
        "" if held.reason in (exclusions.SECRET_NAME, exclusions.FOREIGN) else held.path
    )
    return held_back.Kept(path, held.reason, held.reason in exclusions.BY_CHOICE)


def _vet(clone: Clone, head: str, base: str, outcome: Outcome) -> str:
    if head == base:
        return head
    head, withdrawn = push_check.vet(clone, head, base, outcome.held)
    if withdrawn:
        # The files may be fit to go as they are now, or without their private spans.
        head = _commit(clone, outcome)
        head, again = push_check.vet(clone, head, base, outcome.held)
        outcome.withdrawn += dict.fromkeys(withdrawn + again)
    return head
