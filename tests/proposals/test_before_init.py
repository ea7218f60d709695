"""With only `init --global`, a fact about one repository belongs to that repository."""

import pytest

from tests.machine import read, write
from tests.mcp.client import connected
from tests.scopes.scoped import AGENT

FACT = "Orders are polled every 300 ms"


@pytest.fixture(autouse=True)
def shop(machine):
    machine.run("init", "--global")
    return machine.repo("shop", init=False)


def by_distilling(machine):
    fact = {"action": "add", "layer": "project", "section": "Notes", "text": FACT, "target": ""}
    machine.api.answer({"proposals": [{**fact, "confidence": 0.9, "evidence": FACT}]})
    machine.end(machine.transcript(f"Remember: {FACT}", "Noted."))


def by_proposing(machine):
    machine.run("propose", FACT, env=AGENT)


def by_mcp(machine):
    with connected(machine) as client:
        client.call("propose", text=FACT)


def by_importing(machine):
    machine.run("import", write(machine.home / "notes.md", f"- {FACT}\n"))


def accept_all(machine):
    machine.run("review", "--accept", *(proposal["id"] for proposal in machine.pending()))


@pytest.mark.parametrize("learn", [by_distilling, by_proposing, by_mcp, by_importing])
def test_a_fact_waits_in_its_repository_and_is_given_only_there(machine, shop, learn):
    learn(machine)

    assert [(each["layer"], each["text"]) for each in machine.pending()] == [("local", FACT)]
    assert machine.pending(cwd=machine.home) == []
    accept_all(machine)
    assert FACT in machine.start()[0]
    assert FACT in machine.run("search", "polled").stdout.replace("**", "")
    assert machine.git("status", "--porcelain", "--ignored") == ""
    assert FACT not in machine.start(cwd=machine.repo("blog", init=False))[0]


def test_in_a_scope_too_it_is_the_repositorys(machine, shop):
    machine.run("scope", "add", "acme", shop)
    by_proposing(machine)
    machine.run("propose", "Answer briefly", "--layer", "global", env=AGENT)
    assert [each["layer"] for each in machine.pending()] == ["local", "scope"]


def test_a_preference_can_still_be_global(machine):
    machine.run("propose", "Answer briefly", "--layer", "global", env=AGENT)
    accept_all(machine)
    assert "briefly" in read(machine.home / ".memory/global.md")


@pytest.mark.parametrize("team_came_first", [False, True])
def test_init_brings_in_what_was_accepted_pending_and_rejected(machine, shop, team_came_first):
    by_proposing(machine)
    accept_all(machine)
    machine.run("propose", "Deploys are manual")
    machine.run("review", "--reject", machine.pending()[0]["id"])
    machine.run("propose", "Tests need Docker")
    if team_came_first:
        write(shop / ".memory/project.md", "# Memory\n")
        assert FACT in machine.start()[0]
        assert len(machine.pending()) == 1

    machine.run("init")

    assert FACT in read(shop / ".memory/local.md")
    assert "Docker" in read(shop / ".memory/proposed.md")
    assert "already rejected" in machine.run("propose", "Deploys are manual").stdout
    assert machine.start()[0].count(FACT) == 1


def test_from_outside_a_repository_its_facts_are_not_made_global(machine, shop):
    transcript = machine.transcript(f"Remember: {FACT}", "Noted.")
    notes = write(shop / "NOTES.md", f"- {FACT}\n")
    machine.cwd = machine.home

    assert "~/shop" in machine.run("distill", "-y", transcript, code=1).stderr
    assert "~/shop" in machine.run("import", notes, code=1).stderr
    machine.run("import", notes, "--layer", "global")
    assert [each["layer"] for each in machine.pending()] == ["global"]
