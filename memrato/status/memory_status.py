"""The part of `status` that only files decide. It is cached until one changes."""

from typing import Any, NamedTuple

from memrato.injection.layer_use import LayerUse


class OutgoingChange(NamedTuple):
    """An accepted change that this branch does not have yet."""

    stage: str
    action: str
    section: str
    text: str
    target: str


class PullRequestStatus(NamedTuple):
    remote: str
    branch: str
    pushed: str
    """The commit that was last pushed."""
    url: str
    """Empty until gh has named it."""


class MemoryStatus(NamedTuple):
    layers: list[LayerUse]
    tokens: int
    exact: bool
    """False when tokens were estimated from bytes."""
    left_out: list[str]
    pending: int
    outgoing: list[OutgoingChange]
    pull_request: PullRequestStatus | None
    problems: list[str]

    def as_json(self) -> dict[str, Any]:
        request = self.pull_request
        return {
            **self._asdict(),
            "layers": [layer._asdict() for layer in self.layers],
            "outgoing": [change._asdict() for change in self.outgoing],
            "pull_request": request._asdict() if request else None,
        }

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "MemoryStatus":
        request = fields["pull_request"]
        return cls(**fields)._replace(
            layers=[LayerUse(**layer) for layer in fields["layers"]],
            outgoing=[OutgoingChange(**change) for change in fields["outgoing"]],
            pull_request=PullRequestStatus(**request) if request else None,
        )
