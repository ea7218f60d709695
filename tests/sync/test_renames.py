import pytest

from tests.machine import read, write
from tests.remotes import sync, tree
from tests.soak import make_killable, sync_killed_at

KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PLAN = "# Garden\n\n- Sow the beans in April\n- Mend the north fence\n- Order more compost\n"
EDITED = PLAN.replace("April", "May")


def rename(store, old, new):
    (store / new).parent.mkdir(parents=True, exist_ok=True)
    (store / old).rename(store / new)


def converge(first, second):
    for each in (first, second, first):
        assert sync(each)["conflicts"] == []


@pytest.mark.parametrize("renamer_first", [True, False])
def test_an_edit_follows_a_note_that_was_renamed_and_retitled(
    machine, store, laptop, other, both, renamer_first
):
    both({"garden.md": PLAN})
    (store / "garden.md").unlink()
    write(store / "areas/allotment.md", PLAN.replace("Garden", "Allotment") + "- Net the cherries\n")
    write(other / "garden.md", EDITED)
    converge(*((machine, laptop) if renamer_first else (laptop, machine)))
    expected = EDITED.replace("Garden", "Allotment") + "- Net the cherries\n"
    assert tree(store) == tree(other) == {"areas/allotment.md": expected}


@pytest.mark.parametrize("name", ["allotment.md", "plot.md"])
def test_a_note_that_both_rename_stays_one_note(machine, store, laptop, other, both, name):
    both({"garden.md": PLAN})
    for folder, new, text in ((store, "allotment.md", EDITED), (other, name, PLAN.replace("north", "south"))):
        (folder / "garden.md").unlink()
        write(folder / new, text)
    converge(machine, laptop)
    assert tree(store) == tree(other) == {"allotment.md": EDITED.replace("north", "south")}


@pytest.mark.parametrize("renamer_first", [True, False])
def test_new_notes_follow_a_renamed_folder_but_stay_in_an_emptied_inbox(
    machine, store, laptop, other, both, renamer_first
):
    both({"yard/garden.md": PLAN, "yard/shed/map.png": b"\0map", "inbox/call.md": "Call the roofer\n"})
    rename(store, "yard", "areas/outside")
    rename(store, "inbox", "archive/inbox")
    added = {"yard/garden.md": EDITED, "yard/shed/tools.md": "- Oil the shears\n", "inbox/bill.md": "Pay\n"}
    for name, text in added.items():
        write(other / name, text)
    converge(*((machine, laptop) if renamer_first else (laptop, machine)))
    assert tree(store) == tree(other)
    assert tree(store) == {
        "areas/outside/garden.md": EDITED,
        "areas/outside/shed/map.png": "\0map",
        "areas/outside/shed/tools.md": "- Oil the shears\n",
        "archive/inbox/call.md": "Call the roofer\n",
        "inbox/bill.md": "Pay\n",
    }


def test_another_note_from_the_same_template_is_no_rename(machine, store, laptop, other, both):
    frame = "---\ntype: meeting notes\n---\n# Weekly meeting\n\n## Who was there\n\n## What we agreed\n\n"
    both({"one.md": f"{frame}- Ship on Monday\n"})
    (store / "one.md").unlink()
    write(store / "two.md", f"{frame}- Hire a designer\n")
    write(other / "one.md", f"{frame}- Ship on Friday\n")
    converge(machine, laptop)
    assert tree(store) == {"one.md": f"{frame}- Ship on Friday\n", "two.md": f"{frame}- Hire a designer\n"}


def test_a_rename_onto_a_name_that_the_other_machine_took_loses_nothing(machine, store, laptop, other, both):
    both({"garden.md": PLAN})
    rename(store, "garden.md", "plot.md")
    write(other / "garden.md", EDITED)
    write(other / "plot.md", "- The butler did it\n")
    for each in (machine, laptop, machine):
        each.run("sync")
    assert tree(store) == tree(other)
    assert all(words in "".join(tree(store).values()) for words in ("May", "butler", "compost"))


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize("fault", [f"- {KEY}\n", "<<<<<<< HEAD\n"])
def test_the_old_name_stays_on_the_remote_while_the_new_one_is_held_back(
    machine, store, laptop, other, remote, both, fault, by_hand
):
    both({"garden.md": PLAN})
    (store / "garden.md").unlink()
    write(store / "plot.md", PLAN + fault)
    if by_hand:
        machine.commit(cwd=store)
    assert [each["path"] for each in sync(machine)["held"]] == ["garden.md", "plot.md"]
    assert remote.names() == ["garden.md"]

    write(other / "garden.md", EDITED)
    converge(laptop, machine)
    assert tree(store) == {"plot.md": EDITED + fault}

    write(store / "plot.md", EDITED)
    converge(machine, laptop)
    assert tree(other) == {"plot.md": EDITED}
    assert fault not in remote.everything()


def test_a_note_that_is_moved_to_local_leaves_the_remote(machine, store, remote, both):
    both({"garden.md": PLAN, "a.md": "- A\n"})
    rename(store, "garden.md", "local/garden.md")
    machine.run("sync")
    assert remote.names() == ["a.md"]


def test_a_note_that_is_renamed_and_marked_local_leaves_the_remote_only_by_hand(machine, store, remote, both):
    both({"garden.md": PLAN, "a.md": "- A\n"})
    (store / "garden.md").unlink()
    write(store / "plot.md", f"---\nsync: false\n---\n{PLAN}")
    assert "garden.md (renamed to a note that is marked local)" in machine.run("sync").stdout
    assert remote.names() == ["a.md", "garden.md"]
    machine.git("rm", "-q", "garden.md", cwd=store)
    machine.git("commit", "-qm", "Withdraw it", cwd=store)
    machine.run("sync")
    assert remote.names() == ["a.md"]


def test_a_key_that_the_remote_has_does_not_block_a_rename(machine, store, laptop, other, remote):
    write(other / "a.md", f"- Example: {KEY}\n")
    laptop.commit(cwd=other)
    laptop.git("push", "-q", cwd=other)
    machine.run("sync")
    rename(store, "a.md", "b.md")
    assert sync(machine)["held"] == []
    assert remote.names() == ["b.md"]


def test_a_held_edit_follows_a_rename_however_often_the_sync_is_killed(machine, store, laptop, other, both):
    both({"garden.md": PLAN})
    rename(other, "garden.md", "areas/plot.md")
    write(other / "areas/plot.md", EDITED)
    laptop.run("sync")
    write(store / "garden.md", f"{PLAN}- {KEY}\n")
    make_killable(machine)
    next(call for call in range(8, 99, 2) if not sync_killed_at(machine, call, "after"))
    assert tree(store) == {"areas/plot.md": f"{EDITED}- {KEY}\n"}


def test_an_edit_that_is_ignored_does_not_follow_its_note_to_a_name_that_travels(
    machine, store, laptop, other, remote, both
):
    both({"garden.md": PLAN})
    write(store / ".git/info/exclude", "garden.md\n")
    write(store / "garden.md", f"{PLAN}- walrus\n")
    rename(other, "garden.md", "plot.md")
    for each in (laptop, machine, machine):
        each.run("sync")
    assert "walrus" in read(store / "garden.md")
    assert "walrus" not in remote.everything()


def test_an_edit_does_not_follow_to_another_note_from_the_same_template(machine, store, laptop, other, both):
    template = "- [ ] Review last week's action items\n- [ ] Ask about blockers and workload\n\n"
    both({"billing.md": f"# Billing\n\n{template}- Needs a new laptop\n"})
    (store / "billing.md").unlink()
    write(store / "search.md", fresh := f"# Search\n\n{template}- Is back in May\n")
    write(other / "billing.md", read(other / "billing.md").replace("[ ] Review", "[x] Review"))
    for each in (machine, laptop, machine):
        sync(each)
    assert read(store / "search.md") == fresh
    assert any("[x] Review" in path.read_text() for path in other.rglob("billing*.md"))
