"""How the last distill went, for `status`."""

from dataclasses import asdict, dataclass

from memrato.errors import MemratoError
from memrato.project import Place
from memrato.system import clock, jsonfiles

_FILE = "last-distill.json"


@dataclass(frozen=True)
class LastRun:
    at: str
    session: str
    backend: str
    proposals: int
    cost: float
    skipped: str


def write(
    place: Place, session: str, backend: str, proposals: int, cost: float, skipped: str
) -> None:
    run = LastRun(clock.stamp(), session, backend, proposals, cost, skipped)
    jsonfiles.write(place.state / _FILE, asdict(run))


def read(place: Place) -> LastRun | None:
    try:
        return LastRun(**jsonfiles.read(place.state / _FILE))
    except (MemratoError, TypeError):
        return None
