"""Codex's and Gemini CLI's records, and their files on a machine."""

import json
from datetime import datetime, timedelta, timezone

from tests.machine import write

_START = datetime.now(timezone.utc).replace(microsecond=0)


def stamp(seconds):
    return (_START + timedelta(seconds=seconds)).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def prompt(text):
    return item("message", role="user", content=[{"text": text}])


def reply(text):
    return item("message", role="assistant", content=[{"text": text}])


def counted(total, last):
    usage = {"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last}}
    return event("token_count", info=usage)


def rollout(machine, records, session="c1", start=0, name=None, **meta):
    """Records that have no time of their own come five seconds apart."""
    header = {"type": "session_meta", "payload": {"id": session, "cwd": str(machine.cwd), **meta}}
    timed = [{"timestamp": stamp(start + 5 * at), **record} for at, record in enumerate([header, *records])]
    file = f"rollout-2027-01-01T{start:08}-{name or session}.jsonl"
    return write(machine.home / ".codex/sessions/2027/01/01" / file, as_lines(timed))


def chat(machine, records):
    folder = machine.home / ".gemini/tmp/app"
    write(folder / ".project_root", str(machine.cwd))
    timed = [{"timestamp": stamp(at), **record} for at, record in enumerate(records)]
    return write(
        folder / "chats/session-1.jsonl", as_lines([{"sessionId": "g1", "projectHash": "ab"}, *timed])
    )


def talk(session):
    return [(turn.speaker, turn.text) for turn in session.turns if turn.text]


def calls(session):
    return [(call.command or call.path, call.failed) for turn in session.turns for call in turn.tools]


def totals(machine, *names):
    stats = machine.json("stats", schema="stats")
    return tuple(stats[name] for name in names)
