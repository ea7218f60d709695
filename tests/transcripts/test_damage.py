"""Torn lines, and files that are larger than the memory there is."""

import json
import sys
import zipfile

import pytest

from tests.machine import user, write
from tests.transcripts.records import chat, prompt, reply, rollout

TEXTS = ["start on the billing page", "Working on it.", "round the feijoa totals down", "Noted."]
SESSIONS = {
    "claude": lambda machine: machine.transcript(*TEXTS),
    "codex": lambda machine: rollout(machine, [(prompt, reply)[at % 2](t) for at, t in enumerate(TEXTS)]),
    "gemini": lambda machine: chat(
        machine, [{"id": t, "type": ("user", "gemini")[at % 2], "content": t} for at, t in enumerate(TEXTS)]
    ),
}
MEGABYTE = 1 << 20
needs_a_cap = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces `ulimit -v`")


def capped(machine, command, megabytes=200):
    return machine.execute("sh", "-c", f"ulimit -v {megabytes * 1024}; memrato {command}")


@pytest.mark.parametrize("client", SESSIONS)
def test_a_whole_record_on_a_torn_line_is_read_and_the_rest_is_named(machine, client):
    machine.repo()
    path = SESSIONS[client](machine)
    *before, torn, whole, last = path.read_bytes().splitlines(True)
    write(path, b"".join([*before, torn[:50], whole]))
    assert "is damaged" in machine.run("search", "feijoa").stderr
    write(path, path.read_bytes() + last)
    problem = f"{path}: the line at byte {len(b''.join(before))} is damaged"
    assert problem in machine.run("index").stderr
    machine.configure(model={"backend": "rules"})
    assert problem in machine.run("distill", path).stderr


def test_nothing_is_named_where_nothing_is_lost(machine):
    machine.repo()
    path = machine.transcript(*TEXTS)
    first, second, third, last = path.read_bytes().splitlines(True)
    write(path, b"".join([first, b"\n", second.strip(), b"\0" * 9, third, last[:-40]]))
    assert machine.run("search", "feijoa").stderr == ""


@needs_a_cap
def test_a_line_larger_than_memory_is_read_around(machine):
    machine.repo()
    output = {"type": "tool_result", "tool_use_id": "a", "content": "LOG"}
    path = machine.transcript(
        user([output, {"type": "text", "text": "only ever tail the quince log"}]), "Yes."
    )
    before, after = path.read_bytes().split(b"LOG")
    with path.open("wb") as file:
        file.writelines([before, *[b'a \\"line\\"\\n' * (MEGABYTE // 12)] * 210, after])
    assert "is over 32 MB, so only the start" in capped(machine, "search quince").stderr
    assert "quince" in capped(machine, f"distill --dry-run {path}").stdout
    path.unlink()


@needs_a_cap
def test_an_export_larger_than_memory_is_read_one_conversation_at_a_time(machine):
    with (
        zipfile.ZipFile(machine.home / "export.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as export,
        export.open("conversations.json", "w") as file,
    ):
        for number in range(210):
            message = {"sender": "human", "text": "hello", "attachments": ["x" * MEGABYTE]}
            file.write(b"," if number else b"[")
            file.write(json.dumps({"uuid": f"c{number}", "chat_messages": [message]}).encode())
        file.write(b"]")
    assert "Indexed 210 sessions" in capped(machine, "index export.zip").stdout


@needs_a_cap
def test_a_session_whose_words_do_not_fit_is_named_and_the_others_are_searched(machine):
    machine.repo()
    machine.transcript(*TEXTS, session="a")
    large = machine.transcript(*[f"{at} {'long ' * MEGABYTE}" for at in range(40)], session="b")
    assert f"{large} needs more memory" in capped(machine, "search feijoa").stderr
    assert capped(machine, "search feijoa").stderr == ""
    assert f"{large} needs more memory" in capped(machine, f"distill {large} || true").stderr
    large.unlink()


def test_an_export_that_is_cut_off_gives_its_whole_conversations(machine):
    chats = [{"uuid": key, "chat_messages": [{"sender": "human", "text": "hello"}]} for key in "abc"]
    result = machine.run("index", write(machine.home / "export.json", json.dumps(chats)[:-9]))
    assert "Indexed 2 sessions" in result.stdout and "it ends in the middle" in result.stderr
