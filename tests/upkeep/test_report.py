import os

from tests.machine import read, write
from tests.upkeep.upkept import BACKUPS, stocked, tree

NO_MODEL = {"ANTHROPIC_API_KEY": None}


def findings(machine, *options):
    found = machine.json("maintain", *options, schema="maintain-report", env=NO_MODEL)["findings"]
    return {kind: [(each["note"], each["detail"]) for each in listed] for kind, listed in found.items()}


def test_without_a_model_it_reports_and_changes_nothing(machine):
    store = stocked(
        machine,
        {
            "resources/backups.md": f"# Backups\n\n{BACKUPS}",
            "resources/restic.md": f"# Restic\n\n{BACKUPS}- Restore was tried in June\n",
            "resources/old.md": "---\ndate: 2019-02-03\n---\nDial-up settings\n",
            "revised.md": "---\ndate: 2019-02-03\nupdated: 2999-01-01\naliases: [Fresh]\n---\nFibre\n",
            "resources/untouched.md": "Fax numbers\n",
            "archive/older.md": "---\ndate: 2011-01-01\n---\n[[gone]]\n",
            "areas/bread.md": "# Bread\n\nThe rye starter ferments overnight in the banneton, then bakes.\n",
            "projects/oven.md": "# Oven\n\nIt must take a banneton of rye: starter dough needs steam.\n",
            "links.md": "[[Backups]] [[fresh|label]] [[missing]] [a](resources/old.md#x) [b](gone.md)\n"
            "![[cat.png]] `[[code]]` [c](https://example.com/a.md) <private>[[unsaid]]</private>\n",
            "conflicts/a.laptop.0123abcd.md": "Mine\n",
            "disputed.md": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs\n",
            "latin.md": b"caf\xe9\n",
        },
    )
    os.utime(store / "resources/untouched.md", (1_600_000_000, 1_600_000_000))
    before = tree(store)

    found = findings(machine)

    assert [note for note, _ in found["stale"]] == ["resources/old.md", "resources/untouched.md"]
    assert found["duplicates"] == [("resources/backups.md", "resources/restic.md")]
    assert found["broken_links"] == [("links.md", "[[missing]]"), ("links.md", "gone.md")]
    assert found["cross_links"] == [("areas/bread.md", "projects/oven.md")]
    assert [note for note, _ in found["conflicts"]] == ["conflicts/a.laptop.0123abcd.md", "disputed.md"]
    assert [note for note, _ in found["unreadable"]] == ["latin.md"]
    assert tree(store) == before

    write(store / "missing.md", "Here now\n")
    write(store / "projects/oven.md", read(store / "projects/oven.md") + "See [[bread]].\n")
    found = findings(machine, "--report")
    assert (found["broken_links"], found["cross_links"]) == ([("links.md", "gone.md")], [])


def test_with_no_store_nothing_is_made_or_sent(machine):
    assert "0 notes" in machine.run("maintain").stdout
    assert not (machine.home / ".memory").exists()
    assert not machine.api.requests


def test_project_memory_only_gets_proposals(machine):
    memory = (
        "## Stack\n\n- Deploys run on Fly.io from the main branch\n- The API listens on port 8080\n\n"
        "## Gotchas\n\n- Deploys run on Fly.io from the main branch, after review\n"
        "- The API listens on port 9090\n\n## Frontend\n\n- npm test\n\n## Backend\n\n- npm test\n"
    )
    repo = machine.repo(memory=memory, init=False)

    machine.run("maintain", "--dry-run")
    assert machine.pending() == []
    assert "Proposed to retire 1 repeated" in machine.run("maintain").stdout
    assert "Proposed" not in machine.run("maintain").stdout

    [proposal] = machine.pending()
    assert (proposal["action"], proposal["target"]) == (
        "retire",
        "Deploys run on Fly.io from the main branch",
    )
    assert read(repo / ".memory/project.md") == memory
