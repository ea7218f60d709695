"""The record of every model call, which the daily cap is counted from. One file holds a month."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from memrato.model.exchange import CapReached, Model, Usage
from memrato.system import clock, files, folders, jsonfiles
from memrato.system.locks import Lock


@dataclass(frozen=True)
class Spend:
    calls: int
    cost: float


def folder() -> Path:
    return folders.data() / "calls"


def begin(model: Model, purpose: str, project: Path) -> dict[str, Any]:
    """Take one of today's calls before making it, so that a crash or a second worker cannot pass the cap."""
    with Lock(folder()):
        if today().calls >= model.daily_calls:
            raise CapReached(
                f"The daily cap of {model.daily_calls} model calls is reached. "
                "Wait for tomorrow, or raise it with `memrato config set model.daily_calls N`."
            )
        call = {
            "v": 1,
            "id": os.urandom(6).hex(),
            "at": clock.stamp(),
            "outcome": "started",
        }
        call |= {"purpose": purpose, "project": str(project), "backend": model.backend}
        _append(call)
    return call


def finish(call: dict[str, Any], outcome: str, usage: Usage) -> None:
    _append({**call, "outcome": outcome, **asdict(usage)})


def calls(period: str = "") -> list[dict[str, Any]]:
    """The last word on each call whose date starts with `period`, such as `2027-01`."""
    months = [name for name in files.names(folder()) if name.startswith(period[:7])]
    lines = (
        call
        for name in months
        for call in jsonfiles.records(folder() / name, cost=float | int | None)
    )
    latest = {call.get("id"): call for call in lines}
    return [call for call in latest.values() if str(call.get("at")).startswith(period)]


def spend(made: Iterable[dict[str, Any]]) -> Spend:
    costs = [
        call.get("cost") or 0.0 for call in made if call.get("outcome") != "turned away"
    ]
    return Spend(len(costs), sum(costs))


def today() -> Spend:
    return spend(calls(clock.now().date().isoformat()))


def _append(call: dict[str, Any]) -> None:
    jsonfiles.append(folder() / f"{call['at'][:7]}.jsonl", call)
