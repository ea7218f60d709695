import os

import pytest

from tests.machine import read, write
from tests.remotes import Remote, sync, tree

KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
STAYING = {
    "key.md": (f"# Keys\n\nwalrus {KEY}\n", "a secret on line 3"),
    "merge.md": ("<<<<<<< HEAD\r\nwalrus\r\n=======\r\n>>>>>>> other\r\n", "a conflict marker on line 1"),
    "diary.md": ("\ufeff---\r\ntitle: Dear: diary\r\nsync: False\r\n---\r\nwalrus\r\n", "marked local"),
    "pay.json": ('{\n"pay": "<private>walrus</private>"}\n', "a <private> span on line 2"),
    "salary.md": ("<private>walrus</private>\n", "only its <private> text"),
    "tight.md": ("---\ntitle: x\nSYNC:false\n---\nwalrus\n", "marked local"),
    "indented.md": ("---\n  sync: 'no'\ntitle: a: b\n---\nwalrus\n", "marked local"),
    "unclosed.md": ("---\nsync: false\n\n# walrus\n", "marked local"),
    "local/a.md": ("walrus\n", "marked local"),
    "health/visit.md": ("walrus\n", "marked local"),
}


def held(outcome, kind="held"):
    return {each["path"]: each["reason"] for each in outcome[kind]}


def plant(store):
    for name, (text, _) in STAYING.items():
        write(store / name, text)
    for name in ("scopes/acme/scope.md", "proposed.md", ".diary.md.swp", ".a.md.1234abcd.tmp"):
        write(store / name, "walrus\n")
    write(store / ".grugignore", "\ufeffhealth/\r\n")
    write(store / ".gitignore", "!*\n")
    write(
        store / "fine.md",
        "---\nasync: false\n---\nTitle\n=======\n\nsync: false is only a mark in front matter.\n",
    )


def test_what_must_stay_is_held_back_and_named_while_the_rest_goes(machine, store, remote):
    plant(store)
    assert held(sync(machine)) == {name: reason for name, (_, reason) in STAYING.items()}
    assert remote.names() == [".gitignore", ".grugignore", "fine.md"]
    assert "walrus" not in remote.everything()
    said = machine.run("sync").stdout
    assert "held back: key.md (a secret on line 3)" in said
    assert KEY not in said
    write(store / ".gitignore", "fine.md\n")
    write(store / "fine.md", "walrus\n")
    assert held(sync(machine))["fine.md"] == "marked local"
    assert "walrus" not in remote.everything()


def test_nothing_rides_along_in_commits_made_by_hand(machine, store, remote):
    plant(store)
    machine.commit(cwd=store)
    by_hand = machine.git("rev-parse", "HEAD", cwd=store)
    write(store / "key.md", "# Keys\n\nIn the vault.\n")
    machine.commit(f"Remove {KEY}", cwd=store)
    before = tree(store)
    assert {*STAYING, "scopes/acme/scope.md", "a commit message"} <= set(held(sync(machine), "withdrawn"))
    assert remote.names() == [".gitignore", ".grugignore", "fine.md", "key.md"]
    assert not any(word in remote.everything() for word in ("walrus", "acme", KEY))
    assert tree(store) == before
    assert by_hand in machine.git("rev-list", "--glob=refs/memrato/unsent", cwd=store)
    assert sync(machine)["withdrawn"] == []


def test_a_secret_added_in_a_merge_made_by_hand_stays(machine, store, remote):
    write(store / "a.md", "- A\n")
    machine.run("sync")
    machine.git("switch", "-qc", "side", cwd=store)
    write(store / "b.md", "- B\n")
    machine.commit(cwd=store)
    machine.git("switch", "-q", "main", cwd=store)
    machine.git("merge", "--no-ff", "--no-commit", "side", cwd=store)
    write(store / "a.md", f"- {KEY}\n")
    assert "middle of a merge" in machine.run("sync", code=1).stderr
    machine.commit(cwd=store)
    assert "taken out of unpushed commits: a.md" in machine.run("sync").stdout
    assert (remote.text("a.md"), remote.text("b.md")) == ("- A", "- B")
    assert KEY not in remote.everything()


def test_fit_commits_made_by_hand_are_pushed_as_they_are(machine, store, remote):
    write(store / "a.md", "- A\n")
    machine.commit("My own words", cwd=store)
    machine.run("sync")
    assert remote.git("log", "--format=%s") == "My own words"


@pytest.mark.parametrize("place", ["diary.md", "local/diary.md", "scopes/acme/diary.md"])
def test_a_note_that_is_withdrawn_while_offline_is_never_sent(machine, store, remote, place):
    write(store / "diary.md", "walrus\n")
    write(store / "fine.md", "- Fine\n")
    machine.commit(cwd=store)
    (store / "diary.md").unlink()
    write(store / place, "---\nsync: false\n---\n" * (place == "diary.md") + "walrus\n")
    machine.run("sync")
    assert remote.names() == ["fine.md"]
    assert "walrus" not in remote.everything()
    assert "walrus" in read(store / place)


def test_a_held_file_still_receives_the_other_machines_edits(machine, store, laptop, other, remote):
    write(store / "a.md", "- One\n- Two\n")
    write(store / ".gitignore", "env.txt\n")
    machine.run("sync")
    laptop.run("sync")
    write(other / "a.md", "- One\n- Two\n- Three\n")
    write(other / "env.txt", "theirs\n")
    laptop.git("add", "-f", "env.txt", cwd=other)
    laptop.run("sync")
    write(store / "a.md", f"- {KEY}\n- One\n- Two\n")
    write(store / "env.txt", "walrus\n")
    [copy] = sync(machine)["conflicts"]
    machine.run("sync")
    assert read(store / "a.md") == f"- {KEY}\n- One\n- Two\n- Three\n"
    assert copy.startswith("local/conflicts/")
    assert read(store / copy) == "walrus\n"
    assert not any(word in remote.everything() for word in ("walrus", KEY))


def test_a_key_that_the_remote_already_has_blocks_no_edit(machine, store, laptop, other, remote):
    write(other / "a.md", f"- Example: {KEY}\n")
    laptop.commit(cwd=other)
    laptop.git("push", "-q", cwd=other)
    machine.run("sync")
    write(store / "a.md", f"- Example: {KEY}\n- More\n")
    assert sync(machine)["pushed"] == 1


def test_a_scope_goes_to_its_own_remote_and_none_of_it_to_the_personal_one(machine, store, remote):
    employer = Remote(machine, "employer.git")
    scopes = {
        "acme": {"folders": [str(store / "work")], "remote": str(employer.path)},
        "quiet": {"folders": []},
    }
    machine.configure(scopes=scopes)
    for name in ("scopes/acme/scope.md", "scopes/quiet/scope.md", "work/plan.md"):
        write(store / name, "- walrus\n")
    write(store / "scopes/acme/proposed.md", "- pending\n")
    write(store / "global.md", "- Drinks tea\n")
    write(store / ".gitignore", "!scopes/\n")
    machine.run("sync")
    machine.execute("git", "add", "-A", cwd=store)
    machine.git("commit", "-qm", "All of it", cwd=store)
    machine.run("sync")
    assert employer.names() == ["scope.md"]
    assert not any(word in remote.everything() for word in ("walrus", "acme", "quiet"))
    assert [each["store"] for each in machine.json("sync", schema="sync", env={"CLAUDECODE": 1})] == [
        "personal"
    ]


def test_a_scope_may_not_share_the_personal_remote(machine, store, remote):
    machine.configure(scopes={"acme": {"folders": [], "remote": f"file://{remote.path}/"}})
    write(store / "scopes/acme/scope.md", "- walrus\n")
    assert "belongs to the store personal" in machine.run("sync", code=1).stderr
    assert "walrus" not in remote.everything()


def test_a_remote_cannot_write_outside_the_store_or_into_a_scope(machine, store, laptop, other, remote):
    outside = write(machine.home / "outside/profile.md", "mine\n")
    (other / "global.md").symlink_to(outside)
    (other / "daily").symlink_to(outside.parent)
    for name in ("scopes/acme/scope.md", "linked/profile.md", "fine.md"):
        write(other / name, "theirs\n")
    laptop.commit(cwd=other)
    laptop.git("push", "-q", cwd=other)
    (store / "linked").symlink_to(outside.parent)
    machine.run("sync")
    assert sorted(os.listdir(store)) == [".git", "fine.md", "linked"]
    assert held(sync(machine)) == dict.fromkeys(("linked", "linked/profile.md"), "a symbolic link")
    assert remote.names() == ["daily", "fine.md", "global.md", "linked/profile.md"]
    assert tree(outside.parent) == {"profile.md": "mine\n"}


@pytest.mark.parametrize("folder", ["..", ".git"])
def test_a_path_that_climbs_out_of_the_notes_is_refused(machine, store, remote, folder):
    blob = remote.git("hash-object", "-w", "--stdin", stdin="theirs\n")
    inner = remote.git("mktree", stdin=f"100644 blob {blob}\tplanted\n")
    top = remote.git("mktree", stdin=f"040000 tree {inner}\t{folder}\n")
    remote.git("update-ref", "refs/heads/main", remote.git("commit-tree", "-m", "Odd", top))
    assert "invalid path" in machine.run("sync", code=1).stderr
    assert not list(machine.home.rglob("planted"))


def test_a_rule_that_arrives_with_the_pull_holds_for_the_same_push(machine, store, laptop, other, remote):
    write(other / ".grugignore", "money/\rhealth/\r")
    laptop.run("sync")
    write(store / "health/visit.md", "walrus\n")
    machine.run("sync")
    assert "walrus" not in remote.everything()
    assert read(store / "health/visit.md") == "walrus\n"
