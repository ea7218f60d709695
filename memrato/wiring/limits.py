"""How much each client takes from its start hooks."""

from memrato.clients.known import CLAUDE
from memrato.clients.record import Client
from memrato.injection.budget import Limits
from memrato.project import Place
from memrato.wiring import claude_start_hooks


def of(client: Client, place: Place) -> Limits:
    if client.hooks is None:
        return Limits()
    parts = client.hooks.parts
    if client is CLAUDE:
        # Its personal settings get more start hooks when the budget needs them.
        parts = max(parts, claude_start_hooks.wired_parts(place))
    return Limits(parts, client.hooks.cap, client.hooks.cap_in_bytes)
