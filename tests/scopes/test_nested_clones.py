"""What is set for a clone also holds in a repository inside one of its worktrees, and after a move."""

from tests import samples


def nested_in_a_worktree(machine):
    machine.run("init", "--global")
    clone = machine.repo("acme/api", memory="# Memory\n")
    machine.commit()
    machine.git("worktree", "add", machine.home / "feature")
    machine.git("init", "-q", nested := machine.home / "feature/lib")
    return clone, nested


def test_it_is_in_the_clones_scope_also_once_the_worktree_is_gone(machine):
    hobby = machine.repo("hobby")
    clone, nested = nested_in_a_worktree(machine)
    machine.run("scope", "add", "acme", clone.parent)
    machine.start(cwd=nested)
    machine.settle()
    machine.transcript("The codename is pelican.", "Noted.", cwd=nested)
    assert machine.json("status", schema="status", cwd=nested)["scope"] == "acme"
    machine.git("worktree", "remove", "--force", nested.parent)
    machine.run("search", "--all", "pelican", cwd=hobby, code=1)
    machine.run("search", "--all", "pelican", cwd=clone)


def test_it_has_the_clones_backend(machine, api):
    _, nested = nested_in_a_worktree(machine)
    machine.run("config", "set", "model.backend", "rules", "--project")
    machine.end(machine.transcript(samples.SAID, "Noted.", cwd=nested), cwd=nested)
    assert machine.json("status", schema="status", cwd=nested)["last_distill"]
    assert api.requests == []


def test_a_repository_without_init_of_its_own_keeps_its_backend_when_it_is_renamed(machine, api):
    machine.run("init", "--global")
    repo = machine.repo(init=False)
    machine.run("config", "set", "model.backend", "rules", "--project")
    machine.cwd = repo.rename(repo.with_name("renamed"))
    machine.end(machine.transcript(samples.SAID, "Noted."))
    assert machine.json("status", schema="status")["last_distill"]
    assert api.requests == []
