"""One store's sync: commit, fetch, merge, push.

Only the steps on this machine hold the store's lock.
"""

import random
import time
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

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
from memrato.sync.exclusions import HeldBack
from memrato.sync.remote import StoreRemote
from memrato.sync.targets import HeldFile
from memrato.system.git import diffs, filters, objects, revisions

SyncStatus = Literal[
    "synced", "no remote", "skipped", "busy", "unreachable", "login needed", "failed"
]
_TRIES = 8


@dataclass
class SyncOutcome:
    """What a sync did. It is filled in step by step, so a failure leaves it true."""

    store: str
    status: SyncStatus = "synced"
    message: str = ""
    """Why it was skipped or failed."""
    committed: int = 0
    pulled: int = 0
    pushed: int = 0
    """These three count files."""
    held: list[HeldBack] = field(default_factory=list)
    withdrawn: list[HeldBack] = field(default_factory=list)
    """What was taken out of commits that had not been pushed yet."""
    conflicts: list[str] = field(default_factory=list)
    """All copies under `conflicts/`, from this sync or an earlier one."""

    @property
    def failed(self) -> bool:
        return self.status not in ("synced", "no remote", "skipped")

    def as_json(self) -> dict[str, object]:
        return vars(self) | {
            "held": [each._asdict() for each in self.held],
            "withdrawn": [each._asdict() for each in self.withdrawn],
        }


class Pulled(NamedTuple):
    head: str | None
    """Our commit, which is fit to push. None if the store is empty."""
    branch: str
    tip: str | None
    """The remote's commit. None if it does not have the branch yet."""


def commit_only(clone: Clone, outcome: SyncOutcome) -> None:
    with clone.writing():
        _commit(clone, outcome)


def pull_and_push(
    remote: StoreRemote, outcome: SyncOutcome, accept_rewrite: bool
) -> None:
    """Sync both ways, and start again if another machine pushes first."""
    for attempt in range(_TRIES):
        head, branch, tip = pull(remote, outcome, accept_rewrite)
        if not head or head == tip:
            return
        if remote.push(head, branch):
            outcome.pushed = len(diffs.between(remote.clone.repo, tip, head))
            return
        time.sleep(random.uniform(0, 0.1 * attempt))
    raise MemratoError(
        "The remote changed during every try to push. Run `memrato sync` again."
    )


def pull(
    remote: StoreRemote, outcome: SyncOutcome, accept_rewrite: bool = False
) -> Pulled:
    """Commit our changes, even if the fetch fails, and merge the remote's in."""
    clone = remote.clone
    try:
        branch, tip = remote.fetch()
    except MemratoError:
        commit_only(clone, outcome)
        raise
    with clone.writing():
        head = _commit(clone, outcome)
        base = revisions.merge_base(clone.repo, head, tip)
        if head and tip and head != base:
            dropped = rewrites.dropped_commit(remote, branch, base, tip)
            if dropped:
                if not accept_rewrite:
                    raise rewrites.refusal(clone)
                head, outcome.pulled = rewrites.accept(clone, dropped, head, tip)
                base = tip
        head = _make_fit_to_push(clone, head, base, outcome)
        if tip and tip != base:
            head = _merge_in(clone, base, head, tip, outcome)
            # Once more, since the remote may have brought new rules.
            head = _make_fit_to_push(clone, head, tip, outcome)
    return Pulled(head, branch, tip)


def pull_read_only(remote: StoreRemote, outcome: SyncOutcome) -> None:
    """Make a read-only store follow its source, and send nothing."""
    clone = remote.clone
    branch, tip = remote.fetch()
    with clone.writing():
        checkout.finish(clone)
        head = clone.head()
        if not tip or tip == head:
            return
        is_behind = head == revisions.merge_base(clone.repo, head, tip)
        if not (is_behind or head == remote.fork_point(branch)):
            raise MemratoError(
                f"{clone.folder} is read-only, but has commits of its own. "
                "Pull it by hand."
            )
        outcome.pulled = checkout.advance(clone, head, tip)


def _merge_in(
    clone: Clone, base: str | None, head: str | None, tip: str, outcome: SyncOutcome
) -> str | None:
    """Bring the remote's changes into the branch and the files. Returns the head."""
    if not head or head == base:
        merged = tip
    elif _changes_filters(clone, base, tip):
        # Our commits may hold as plain text what is encrypted now, so they are taken
        # off the branch, and made anew after the pull.
        start = base or trees.new_commit(
            clone, objects.empty_tree(clone.repo), "Start the store"
        )
        push_check.withdraw(clone, head, start)
        outcome.pulled += checkout.advance(clone, start, tip)
        return _commit(clone, outcome)
    else:
        merged = merge_commit.merge(clone, base, head, tip)
    outcome.pulled += checkout.advance(clone, head, merged)
    # The pull may have renamed or deleted a note that is held back.
    return _commit(clone, outcome) if outcome.held else merged


def _changes_filters(clone: Clone, base: str | None, tip: str) -> bool:
    """Tell whether the remote changed a `.gitattributes` that names a filter."""
    return any(
        b"filter" in trees.content_at(clone, commit, change.path)
        for change in diffs.between(clone.repo, base, tip)
        if filters.is_attributes_file(change.path)
        for commit in (base, tip)
    )


def _commit(clone: Clone, outcome: SyncOutcome) -> str | None:
    """Commit the store's changes, note them in the outcome, and return the head."""
    committed = local_commit.commit(clone, "Sync")
    outcome.committed += committed.files
    outcome.held = committed.held
    held_back.remember(clone.store, [_for_status(held) for held in committed.held])
    return committed.head


def _for_status(held: HeldBack) -> HeldFile:
    hides_name = held.reason in (exclusions.SECRET_NAME, exclusions.FOREIGN)
    return HeldFile(
        path="" if hides_name else held.path,
        reason=held.reason,
        by_choice=held.reason in exclusions.BY_CHOICE,
    )


def _make_fit_to_push(
    clone: Clone, head: str | None, base: str | None, outcome: SyncOutcome
) -> str | None:
    """Take what must stay here out of the commits since `base`. Returns the head."""
    if not head or head == base:
        return head
    head, withdrawn = push_check.clean_commits(clone, head, base, outcome.held)
    if not withdrawn:
        return head
    # The files may be fit to go as they are now, or without their private spans.
    head = _commit(clone, outcome) or head
    head, again = push_check.clean_commits(clone, head, base, outcome.held)
    outcome.withdrawn += dict.fromkeys(withdrawn + again)
    return head
