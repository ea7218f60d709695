"""Syncing while nobody watches: the person hears of each problem once, and not of a moment offline."""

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
    for store, outcome in zip(
        wanted, run_sync.sync_all(wanted, wait=wait), strict=True
    ):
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
    """After a write, which a sync that is under way may have missed."""
    sync([store for store in _with_remote() if store.name in names], wait=120)


def sync_every() -> None:
    sync(_with_remote(), wait=0)


def mark_seen(store: Store, outcome: SyncOutcome) -> None:
    """After a sync that the person watched. `status` keeps its failure, and no notice repeats it."""
    if outcome.failed and outcome.status != "busy":
        problems.keep_failure(store, outcome.message)
    _mark_told(store, outcome)


def _mark_told(store: Store, outcome: SyncOutcome) -> None:
    told = [*outcome.conflicts, *_worrying(outcome)]
    earlier = targets.record(store).get("told", [])
    # A sync that failed may not have looked at the files.
    if (told := sorted({*told, *earlier} if outcome.failed else told)) != earlier:
        targets.update_record(store, {"told": told})


def _with_remote() -> list[Store]:
    settings = config.load()
    if settings.problems_outside_home:
        raise MemratoError(settings.problems_outside_home[0])
    return targets.with_remote(settings)


def _count_miss(store: Store, message: str) -> None:
    record = targets.record(store)
    misses = record.get("misses", 0) + 1
    since = record.get("missed_since", 0) if misses > 1 else time.time()
    targets.update_record(store, {"misses": misses, "missed_since": since})
    if misses == 1:
        log.write(f"{problems.task_name(store.name)}: {message}")
    if misses >= _PATIENCE_TRIES and time.time() - since > _PATIENCE_SECONDS:
        # Without git's own words, which vary from try to try and would count as news each time.
        day = time.strftime("%Y-%m-%d %H:%M", time.localtime(since))
        cause = f"its remote has not answered since {day}. `memrato sync {store.name}` says why."
        notices.report_failure(problems.task_name(store.name), MemratoError(cause))


def _news(store: Store, outcome: SyncOutcome) -> list[str]:
    told = targets.record(store).get("told", [])
    kinds = {
        "Edits collided in {}, and both are kept": outcome.conflicts,
        "Held back from the sync of {}": _worrying(outcome),
    }
    return [
        f"{kind.format(store.name)}: {_named(store, new)}. `memrato sync {store.name}` says more."
        for kind, paths in kinds.items()
        if (new := [path for path in paths if path not in told])
    ]


def _worrying(outcome: SyncOutcome) -> list[str]:
    """What the person marked local themselves is no news."""
    held = [*outcome.held, *outcome.withdrawn]
    return list(
        dict.fromkeys(path for path, why in held if why not in exclusions.BY_CHOICE)
    )


def _named(store: Store, paths: list[str]) -> str:
    # A notice may be shown in any scope's session, and a file's name can say much.
    return (
        counted(len(paths), "file")
        if store.scope or len(paths) > _NAMED
        else ", ".join(paths)
    )
