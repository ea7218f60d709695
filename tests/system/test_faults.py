"""What benchmarks/faults.py found: a read-only or full disk, a killed writer, and damaged state."""

import errno
import json
import os
import signal
import sys

import pytest

from memrato.errors import MemratoError
from memrato.system import files, notices
from tests import samples
from tests.machine import write
from tests.remotes import Remote
from tests.upkeep import upkept

_KILLED_BEFORE_RENAMING = (
    "import os, sys; from memrato.system import files; "
    "os.replace = lambda *_: os.kill(os.getpid(), 9); files.write(sys.argv[1], 'My own words')"
)


@pytest.fixture
def make_read_only(monkeypatch):
    """Modes do not bind root, so the calls fail as they do on a read-only mount."""

    def refuse(path, *_, **__):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS), path)

    return lambda: [monkeypatch.setattr(os, name, refuse) for name in ("open", "unlink")]


def test_a_write_to_a_read_only_disk_is_an_expected_error(tmp_path, make_read_only):
    make_read_only()
    with pytest.raises(MemratoError, match="Read-only file system"):
        files.write(tmp_path / "cached", "x", private=True)


def test_a_notice_that_cannot_be_removed_is_still_told(tmp_path, make_read_only):
    notices.post("News", tmp_path)
    make_read_only()
    assert notices.take(tmp_path) == ["News"]


def test_git_does_not_pick_up_what_a_killed_writer_leaves(machine):
    repo = machine.repo()
    machine.commit()
    machine.execute(sys.executable, "-c", _KILLED_BEFORE_RENAMING, ".memory/local.md", code=-signal.SIGKILL)
    assert list(repo.glob(".memory/.local.md.*"))
    assert machine.git("status", "--porcelain") == ""


def test_no_room_for_a_new_archive_is_said_plainly(machine):
    machine.repo()
    # Python would save its bytecode cut short, too.
    environment = {"PYTHONDONTWRITEBYTECODE": "1"}
    result = machine.execute("sh", "-c", "ulimit -f 1; memrato index", env=environment, code=1)
    assert "Check the disk" in result.stderr


def test_ledger_lines_of_another_shape_are_passed_over(machine):
    state = machine.repo() / ".git/memrato/root"
    decision = dict.fromkeys(("at", "verdict", "id", "action", "layer", "section", "text", "target"), 7)
    write(state / "decisions.jsonl", json.dumps(decision))
    trade = dict.fromkeys(("direction", "who", "via", "entries", "proposals", "at"), "x")
    write(state / "share/ledger.jsonl", json.dumps(trade))
    machine.transcript("Hello there", "Hello")
    for command in ("stats", "share list"):
        assert "error" not in machine.run(*command.split()).stderr


def test_damaged_records_of_upkeep_are_named_or_passed_over(machine):
    upkept.stocked(machine)
    upkept.upkeep(machine)
    [run] = machine.home.glob(".local/share/memrato/places/*/upkeep/runs/*.json")
    write(run.parent.parent / "ledger.jsonl", '{"action": "undo", "run": 7}\n')
    assert upkept.ledger(machine) == []
    for damage in (b"\xf5\xff", b'{"v": 1}'):
        write(run, damage)
        assert f"{run} is damaged" in machine.run("maintain", "--undo", code=1).stderr


def test_damaged_records_of_sharing_are_named(machine):
    machine.repo()
    path = write(machine.home / ".local/share/memrato/share/records.json", '{"contacts": "x"}')
    assert f"{path} is damaged" in machine.run("share", "contacts", code=1).stderr


def test_a_damaged_record_of_syncing_does_not_stop_the_background_sync(machine):
    store = Remote(machine).connect(machine)
    record = write(store / ".git/memrato-sync/record.json", '{"v": 1, "tried": "x"}')
    machine.repo()
    machine.start()
    machine.settle()
    assert json.loads(record.read_bytes())["tried"] != "x"


def test_a_session_gets_the_top_of_a_huge_memory_and_the_person_is_told(machine):
    machine.repo(memory=samples.memory([samples.FACT]) + "- a\n" * 20_000 + "## Late\n- Beyond the limit\n")
    given, told = machine.start()
    assert samples.FACT in given
    assert "Beyond the limit" not in given
    assert "over 20,000 lines" in told
