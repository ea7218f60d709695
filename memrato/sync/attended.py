"""The end of a sync that a person started and is watching."""

import sys

from memrato.notes.stores import Store
from memrato.sync import run_sync, unattended
from memrato.sync.exchange import SyncOutcome


def finish(store: Store, outcome: SyncOutcome, *, accept_rewrite: bool) -> SyncOutcome:
    """Try again with a password prompt if one is needed, and mark the outcome seen.

    Stores are first synced side by side, where git cannot ask for a password.
    """
    if outcome.status == "login needed" and sys.stdin.isatty():
        outcome = run_sync.sync_store(
            store, terminal=True, accept_rewrite=accept_rewrite
        )
    unattended.mark_seen(store, outcome)
    return outcome
