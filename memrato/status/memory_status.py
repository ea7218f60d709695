"""The part of `status` that only files decide, so that it can be kept until one of them changes."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from memrato import project
from memrato.clients import limits
from memrato.errors import MemratoError
from memrato.injection import injection
from memrato.memory import layers
from memrato.project import Place
from memrato.proposals import outbox, queue


def measure(folder: Path) -> dict[str, Any]:
    place = project.locate(folder, despite_problems=True)
    memory = injection.build(place, limits.of("claude", place))
    problems = list(memory.problems)
    try:
        pending = len(queue.pending(place))
    except MemratoError as error:
        pending = 0
        problems.append(str(error))
    return {
        "layers": list(map(asdict, memory.layers)),
        "tokens": memory.tokens,
        "exact": memory.exact,
        "left_out": [piece.line for piece in memory.left_out],
        "pending": pending,
        **_on_their_way(place),
        "problems": problems,
    }


def _on_their_way(place: Place) -> dict[str, Any]:
    try:
        box = outbox.load(place)
        items = [item for item in box.items if not _has_arrived(place, item)]
    except MemratoError:  # The injection's problems name it.
        box, items = outbox.Outbox([]), []
    return {
        "outgoing": [{"stage": item.stage, **asdict(item.change)} for item in items],
        "pull_request": _described(box.request)
        if box.request and box.request.pushed
        else None,
    }


def _described(request: outbox.Request) -> dict[str, str]:
    return {
        "remote": request.remote,
        "branch": request.branch,
        "pushed": request.pushed,
        "url": request.url,
    }


def _has_arrived(place: Place, item: outbox.Item) -> bool:
    """The person may pull before memrato hears of the merge."""
    away = item.stage in ("sent", "merged")
    return away and item.change.is_made_in(layers.require(place, item.layer).read())
