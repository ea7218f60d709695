import pytest

from tests.git_settings import SETTINGS, add_settings, give_key
from tests.machine import read, write
from tests.remotes import sync, tree

NOTE = "- Saw a walrus today\n- Slept well\n- Read a book\n"
RULE = "diary/** filter=seal\n"


@pytest.fixture
def keys(machine, laptop, remote):
    give_key(machine)
    give_key(laptop)
    yield
    assert "walrus" not in remote.everything()


@pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)
def test_notes_sync_whatever_git_is_set_to(machine, store, laptop, other, remote, both, settings):
    add_settings(machine, settings)
    for hook in ("pre-commit", "commit-msg", "post-checkout"):
        write(machine.home / "hooks" / hook, "#!/bin/sh\nexit 1\n").chmod(0o755)
    both({"a.md": "- One\n- Two <private>walrus</private>\n- Three\n", "b.md": "- B\r\n", "c.md": "x\r\ny\n"})
    (other / "a.md").unlink()
    write(other / "d.md", "- One\n- Two\n- Three\n- Four\n")
    laptop.run("sync")
    write(store / "a.md", read(store / "a.md").replace("Three", "Trois"))
    assert sync(machine)["conflicts"] == []
    assert read(store / "d.md").splitlines() == [
        "- One",
        "- Two <private>walrus</private>",
        "- Trois",
        "- Four",
    ]
    assert remote.names() == ["b.md", "c.md", "d.md"]
    assert machine.run("sync").stdout.startswith("personal: up to date.")
    assert "walrus" not in remote.everything()


def test_a_pre_push_hook_that_refuses_is_named(machine, store):
    write(machine.home / "hooks/pre-push", "#!/bin/sh\necho no pushes to main\nexit 1\n").chmod(0o755)
    machine.git("config", "--global", "core.hooksPath", machine.home / "hooks")
    write(store / "a.md", "- A\n")
    assert "Your pre-push hook stopped the push (no pushes to main)" in machine.run("sync", code=1).stderr
    machine.git("config", "core.hooksPath", ".git/hooks", cwd=store)
    machine.run("sync")


def test_encrypted_notes_merge_across_a_rename_and_keep_their_spans(
    machine, store, laptop, other, keys, both
):
    both({".gitattributes": RULE, "diary/a.md": NOTE.replace("well", "well <private>pills</private>")})
    (other / "diary/a.md").unlink()
    write(other / "diary/b.md", NOTE.replace("book", "poem"))
    laptop.run("sync")
    write(store / "diary/a.md", read(store / "diary/a.md").replace("today", "at noon"))
    assert sync(machine)["conflicts"] == []
    assert sync(machine)["pushed"] == 0
    laptop.run("sync")
    merged = NOTE.replace("book", "poem").replace("today", "at noon")
    assert tree(other) == {".gitattributes": RULE, "diary/b.md": merged}
    assert read(store / "diary/b.md") == merged.replace("well", "well <private>pills</private>")


@pytest.mark.parametrize("held", ["", "<<<<<<< HEAD\n"])
def test_the_copy_of_an_encrypted_note_is_readable_and_stays(machine, store, laptop, other, keys, both, held):
    both({".gitattributes": RULE, "diary/a.md": NOTE})
    write(other / "diary/a.md", NOTE.replace("today", "at dawn"))
    laptop.run("sync")
    write(store / "diary/a.md", NOTE.replace("today", "at noon") + held)
    [copy] = sync(machine)["conflicts"]
    assert copy.startswith("local/conflicts/")
    assert read(store / copy) == NOTE.replace("today", "at noon") + held
    assert read(store / "diary/a.md") == NOTE.replace("today", "at dawn")
    assert sync(machine)["pushed"] == 0
    assert machine.git("ls-files", "--others", "--exclude-standard", cwd=store) == ""


@pytest.mark.parametrize("fault", ["missing", "failing"])
def test_a_note_does_not_go_in_the_clear_for_want_of_its_filter(machine, store, remote, fault):
    if fault == "failing":
        give_key(machine)
        machine.program("seal", "raise SystemExit('locked')")
    write(store / ".gitattributes", RULE)
    write(store / "diary/a.md", NOTE)
    result = machine.run("sync", code=int(fault == "failing"))
    assert "seal" in result.stdout + result.stderr
    assert "walrus" not in remote.everything()


@pytest.mark.parametrize("rule_from", ["here", "the laptop"])
def test_a_new_rule_also_encrypts_what_was_committed_and_not_sent(
    machine, store, laptop, other, keys, both, rule_from
):
    both({".gitattributes": "*.png binary\n"})
    write(store / "diary/a.md", NOTE)
    machine.commit(cwd=store)
    write((store if rule_from == "here" else other) / ".gitattributes", RULE)
    if rule_from == "the laptop":
        write(other / "diary/b.md", "- Another walrus\n")
    for each in (laptop, machine, laptop):
        each.run("sync")
    assert tree(store) == tree(other)
    assert read(other / "diary/a.md") == NOTE


def test_an_encrypted_edit_does_not_follow_its_note_into_the_clear(machine, store, laptop, other, keys, both):
    both({".gitattributes": RULE, "diary/a.md": "- Slept well\n- Read a book\n"})
    (other / "diary/a.md").rename(other / "open.md")
    laptop.run("sync")
    write(store / "diary/a.md", NOTE)
    machine.run("sync")
    assert read(store / "diary/a.md") == NOTE


def test_a_secret_is_found_inside_an_encrypted_commit(machine, store, remote, keys):
    write(store / ".gitattributes", RULE)
    write(store / "diary/a.md", "- ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8\n")
    machine.commit(cwd=store)
    machine.run("sync")
    assert remote.names() == [".gitattributes"]
