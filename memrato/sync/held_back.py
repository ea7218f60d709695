"""What the last sync of each store held back, for `status` and `doctor`.

Reading it starts no git.
"""

from collections import defaultdict
from typing import NamedTuple

from memrato.clients.agent_session import in_agent_session
from memrato.notes.stores import PERSONAL, Store
from memrato.project import Place
from memrato.sync import targets
from memrato.sync.targets import HeldFile
from memrato.text.strings import counted, one_line

_NAMED = 5


class HeldBackReport(NamedTuple):
    """Lines for the person to read."""

    problems: list[str]
    by_choice: list[str]


def remember(store: Store, held: list[HeldFile]) -> None:
    if held != targets.record(store).get("held", []):
        targets.update_record(store, {"held": held})


def report(place: Place) -> HeldBackReport:
    """Describe what each store holds back. An agent hears nothing of other scopes."""
    found = HeldBackReport([], [])
    for store in targets.with_remote(place.config):
        in_scope = store.name == PERSONAL or store.scope == place.scope
        if in_scope or not in_agent_session():
            _add_lines(found, store, in_scope)
    return found


def _add_lines(found: HeldBackReport, store: Store, in_scope: bool) -> None:
    """Add one line for each reason."""
    groups = defaultdict(list)
    for held in targets.record(store).get("held", []):
        is_named = in_scope and _may_be_named(held)
        groups[held["by_choice"], held["reason"], is_named].append(held["path"])
    for (by_choice, reason, is_named), paths in groups.items():
        # A name can say much, so the files of another scope are only counted.
        what = _listed(paths) if is_named else counted(len(paths), "file")
        line = f"Held back from the sync of {store.name}: {what} ({reason})."
        if by_choice:
            found.by_choice.append(line)
        else:
            remedy = f"Mend that, and run `memrato sync {store.name}`."
            found.problems.append(f"{line} {remedy}")


def _may_be_named(held: HeldFile) -> bool:
    """An agent is not told the names of the files that the person keeps local."""
    return bool(held["path"]) and not (held["by_choice"] and in_agent_session())


def _listed(paths: list[str]) -> str:
    names = ", ".join(map(one_line, paths[:_NAMED]))
    return f"{names} and {len(paths) - _NAMED:,} more" if len(paths) > _NAMED else names
