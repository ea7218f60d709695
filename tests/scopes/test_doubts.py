"""Sessions keep their scope when their folder goes, and nobody sees one whose scope is in doubt."""

import shutil

import pytest

from tests.scopes.scoped import AGENT, folder, found

SAID = "The codename is pelican, and we always keep it out of commits."


@pytest.fixture
def clones(machine):
    """A project in the scope acme, and one in no scope."""
    made = []
    for name in ("acme/api", "hobby"):
        made.append(machine.repo(name, init=False))
        machine.git("commit", "-qm", name, "--allow-empty")
    machine.cwd = machine.home
    machine.run("init", "--global")
    machine.run("config", "set", "model.backend", "rules")
    machine.run("scope", "add", "acme", "acme")
    return made


def killed_session(machine, clone, *, hook=True, inside=""):
    """In a worktree that is then removed."""
    machine.git("worktree", "add", "--detach", worktree := machine.home / "feature", cwd=clone)
    if hook:
        machine.start(cwd=worktree)
        machine.settle()
    transcript = machine.transcript(SAID, "Noted.", cwd=worktree / inside)
    machine.git("worktree", "remove", "--force", worktree, cwd=clone)
    return transcript


def seen_from(machine, clones):
    return [bool(found(machine, "pelican", "--kind", "session", cwd=clone)) for clone in clones]


@pytest.mark.parametrize("inside", ["", "src"])
def test_a_removed_worktree_keeps_its_project_and_scope(machine, clones, inside):
    transcript = killed_session(machine, clones[0], inside=inside)

    assert "pelican" in machine.run("search", "pelican", cwd=clones[0]).stdout
    assert seen_from(machine, clones) == [True, False]
    assert "another scope" in machine.run("distill", "-y", transcript, cwd=clones[1], code=1).stderr


def test_an_unscoped_worktree_or_folder_that_is_removed_stays_in_sight(machine, clones):
    killed_session(machine, clones[1])
    machine.start(cwd=(scratch := folder(machine, "scratch")))
    machine.settle()
    machine.transcript("A note about a heron.", "Noted.", cwd=scratch)
    shutil.rmtree(scratch)

    assert seen_from(machine, clones) == [False, True]
    assert found(machine, "heron")


def test_a_folder_that_went_unseen_is_in_doubt_until_the_person_settles_it(machine, clones):
    transcript = killed_session(machine, clones[0], hook=False)

    assert seen_from(machine, clones) == [False, False]
    assert "scope assign" in machine.run("distill", "-y", transcript, cwd=clones[1], code=1).stderr
    assert "~/feature" in machine.run("scope", "list").stdout
    assert "1 folder is in doubt" in machine.run("doctor", code=None).stdout
    assert "feature" not in machine.run("scope", "list", env=AGENT).stdout
    machine.run("scope", "assign", "none", "feature", env=AGENT, code=1)

    machine.run("scope", "assign", "none", "feature")
    assert seen_from(machine, clones) == [False, True]
    machine.run("scope", "assign", "acme", "feature")
    assert seen_from(machine, clones) == [True, False]
    assert "feature" not in machine.run("scope", "list").stdout


@pytest.mark.parametrize("first", [0, 1])
def test_a_path_that_two_groups_used_is_in_doubt(machine, clones, first):
    killed_session(machine, clones[first])
    seen_from(machine, clones)
    killed_session(machine, clones[1 - first])

    assert seen_from(machine, clones) == [False, False]
    machine.git("worktree", "add", "--detach", machine.home / "feature", cwd=clones[0])
    assert "scope assign" in machine.start(cwd=machine.home / "feature")[1]


def test_settling_a_path_does_not_decide_for_its_next_use(machine, clones):
    killed_session(machine, clones[0])
    killed_session(machine, clones[1])
    machine.run("scope", "assign", "none", "feature")
    assert seen_from(machine, clones) == [False, True]

    killed_session(machine, clones[0])
    assert seen_from(machine, clones) == [False, False]


def test_a_deleted_folder_is_in_no_doubt_below_a_binding_or_a_project(machine, clones):
    machine.transcript(SAID, "Noted.", cwd=machine.home / "acme/gone")
    machine.transcript("A note about a heron.", "Noted.", cwd=clones[1] / "gone")

    assert seen_from(machine, clones) == [True, False]
    assert found(machine, "heron")


def test_only_a_doubt_can_be_settled(machine, clones):
    assert "not in doubt" in machine.run("scope", "assign", "none", clones[0], code=1).stderr
    assert "no scope named" in machine.run("scope", "assign", "beta", "gone", code=1).stderr
