"""Syncing while nobody watches.

The person hears of each problem once, and not of a moment offline.
"""

import time

from memrato import config
from memrato.errors import MemratoError
from memrato.notes.stores import Store
from memrato.sync import exclusions, problems, run_sync, targets
from memrato.sync.exchange import SyncOutcome
from memrato.system import desktop, log, notices
from memrato.text.strings import counted

_PATIENCE_SECONDS = 3600
_PATIENCE_TRIES = 3
_NAMED = 3


def sync(wanted: list[Store], wait: float) -> None:
    outcomes = run_sync.sync_all(wanted, wait=wait)
    for store, outcome in zip(wanted, outcomes, strict=True):
        if outcome.status == "unreachable":
            _count_miss(store, outcome.message)
        elif outcome.failed and outcome.status != "busy":
            notices.report_failure(
                problems.task_name(store.name), MemratoError(outcome.message)
            )
        for message in _news(store, outcome):
            notices.post(message)
            desktop.notify("memrato", message)
        _mark_told(store, outcome)


def sync_named(*names: str) -> None:
    """Sync after a write. It waits for a running sync, which may have missed that."""
    sync([store for store in _with_remote() if store.name in names], wait=120)


def sync_every() -> None:
    sync(_with_remote(), wait=0)


def mark_seen(store: Store, outcome: SyncOutcome) -> None:
    """Note a sync that the person watched, so that no notice repeats what it said."""
    if outcome.failed and outcome.status != "busy":
        problems.keep_failure(store, outcome.message)
    _mark_told(store, outcome)


def _mark_told(store: Store, outcome: SyncOutcome) -> None:
    earlier = targets.record(store).get("told", [])
    paths = {*outcome.conflicts, *_held_unasked(outcome)}
    if outcome.failed:  # It may not have looked at the files.
        paths.update(earlier)
    told = sorted(paths)
    if told != earlier:
        targets.update_record(store, {"told": told})


def _with_remote() -> list[Store]:
    settings = config.load()
    if settings.problems_outside_home:
        raise MemratoError(settings.problems_outside_home[0])
    return targets.with_remote(settings)


def _count_miss(store: Store, message: str) -> None:
    """Count a try without an answer, and report it once that has gone on for long."""
    record = targets.record(store)
    misses = record.get("misses", 0) + 1
    since = record.get("missed_since", 0) if misses > 1 else time.time()
    targets.update_record(store, {"misses": misses, "missed_since": since})
    if misses == 1:
        log.write(f"{problems.task_name(store.name)}: {message}")
    if misses >= _PATIENCE_TRIES and time.time() - since > _PATIENCE_SECONDS:
        # Git's own words vary from try to try, and would count as news each time.
        day = time.strftime("%Y-%m-%d %H:%M", time.localtime(since))
        hint = f"`memrato sync {store.name}` says why."
        cause = f"its remote has not answered since {day}. {hint}"
        notices.report_failure(problems.task_name(store.name), MemratoError(cause))


def _news(store: Store, outcome: SyncOutcome) -> list[str]:
    """Describe the conflicts and held files that the person has not been told of."""
    told = targets.record(store).get("told", [])
    headlines = {
        f"Edits collided in {store.name}, and both are kept": outcome.conflicts,
        f"Held back from the sync of {store.name}": _held_unasked(outcome),
    }
    hint = f"`memrato sync {store.name}` says more."
    news = []
    for headline, paths in headlines.items():
        new = [path for path in paths if path not in told]
        if new:
            news.append(f"{headline}: {_named(store, new)}. {hint}")
    return news


def _held_unasked(outcome: SyncOutcome) -> list[str]:
    """List what was held back, apart from what the person chose to keep here."""
    held = [*outcome.held, *outcome.withdrawn]
    paths = [path for path, reason in held if reason not in exclusions.BY_CHOICE]
    return list(dict.fromkeys(paths))


def _named(store: Store, paths: list[str]) -> str:
    # A notice may be shown in any scope's session, and a file's name can say much.
    if store.scope or len(paths) > _NAMED:
        return counted(len(paths), "file")
    return ", ".join(paths)
