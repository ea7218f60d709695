import json
import os

import pytest

from memrato.scopes.bindings import spelled
from tests.machine import read, write
from tests.remotes import Remote
from tests.scopes.scoped import AGENT, folder, found, project


@pytest.fixture
def acme(machine):
    """A scope with one project, whose folder is returned."""
    api = project(machine, "acme/api")
    machine.run("scope", "add", "acme", "acme")
    return api


def scopes(machine, **options):
    return machine.json("scope", "list", schema="scope-list", **options)


def test_a_session_gets_global_then_its_scope_then_its_project(machine, acme):
    write(acme / ".memory/project.md", "- Deploys run on Fly.io\n")
    machine.run("add", "Tickets live in Linear", "--layer", "scope", cwd=acme)
    machine.run("add", "Answers should be short")

    given = machine.start(cwd=acme)[0]

    assert given.index("short") < given.index("Linear") < given.index("Fly.io")
    assert "Linear" in read(machine.home / ".memory/scopes/acme/scope.md")
    assert "Linear" not in machine.start(cwd=folder(machine, "acme-two"))[0]
    assert machine.git("status", "--porcelain", cwd=acme) == "?? .memory/"


def test_a_binding_takes_effect_in_the_very_next_session(machine, acme):
    write(machine.home / ".memory/scopes/acme/scope.md", "- Tickets live in Linear\n")
    other = folder(machine, "elsewhere")
    assert "Linear" not in machine.start(cwd=other)[0]

    machine.run("scope", "add", "ACME", other, other)
    assert "Linear" in machine.start(cwd=other)[0]
    assert scopes(machine, cwd=other)[0]["folders"] == [str(acme.parent), str(other)]

    machine.run("scope", "remove", "acme", other)
    assert "Linear" not in machine.start(cwd=other)[0]
    assert machine.run("scope", "list", cwd=acme).stdout == "* acme  ~/acme\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["../up"], "cannot name a scope"),
        (["none"], "cannot name a scope"),
        (["beta", "missing"], "is not a folder"),
        (["beta", "acme"], "is bound to acme"),
        (["beta", "acme/api/.memory"], "is part of the project"),
        (["beta", ".memory"], "memrato's own folder"),
        (["beta", "--remote", "nowhere.git"], "Cannot reach"),
        (["beta", "--remote", "https://me:hunter2@example.com/x"], "no password"),
    ],
)
def test_a_bad_scope_changes_nothing(machine, acme, arguments, cause):
    assert cause in machine.run("scope", "add", *arguments, code=1).stderr
    assert [scope["name"] for scope in scopes(machine)] == ["acme"]
    assert not (machine.home / ".memory/scopes/beta").exists()


def test_an_agent_sees_its_own_scope_and_changes_none(machine, acme):
    machine.run("scope", "add", "beta")
    before = scopes(machine)

    assert [scope["name"] for scope in scopes(machine, cwd=acme, env=AGENT)] == ["acme"]
    assert scopes(machine, env=AGENT) == []
    for command in ("scope add beta .", "scope remove acme", "scope ingest beta . -y", "start beta"):
        assert "refused" in machine.run(*command.split(), cwd=acme, env=AGENT, code=1).stderr
    assert scopes(machine) == before


def test_a_scope_reaches_its_own_remote_and_never_the_personal_one(machine, new_machine):
    mine, theirs = Remote(machine, "mine.git"), Remote(machine, "theirs.git")
    machine.run("init", "--global", "--remote", mine.path)
    machine.run("scope", "add", "acme", work := folder(machine, "work"), "--remote", theirs.path)
    machine.run("add", "The codename is quokka", cwd=work)
    machine.run("inbox", "Ask about wombat", cwd=work)
    machine.run("add", "Answers should be short")
    machine.run("sync")

    assert "short" in mine.everything()
    assert not [word for word in ("acme", "quokka", "wombat") if word in mine.everything()]
    assert "quokka" in theirs.everything()
    assert "Give beta its own" in machine.run("scope", "add", "beta", "--remote", mine.path, code=1).stderr

    laptop = new_machine("laptop")
    laptop.run("scope", "add", "acme", there := folder(laptop, "src"), "--remote", theirs.path)
    assert "quokka" in laptop.run("inject", cwd=there).stdout


def test_no_other_tool_commits_a_scope_by_accident(machine, acme):
    write(machine.home / ".memory/scopes/acme/scope.md", "- The codename is quokka\n")
    machine.git("init", "-q", machine.home / ".memory")
    assert machine.git("status", "--porcelain", cwd=machine.home / ".memory") == ""


def test_a_removed_scope_stays_out_of_sight_until_it_is_added_again(machine, acme):
    write(machine.home / ".memory/scopes/acme/scope.md", "- The quokka is a fact\n")
    machine.run("store", "add", "wiki", write(acme.parent / "wiki/a.md", "A quokka note\n").parent, cwd=acme)
    transcript = machine.transcript("A quokka session", "Noted.", cwd=acme)

    assert "1 past session" in machine.run("scope", "remove", "acme").stdout

    machine.transcript("More on the quokka", "Noted.", cwd=acme, session=transcript.stem)
    machine.transcript("A wombat session", "Noted.", cwd=acme)
    assert scopes(machine) == []
    assert found(machine, "quokka", cwd=acme) == []
    machine.run("index", "--rebuild")
    assert found(machine, "quokka") == []
    assert len(found(machine, "wombat")) == 1

    machine.run("scope", "add", "acme", "acme")
    assert {hit["kind"] for hit in found(machine, "quokka", cwd=acme)} == {"entry", "note", "session"}


def test_releasing_hands_sessions_and_stores_to_the_folders_new_group(machine, acme):
    machine.run("store", "add", "wiki", write(machine.home / "wiki/a.md", "A quokka note\n").parent, cwd=acme)
    machine.transcript("A quokka session", "Noted.", cwd=acme)

    machine.run("scope", "remove", "acme", "--release")

    assert {hit["kind"] for hit in found(machine, "quokka")} == {"note", "session"}


def test_removing_a_nested_scope_hands_no_store_to_the_outer_one(machine, acme):
    machine.run("scope", "add", "client", inner := folder(machine, "acme/client"))
    machine.run("store", "add", "wiki", inner / "wiki", cwd=inner)

    assert "would pass to the scope acme" in machine.run("scope", "remove", "client", code=1).stderr
    assert len(scopes(machine)) == 2


def test_ingest_catalogues_a_folder_of_projects_once_the_person_agrees(machine):
    readme = "\ufeff# API\r\n\r\n[![ci](a.svg)](b)\r\n\r\nTakes [card](x.md)\r\npayments. It is old.\r\n"
    write(project(machine, "work/api") / "README.md", readme)
    write(machine.home / "work/team/site/CLAUDE.md", "The shop <private>for quokka</private> front.\n")
    (project(machine, "work/linked") / "README.md").symlink_to(write(machine.home / "diary.md", "My wombat."))
    machine.run("scope", "add", "client", project(machine, "work/secret"))
    layer = machine.home / ".memory/scopes/acme/scope.md"

    machine.run("scope", "ingest", "acme", "work", stdin="n\n", code=1)
    assert len(scopes(machine)) == 1

    machine.run("scope", "ingest", "acme", "work", stdin="y\n")
    assert [line for line in read(layer).splitlines() if line.startswith("- ")] == [
        "- api (~/work/api): Takes card payments.",
        "- linked (~/work/linked)",
        "- site (~/work/team/site): The shop front.",
    ]
    assert "nothing new" in machine.run("scope", "ingest", cwd=machine.home / "work").stdout


def test_further_files_keep_to_their_scope(machine, acme):
    home = machine.home / ".memory"
    for name in (
        "notes/a",
        "daily/2026-01-01",
        "daily/2026-01-02",
        "scopes/acme/people",
        "scopes/gone/people",
    ):
        write(home / f"{name}.md", f"- From {name}\n")
    write(home / "scopes/acme/daily/2026-01-03.md", "- From the scope's day\n")
    write(home / "daily/2999-01-01.md", "- From a day to come\n")
    (home / "notes/link.md").symlink_to(home / "scopes/acme/people.md")
    listed = ["notes/a.md", "notes/link.md", "daily/*.md", "scopes/acme/people.md", "scopes/gone/people.md"]
    write(home / "config.json", json.dumps({"inject": {"files": listed, "daily_note": True}}))

    def sources(cwd):
        return [line[7:] for line in machine.start(cwd=cwd)[0].splitlines() if line.startswith("- From")]

    assert sources(machine.home) == ["notes/a", "daily/2026-01-02"]
    assert sources(acme) == ["notes/a", "scopes/acme/people", "daily/2026-01-02", "the scope's day"]


def test_a_home_that_is_a_repository_does_not_join_its_scopes(machine, api):
    machine.git("init", "-q")
    (work := machine.home / "work").mkdir()
    machine.run("init", "--global")
    machine.run("scope", "add", "work", work)
    machine.transcript("a private plan, outside any scope", "Ok")
    machine.pending(cwd=work)
    assert api.requests == []


def test_a_scopes_folder_is_walled_even_where_the_config_lacks_the_scope(machine):
    (folder := machine.home / ".memory/scopes/elsewhere").mkdir(parents=True)
    assert machine.json("status", schema="status", cwd=folder)["scope"] == "elsewhere"


def test_the_config_names_no_scope_to_an_agent(machine):
    machine.run("scope", "add", "acme")
    assert "acme" in machine.run("config", "list").stdout
    assert "acme" not in machine.run("config", "list", env={"CLAUDECODE": "1"}).stdout


def test_a_scope_that_is_added_again_keeps_its_remote(machine, acme):
    remote = Remote(machine)
    machine.run("scope", "add", "acme", "--remote", remote.path)
    machine.run("scope", "remove", "acme")
    machine.run("scope", "add", "acme", "acme")
    write(machine.home / ".memory/scopes/acme/a.md", "- A\n")
    machine.run("sync", "acme")
    assert "a.md" in remote.names()


def test_a_folder_is_bound_as_a_disk_that_ignores_case_spells_it(tmp_path, monkeypatch):
    (true := tmp_path.resolve() / "Clients/api").mkdir(parents=True)
    for name in ("lstat", "listdir"):
        call = getattr(os, name)
        monkeypatch.setattr(os, name, lambda path, call=call: call(str(path).replace("/clients", "/Clients")))
    found = spelled(tmp_path / "clients/api")
    monkeypatch.undo()
    assert found == true
