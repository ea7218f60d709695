"""How the service and its stores stand, for `service status`."""

from datetime import datetime
from typing import NamedTuple

from memrato.background.service import installation, presence
from memrato.clients.agent_session import in_agent_session
from memrato.notes.stores import PERSONAL, Store
from memrato.project import Place
from memrato.sync import problems, targets
from memrato.system import log


class ServiceHealth(NamedTuple):
    installed: bool
    pid: int | None
    """None unless it is running."""
    pull_seconds: int
    last_syncs: dict[str, str | None]
    """An ISO time for each store's name, or None if it was never synced."""
    problems: list[str]

    def as_json(self) -> dict[str, object]:
        stores = [
            {"name": name, "last_sync": time} for name, time in self.last_syncs.items()
        ]
        return {
            "installed": self.installed,
            "running": bool(self.pid),
            "pid": self.pid,
            "log": log.path(),
            "pull_seconds": self.pull_seconds,
            "stores": stores,
            "problems": self.problems,
        }


def of(place: Place) -> ServiceHealth:
    """An agent hears only of the personal store and of its own scope's."""
    stores = targets.with_remote(place.config)
    failures: set[str] = set()
    if in_agent_session():
        stores = [
            store
            for store in stores
            if store.name == PERSONAL or store.scope == place.scope
        ]
    else:
        failures.update(problems.of_machine())
    for store in stores:
        failures.update(problems.of(store))
    return ServiceHealth(
        installed=installation.is_installed(),
        pid=presence.running_pid(),
        pull_seconds=place.config["sync.pull_seconds"],
        last_syncs={store.name: _last_sync(store) for store in stores},
        problems=sorted(failures),
    )


def _last_sync(store: Store) -> str | None:
    moment = targets.record(store).get("synced")
    if not moment:
        return None
    return datetime.fromtimestamp(moment).astimezone().isoformat(timespec="seconds")
