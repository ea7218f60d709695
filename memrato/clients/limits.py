"""How much each client takes from its start hooks."""

from memrato.clients import claude
from memrato.injection.budget import Limits
from memrato.project import Place


def of(client: str, place: Place) -> Limits:
    if client == "codex":
        return Limits(in_bytes=True)
    if client in ("gemini", "cursor"):
        return Limits(parts=1, cap=100_000)
    return Limits(parts=max(claude.wired_parts(place), Limits.parts))
