"""What this project has sent and received."""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Literal

from memrato.project import Place
from memrato.system import clock, jsonfiles


@dataclass(frozen=True)
class Trade:
    direction: Literal["sent", "received"]
    who: str
    """Empty for a file that was sent."""
    via: str
    """A repository or a file."""
    entries: int
    proposals: int = 0
    at: str = field(default_factory=clock.stamp)


def record(place: Place, trade: Trade) -> None:
    jsonfiles.append(_file(place), {"v": 1, **asdict(trade)})


def trades(place: Place) -> list[Trade]:
    names = [each.name for each in fields(Trade)]
    lines = jsonfiles.records(
        _file(place),
        direction=str,
        who=str,
        via=str,
        entries=int,
        proposals=int,
        at=str,
    )
    return [Trade(*(line[name] for name in names)) for line in lines]


def _file(place: Place) -> Path:
    return place.state / "share" / "ledger.jsonl"
