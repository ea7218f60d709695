"""What this project has sent and received."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from memrato.project import Place
from memrato.system import clock
from memrato.system.state import Ledger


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


_TRADES = Ledger(Trade)


def record(place: Place, trade: Trade) -> None:
    _TRADES.append(_file(place), trade)


def trades(place: Place) -> list[Trade]:
    return _TRADES.read(_file(place))


def _file(place: Place) -> Path:
    return place.state / "share" / "ledger.jsonl"
