import json
import os

from memrato.hooks import entry

CURSOR = json.dumps({"session_id": "s", "cursor_version": "3.0"}).encode()


def audience(client, event, part, payload):
    """The client that this run answers, if any."""
    output = entry.output_to_serve(client, event, part, payload)
    return output.client if output else ""


def test_hooks_that_cursor_borrows_answer_only_where_it_has_none_of_its_own(machine, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(machine.repo()))
    assert [audience("claude", event, 1, CURSOR) for event in ("start", "prompt", "end")] == [
        "cursor",
        "",
        "",
    ]
    machine.run("init", "--client", "cursor")
    assert [audience(client, "start", 1, CURSOR) for client in ("claude", "cursor")] == ["", "cursor"]


def test_of_two_runs_for_one_event_only_the_first_answers(machine, monkeypatch):
    monkeypatch.setenv("HOME", str(machine.home))
    monkeypatch.chdir(machine.home)

    def runs():
        return [audience("codex", "start", part, b'{"session_id": "s"}') for part in (1, 2, 1)]

    assert runs() == ["codex", "codex", "codex"]
    machine.run("init", "--global", "--client", "codex")
    assert runs() == ["codex", "codex", ""]
    for claim in (machine.home / ".cache/memrato/runs").iterdir():
        os.utime(claim, (0, 0))
    assert runs() == ["codex", "codex", ""]
