"""What is counted of each session when it is archived."""

import json
from dataclasses import dataclass, field
from itertools import pairwise

from memrato.transcripts.session import TYPED_COMMAND, Turn, epoch_seconds

_BREAK_SECONDS = 600


@dataclass
class Totals:
    user_turns: int = 0
    compactions: int = 0
    active_seconds: int = 0
    """The time from turn to turn, without the breaks of over ten minutes."""
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    tools: dict[str, int] = field(default_factory=dict)
    failures: dict[str, int] = field(default_factory=dict)
    models: list[str] = field(default_factory=list)

    @property
    def tool_calls(self) -> int:
        return sum(self.tools.values())

    def as_json(self) -> str:
        return json.dumps(vars(self), separators=(",", ":"))


def count(turns: list[Turn], compactions: int) -> Totals:
    times = sorted(filter(None, [epoch_seconds(turn.time) for turn in turns]))
    gaps = [later - earlier for earlier, later in pairwise(times)]
    totals = Totals(
        sum(turn.speaker == "user" for turn in turns),
        compactions,
        round(sum(gap for gap in gaps if gap <= _BREAK_SECONDS)),
        models=sorted({turn.model for turn in turns} - {""}),
    )
    if turns:
        tokens = map(sum, zip(*[turn.tokens for turn in turns], strict=True))
        (
            totals.input_tokens,
            totals.output_tokens,
            totals.cache_read_tokens,
            totals.cache_write_tokens,
        ) = tokens
    for turn in turns:
        for call in turn.tools:
            if call.name != TYPED_COMMAND:
                totals.tools[call.name] = totals.tools.get(call.name, 0) + 1
            if call.failed:
                totals.failures[call.name] = totals.failures.get(call.name, 0) + 1
    return totals
