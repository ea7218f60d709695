"""Who wrote each team entry and when, for `status --blame`."""

from dataclasses import asdict
from typing import Any, NamedTuple

from memrato.check import blame
from memrato.check.blame import Age
from memrato.project import Place


class EntryAges(NamedTuple):
    ages: list[Age]
    stale_days: int

    def as_json(self) -> dict[str, Any]:
        return {"blame": list(map(asdict, self.ages)), "stale_days": self.stale_days}


def of(place: Place) -> EntryAges:
    return EntryAges(blame.ages(place), place.config["stale_days"])


def count_due(place: Place, found: EntryAges) -> int:
    """How many entries `review --stale` would ask about."""
    return len(blame.stale(place, found.ages))
