"""Messages that were typed while Claude Code worked.

Each is logged as it enters a queue. Older clients write no other record of one that
they deliver mid-turn, so it counts from then on, unless the person takes it back or a
proper record of it follows.
"""

import re
from dataclasses import dataclass

from memrato.transcripts.session import Turn
from memrato.transcripts.typed_words import own_words

# The queue also holds the client's notices, as an element or as JSON.
# A slash command gets a record of its own if it runs.
_NOT_A_MESSAGE = re.compile(r'<[a-z]+[-_][\w-]+[ >]|\{"task_id"|/[\w:-]+(?:\s|$)')


def words(content: str) -> str:
    text = own_words(content)
    return "" if _NOT_A_MESSAGE.match(text) else text


@dataclass
class _Waiting:
    turn: Turn
    content: str
    delivered: bool = False


class Queue:
    """Queued turns that may yet be withdrawn. A method returns those it withdraws."""

    def __init__(self) -> None:
        self._waiting: list[_Waiting] = []

    def offsets(self) -> list[int]:
        return [waiting.turn.offset for waiting in self._waiting]

    def add(self, turn: Turn, content: str) -> None:
        self._waiting.append(_Waiting(turn, content.strip()))

    def deliver(self, content: str) -> None:
        """Mark a message as delivered. Older clients name none, and deliver all."""
        for waiting in self._waiting:
            if content.strip() in ("", waiting.content):
                waiting.delivered = True

    def keep_delivered(self) -> None:
        """Keep the delivered messages for good: no record of one follows a reply."""
        if self._waiting:
            self._waiting = [
                waiting for waiting in self._waiting if not waiting.delivered
            ]

    def take_back(self, content: str, *, everything: bool) -> list[Turn]:
        undelivered = [waiting for waiting in self._waiting if not waiting.delivered]
        named = [
            waiting
            for waiting in undelivered
            if content.strip() in ("", waiting.content)
        ]
        return self._withdraw(named if everything else named[-1:])

    def recorded_as(self, text: str) -> list[Turn]:
        """Withdraw the messages in a proper record, which may join several."""
        if not self._waiting:
            return []
        lines = f"\n{text.strip()}\n"
        found = []
        for waiting in self._waiting:
            if f"\n{waiting.content}\n" in lines:
                lines = lines.replace(f"\n{waiting.content}\n", "\n", 1)
                found.append(waiting)
        return self._withdraw(found)

    def _withdraw(self, gone: list[_Waiting]) -> list[Turn]:
        self._waiting = [waiting for waiting in self._waiting if waiting not in gone]
        return [waiting.turn for waiting in gone]
