"""What outlasts a clone: its rejections, and which turns are paid for."""

import contextlib
import shutil
import sqlite3

import pytest

from tests.machine import write
from tests.samples import FACT, SAID, proposing, suggestion


@pytest.fixture
def remote(machine, api):
    """Of the project in the current folder. Every folder is opted in, and each session proposes `FACT`."""
    api.answer(proposing(suggestion(FACT, SAID)))
    machine.run("init", "--global")
    machine.repo()
    machine.commit()
    machine.git("commit", "--allow-empty", "-qm", "More work")
    machine.git("clone", "-q", "--bare", ".", machine.home / "app.git")
    return f"file://{machine.home}/app.git"


def reject_all(machine):
    machine.run("review", "--reject", *(each["id"] for each in machine.pending()))


def clone_again(machine, remote, name="app", *options):
    shutil.rmtree(machine.cwd)
    machine.git("clone", "-q", *options, remote, name, cwd=machine.home)
    machine.cwd = machine.home / name


def start(machine):
    machine.start()
    machine.settle()


def is_rejected(machine):
    result = machine.run("propose", FACT, code=None)
    return "already rejected" in result.stdout + result.stderr


@pytest.mark.parametrize("name", ["app", "elsewhere"])
def test_a_new_clone_keeps_rejections_and_pays_for_nothing_twice(machine, api, remote, name):
    first = machine.transcript(SAID, "Noted.")
    machine.end(first)
    reject_all(machine)
    clone_again(machine, remote, name)
    start(machine)
    machine.run("distill", "--since", "30d", "--yes")
    assert len(api.requests) == 1 and is_rejected(machine)

    api.requests.clear()
    machine.end(machine.transcript("Now make the tests pass, please", "Done.", session=first.stem))
    assert "make the tests pass" in api.sent
    assert (SAID in api.sent, machine.pending()) == (False, [])


def test_a_named_transcript_is_read_for_the_new_clone(machine, remote):
    machine.end(transcript := machine.transcript(SAID, "Noted."))
    clone_again(machine, remote)
    machine.run("distill", transcript)
    assert [each["text"] for each in machine.pending()] == [FACT]


def test_a_repository_that_only_the_global_init_covers_keeps_its_rejections_too(machine):
    machine.run("init", "--global")
    write(machine.repo(init=False) / "main.go", "package main\n")
    machine.commit()
    machine.git("clone", "-q", "--bare", ".", "../app.git")
    machine.run("propose", FACT)
    reject_all(machine)
    clone_again(machine, "app.git", "elsewhere")
    assert is_rejected(machine)


def test_a_shallow_clone_is_known_by_its_remote(machine, remote):
    clone_again(machine, remote, "app", "--depth=1")
    machine.run("propose", FACT)
    reject_all(machine)
    clone_again(machine, remote.removesuffix(".git"), "full")
    assert is_rejected(machine)


def test_a_rejection_that_was_taken_back_does_not_return(machine, remote):
    machine.run("propose", FACT)
    machine.run("propose", "The tests need a running Redis")
    machine.run("review", stdin="n\nu\nq\n")
    clone_again(machine, remote)
    assert not is_rejected(machine)


def test_a_rejection_stays_in_its_scope(machine, remote):
    machine.run("scope", "add", "work", ".", stdin="y\n")
    machine.run("propose", FACT)
    reject_all(machine)
    clone_again(machine, remote, "personal")
    assert not is_rejected(machine)


def test_state_that_only_the_clone_holds_is_honoured_and_then_outlasts_it(machine, api, remote):
    """As version 0.1.0 left it."""
    machine.end(machine.transcript(SAID, "Noted."))
    reject_all(machine)
    [copies] = machine.home.rglob("rejections")
    shutil.rmtree(copies)
    (copies.parent / "distilled.db").unlink()
    with contextlib.closing(sqlite3.connect(machine.cwd / ".git/memrato/root/distilled.db")) as database:
        database.execute("PRAGMA user_version = 0")
    assert is_rejected(machine)
    (machine.cwd / ".git/memrato/root/woken").unlink(missing_ok=True)
    start(machine)
    clone_again(machine, remote)
    machine.run("distill", "--since", "30d", "--yes")
    assert len(api.requests) == 1 and is_rejected(machine)


def test_another_repository_at_the_same_path_inherits_nothing(machine, api, remote):
    machine.run("add", "My sandbox is on port 7001", "--layer", "local")
    machine.run("propose", FACT)
    reject_all(machine)
    machine.transcript(SAID, "This session's end hook never ran.")
    shutil.rmtree(machine.cwd)
    machine.repo(memory="- Another team's rule\n", init=False)
    write(machine.cwd / "main.go", "package main\n")
    machine.commit()
    start(machine)
    assert (api.requests, machine.pending()) == ([], [])
    assert "7001" not in machine.run("inject").stdout and not is_rejected(machine)
    machine.run("uninstall", "--global")
    machine.end(machine.transcript(SAID, "Noted."))
    assert api.requests == []
