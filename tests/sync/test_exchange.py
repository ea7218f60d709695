import shutil
import socket
import sys

import pytest

from tests.machine import read, write
from tests.remotes import sync, tree
from tests.soak import Soak, make_killable, sync_killed_at

NOTE = "# Me\n\n- Drinks tea\n- Uses vim\n- Works in Python\n"


@pytest.fixture
def shared(machine, store, laptop, other):
    write(store / "global.md", NOTE)
    machine.run("sync")
    laptop.run("sync")


def test_a_note_travels_with_the_hosts_name_and_no_git_identity(machine, store, laptop, other, remote):
    (machine.home / ".gitconfig").write_text("[commit]\ngpgsign = true\n[user]\nuseConfigOnly = true\n")
    write(store / "projects/é 'x'.md", b"\xef\xbb\xbf- One\r\n")
    assert machine.run("sync").stdout == "personal: pushed 1 file.\n"
    assert laptop.run("sync").stdout == "personal: pulled 1 file.\n"
    assert tree(other) == tree(store)
    assert socket.gethostname().removesuffix(".local") in remote.git("log", "--format=%s")
    assert laptop.run("sync").stdout == "personal: up to date.\n"
    assert laptop.git("status", "--porcelain", cwd=other) == ""


def test_neighbouring_entries_and_ledger_lines_merge(machine, store, laptop, other, shared):
    write(store / "global.md", NOTE.replace("vim", "helix") + "- Has a cat\n")
    write(other / "global.md", NOTE.replace("tea", "green tea") + "- Runs daily\n")
    write(store / "ledger.jsonl", '{"run": 1}\n')
    write(other / "ledger.jsonl", '{"run": 2}\n')
    machine.run("sync")
    assert sync(laptop)["conflicts"] == []
    assert all(words in read(other / "global.md") for words in ("helix", "green tea", "a cat", "Runs daily"))
    assert sorted(read(other / "ledger.jsonl").splitlines()) == ['{"run": 1}', '{"run": 2}']


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_colliding_edits_are_both_kept_and_no_marker_is_pushed(
    machine, store, laptop, other, remote, newline
):
    write(store / "global.md", NOTE.replace("\n", newline))
    machine.run("sync")
    laptop.run("sync")
    write(store / "global.md", NOTE.replace("vim", "helix").replace("\n", newline))
    ours = (NOTE.replace("vim", "emacs") + "- Has a cat\n").replace("\n", newline)
    write(other / "global.md", ours)
    machine.run("sync")
    assert "conflict: ~/.memory/conflicts/global." in laptop.run("sync").stdout
    assert read(other / "global.md") == ours.replace("emacs", "helix")
    assert [read(copy) for copy in (other / "conflicts").iterdir()] == [ours]
    assert "<<<<<<<" not in remote.everything()
    assert "emacs" in remote.everything()


def test_an_edit_outweighs_a_deletion_and_a_file_yields_to_a_folder(machine, store, laptop, other, shared):
    (store / "global.md").unlink()
    write(store / "plans/q1.md", "- Ship\n")
    write(store / "logo.png", b"\0one")
    write(other / "global.md", NOTE + "- Has a cat\n")
    write(other / "plans", "a file\n")
    write(other / "logo.png", b"\0two")
    for each in (machine, laptop, machine):
        each.run("sync")
    assert tree(store) == tree(other)
    assert set(tree(store).values()) == {NOTE + "- Has a cat\n", "- Ship\n", "a file\n", "\0one", "\0two"}


def test_an_unreachable_remote_is_a_failure_that_says_so(machine, store, remote):
    write(store / "global.md", NOTE)
    away = remote.path.rename(remote.path.with_name("away"))
    said = machine.run("sync", code=1).stderr
    assert f"Cannot reach {remote.path}" in said
    assert "committed here" in said
    away.rename(remote.path)
    assert sync(machine)["pushed"] == 1


def test_what_a_force_push_purged_does_not_come_back(machine, store, laptop, other, remote, shared):
    write(store / "client.md", "- walrus\n")
    write(store / "global.md", NOTE + "- walrus\n")
    machine.run("sync")
    laptop.run("sync")
    machine.git("reset", "-q", "--hard", "HEAD~1", cwd=store)
    machine.git("push", "-qf", "origin", "main", cwd=store)
    write(other / "client.md", "- walrus\n- Edited since\n")
    write(other / "new.md", "- Unsent\n")
    for _ in range(2):
        assert "sync personal --accept-rewrite" in laptop.run("sync", code=1).stderr

    [copy] = sync(laptop, "personal", "--accept-rewrite")["conflicts"]
    laptop.run("sync")
    machine.run("sync")

    assert tree(store) == {"global.md": NOTE, "new.md": "- Unsent\n"}
    assert tree(other) == tree(store) | {copy: "- walrus\n- Edited since\n"}
    assert "walrus" not in remote.git("log", "-p", "main")


def test_a_refused_push_is_a_failure(machine, store, remote):
    write(remote.path / "hooks/pre-receive", "#!/bin/sh\necho frozen today\nexit 1\n").chmod(0o755)
    write(store / "global.md", NOTE)
    outcome = sync(machine, code=1)
    assert outcome["status"] == "failed"
    assert "frozen today" in outcome["message"]


def test_a_push_that_is_overtaken_merges_and_tries_again(machine, store, laptop, other, remote, shared):
    write(other / "b.md", "- B\n")
    laptop.commit(cwd=other)
    overtake = f"#!/bin/sh\nenv -u GIT_DIR -u GIT_WORK_TREE git -C {other} push -q origin main\nexit 0\n"
    write(store / ".git/hooks/pre-push", overtake).chmod(0o755)
    write(store / "a.md", "- A\n")
    machine.run("sync")
    assert remote.names() == ["a.md", "b.md", "global.md"]


def test_the_store_is_not_locked_while_the_remote_is_slow(machine, store):
    probe = f"from memrato.system.locks import is_locked; print(is_locked({str(store)!r}))"
    for step in ("upload", "receive"):
        script = f'#!/bin/sh\n{sys.executable} -c "{probe}" >> $TMPDIR/locked\nexec git {step}-pack "$@"\n'
        write(machine.bin / step, script).chmod(0o755)
        machine.git("config", f"remote.origin.{step}pack", machine.bin / step, cwd=store)
    write(store / "global.md", NOTE)
    machine.run("sync")
    assert read(machine.folder / "tmp/locked").split() == ["False", "False"]


def test_an_edit_made_during_a_sync_is_kept(machine, store, laptop, other, remote, shared):
    write(other / "global.md", NOTE.replace("tea", "green tea"))
    laptop.run("sync")
    (machine.bin / "git").unlink()
    edit = f'[ "$1" = checkout-index ] && echo "- Typed meanwhile $$" >> {store}/global.md'
    write(machine.bin / "git", f'#!/bin/sh\n{edit}\nexec {shutil.which("git")} "$@"\n').chmod(0o755)
    machine.run("sync")
    machine.run("sync")
    assert "green tea" in remote.text("global.md")
    assert remote.text("global.md").count("Typed meanwhile") == 2


def test_syncs_killed_ever_later_still_finish_the_job(machine, store, laptop, other, remote, shared):
    write(other / "global.md", NOTE.replace("vim", "emacs") + "- Has a cat\n")
    write(other / "new/b.md", "- B\n")
    laptop.run("sync")
    write(store / "global.md", NOTE.replace("vim", "helix"))
    make_killable(machine)
    kills = next(call for call in range(2, 99, 3) if not sync_killed_at(machine, call, "locked"))
    assert kills > 10
    assert sorted(tree(store).values()) == sorted(
        [NOTE.replace("vim", "emacs") + "- Has a cat\n", NOTE.replace("vim", "helix"), "- B\n"]
    )
    assert remote.names() == sorted(tree(store))
    assert machine.git("status", "--porcelain", cwd=store) == ""


def test_the_persons_own_git_is_not_disturbed(machine, store, shared):
    write(store / "a.md", "- A\n")
    lock = write(store / ".git/index.lock", "")
    for _ in range(2):
        assert "index.lock" in machine.run("sync", code=1).stderr
    lock.unlink()
    machine.git("switch", "-qc", "experiment", cwd=store)
    assert "on the branch experiment" in machine.run("sync", code=1).stderr
    machine.git("switch", "-q", "--detach", cwd=store)
    assert "on no branch" in machine.run("sync", code=1).stderr


def test_three_homes_converge_and_lose_no_line(new_machine):
    soak = Soak([new_machine(name) for name in ("desk", "laptop", "server")], seed=7)
    soak.run(edits=24)
    soak.check()
    assert all(soak.counts[each] for each in ("kills", "renames", "private spans"))
