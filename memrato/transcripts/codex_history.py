"""What a Codex rollout has from an earlier one: by a fork, or by going back."""

import glob
import re
from pathlib import Path
from typing import NamedTuple

from memrato.transcripts.codex_records import Line, Payload
from memrato.transcripts.records import COMPRESSED, Lines
from memrato.transcripts.session import epoch_seconds

# A UUID of version 7 begins with the millisecond in which it was made.
_MILLISECOND = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}(?=-7)")
_PAUSE_SECONDS = 1


class Rollout(NamedTuple):
    path: Path
    header: Line
    reverted_from: int | None = None
    """The byte offset from which a later file took this one's turns back."""


def _header(path: Path) -> Line:
    _, first = next(iter(Lines(path, Line)), (0, Line()))
    return first if first.type == "session_meta" else Line()


def rollouts(path: Path) -> list[Rollout]:
    """A session's files, oldest first. Going back to a prompt begins a new one."""
    found = [Rollout(path, _header(path))]
    while True:
        meta = found[0].header.payload
        if not meta or not meta.history_base:
            break
        earlier = _find(path, meta.id, meta.history_base.thread_id)
        if not earlier or earlier in [rollout.path for rollout in found]:
            break
        reverted_from = meta.history_base.end_byte_offset
        found.insert(0, Rollout(earlier, _header(earlier), reverted_from))
    return found


def _find(later: Path, session_id: str, rollout_id: str) -> Path | None:
    """The session's earlier file with this id. None if it is another session's."""
    # A later file's name holds its session's id, and ends with its own.
    if f"{session_id}_" not in later.name:
        return None
    tops = [folder for folder in later.parents[:4] if folder.name == "sessions"]
    name = f"rollout-*{glob.escape(rollout_id)}.jsonl*"
    candidates = [
        *later.parent.glob(name),
        *(path for top in tops for path in top.glob(f"*/*/*/{name}")),
    ]
    own = [
        path
        for path in candidates
        if session_id in path.name and path.suffix in (".jsonl", COMPRESSED)
    ]
    return min(own, default=None)


class Replay:
    """Tells which lines of a fork repeat its origin.

    They come first, stamped with the time of the fork, and no line marks their end.
    """

    def __init__(self, header: Line) -> None:
        meta = header.payload or Payload()
        self._id = meta.id
        self._own_from = meta.subagent_history_start_ordinal
        self._is_on = bool(meta.forked_from_id) and not meta.history_base
        self._is_in_older_turn = False
        self._latest = epoch_seconds(header.timestamp)
        self._lines = 0

    def holds(self, line: Line, payload: Payload) -> bool:
        """Whether the line is part of the replay. Ask of every line, in order."""
        self._lines += 1
        if self._own_from is not None and line.ordinal is not None:
            return line.ordinal < self._own_from
        if self._lines == 2 and line.type == "session_meta" and payload.id != self._id:
            self._is_on = True
        if self._is_on:
            self._is_on = self._goes_on(line, payload)
        return self._is_on

    def _goes_on(self, line: Line, payload: Payload) -> bool:
        if payload.type == "task_started":
            turn = _MILLISECOND.match(payload.turn_id or "")
            fork = _MILLISECOND.match(self._id)
            if turn and fork:
                self._is_in_older_turn = turn[0] < fork[0]
                return self._is_in_older_turn
        # Where turns have no such ids, the replay is what was written in one go.
        time = epoch_seconds(line.timestamp)
        has_paused = time - self._latest > _PAUSE_SECONDS
        self._latest = max(self._latest, time)
        return self._is_in_older_turn or not has_paused
