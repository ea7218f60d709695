"""What one of `doctor`'s checks has found."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


class Trouble(NamedTuple):
    problem: str
    remedy: str


@dataclass(frozen=True)
class Diagnosis:
    check: str
    status: Literal["ok", "warning", "problem"]
    detail: str
    remedy: str = ""
