"""How much each client takes from its start hooks."""

from memrato.injection.budget import Limits
from memrato.project import Place
from memrato.wiring import claude_start_hooks


def of(client: str, place: Place) -> Limits:
    if client == "codex":
        return Limits(in_bytes=True)
    if client in ("gemini", "cursor"):
        return Limits(parts=1, cap=100_000)
    return Limits(parts=max(claude_start_hooks.wired_parts(place), Limits.parts))
