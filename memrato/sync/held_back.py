"""What the last sync of each store held back, for `status` and `doctor`. Reading it starts no git."""

from collections import defaultdict
from typing import NamedTuple

from memrato.clients.agent_session import in_agent_session
from memrato.notes.stores import PERSONAL, Store
from memrato.project import Place
from memrato.sync import targets
from memrato.sync.targets import HeldFile
from memrato.text.strings import counted, one_line

_NAMED = 5


class Kept(NamedTuple):
    path: str
    """Empty for a name that holds a secret, or belongs to another scope."""
    reason: str
    by_choice: bool
    """Whether the person asked for it, as by marking a note local."""


class Report(NamedTuple):
    problems: list[str]
    by_choice: list[str]


def remember(store: Store, held: list[Kept]) -> None:
    records = [
        HeldFile(path=each.path, reason=each.reason, by_choice=each.by_choice)
        for each in held
    ]
    if records != targets.record(store).get("held", []):
        targets.update_record(store, {"held": records})


def report(place: Place) -> Report:
    """A name can say much: another scope's files are only counted, and for an agent the local ones too."""
    found = Report([], [])
    for store in targets.with_remote(place.config):
        is_near = store.name == PERSONAL or store.scope == place.scope
        if not is_near and in_agent_session():
            continue
        groups = defaultdict(list)
        for kept in _remembered(store):
            is_named = (
                is_near
                and bool(kept.path)
                and not (kept.by_choice and in_agent_session())
            )
            groups[kept.by_choice, kept.reason, is_named].append(kept.path)
        for (by_choice, reason, is_named), paths in groups.items():
            what = _listed(paths) if is_named else counted(len(paths), "file")
            line = f"Held back from the sync of {store.name}: {what} ({reason})."
            if by_choice:
                found.by_choice.append(line)
            else:
                found.problems.append(
                    f"{line} Mend that, and run `memrato sync {store.name}`."
                )
    return found


def _remembered(store: Store) -> list[Kept]:
    return [
        Kept(record["path"], record["reason"], record["by_choice"])
        for record in targets.record(store).get("held", [])
    ]


def _listed(paths: list[str]) -> str:
    names = ", ".join(map(one_line, paths[:_NAMED]))
    return f"{names} and {len(paths) - _NAMED:,} more" if len(paths) > _NAMED else names
