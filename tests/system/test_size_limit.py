"""No writer makes a file that memrato would then refuse to read."""

import json

import pytest

from tests.machine import read, write

LIMIT = 8_000_000
FACT = "The staging database is reset every night"


def nearly_full(opening="## Stack\n\n- Deploys run on Vercel\n\n<!-- ", closing=" -->\n"):
    return opening + "x" * (LIMIT - len(opening) - len(closing) - 10) + closing


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("project.md", ["add", FACT]),
        ("local.md", ["add", FACT, "--layer", "local"]),
        ("proposed.md", ["propose", FACT]),
        ("proposed.md", ["import", "notes.md"]),
    ],
)
def test_a_full_file_is_left_as_it_is(machine, name, command):
    repo = machine.repo()
    write(repo / "notes.md", f"- {FACT}\n")
    path = write(repo / ".memory" / name, nearly_full())
    assert "over the limit of 8 MB" in machine.run(*command, code=1).stderr
    assert read(path) == nearly_full()


def test_a_proposal_that_does_not_fit_stays_pending_until_there_is_room(machine):
    repo = machine.repo()
    machine.run("propose", FACT)
    write(repo / ".memory/project.md", nearly_full())
    machine.commit()
    [proposal] = machine.pending()
    machine.run("review", "--accept", proposal["id"], "--commit", code=1)
    assert machine.pending() == [proposal] and not (repo / ".git/memrato/root/outbox.json").exists()
    machine.run("forget", "run on vercel")


def test_a_layer_does_not_grow_past_the_lines_that_a_session_reads(machine):
    memory = "## Stack\n" + "".join(f"- Fact {number}\n" for number in range(19_999))
    repo = machine.repo(memory=memory)
    assert "20,000 lines" in machine.run("add", FACT, code=1).stderr
    assert read(repo / ".memory/project.md") == memory


def test_a_full_config_is_left_as_it_is(machine):
    path = write(machine.repo() / ".memory/config.json", nearly_full("{}", "\n").replace("x", " "))
    result = machine.run("config", "set", "stale_days", "90", "--shared", "repo", code=1)
    assert "over the limit" in result.stderr and json.loads(read(path)) == {}


@pytest.mark.parametrize("note", ["x" * LIMIT, "é" * LIMIT], ids=["with its newline", "cut in a letter"])
def test_the_inbox_refuses_a_note_that_it_could_not_read(machine, note):
    assert "over the limit" in machine.run("inbox", stdin=note, code=1).stderr
    assert not list(machine.home.glob(".memory/inbox/*"))
