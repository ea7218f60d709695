"""A project is in a scope on the desktop. The laptop shares the personal store, and has not bound it yet."""

import hashlib
import shutil

import pytest

from tests.machine import write
from tests.mcp.client import connected
from tests.remotes import Remote
from tests.scopes.scoped import AGENT, folder, found

SSH, HTTPS = "git@forge.example:Acme/billing.git", "https://me@forge.example/acme/billing/"
REMEDY = "memrato scope add"


@pytest.fixture
def personal(machine):
    remote = Remote(machine, "personal.git")
    machine.run("init", "--global", "--remote", remote.path)
    machine.repo("clients/acme/billing", memory="# Memory\n", init=False)
    machine.commit()
    machine.git("commit", "-qm", "More", "--allow-empty")
    machine.git("remote", "add", "origin", SSH)
    machine.run("scope", "add", "acme", machine.home / "clients/acme")
    machine.run("sync")
    return remote


@pytest.fixture
def laptop(machine, new_machine, personal):
    laptop = new_machine("laptop")
    laptop.run("init", "--global", "--remote", personal.path)
    laptop.git("clone", "-q", machine.cwd, "code/work")
    laptop.cwd = laptop.home / "code/work"
    laptop.git("remote", "set-url", "origin", HTTPS)
    return laptop


def is_closed(machine, cwd):
    return REMEDY in machine.run("inbox", "A note", cwd=cwd, code=None).stderr


def test_nothing_of_the_project_reaches_the_personal_store(laptop, personal, api):
    laptop.transcript("Globex is leaving us.", "Noted.")
    write(laptop.cwd / "notes.md", "- Globex is leaving\n")
    refused = [
        ("inbox", "Globex is leaving"),
        ("add", "Globex is leaving", "--layer", "global"),
        ("propose", "Globex is leaving", "--layer", "global"),
        ("import", "notes.md", "--layer", "global"),
        ("summarize", "--day", "-y"),
        ("search", "Globex", "--all"),
        ("stats", "--all"),
        ("ask", "What of Globex?", "--all", "-y"),
        ("watch", "start", "What of Globex?"),
        ("maintain",),
        ("store", "add", "notes", "~/notes"),
    ]
    for arguments in refused:
        assert REMEDY in laptop.run(*arguments, code=None).stderr, arguments
    with connected(laptop) as client:
        for store in ("", "personal"):
            assert REMEDY in client.call("write_note", name="a/b", content="Globex", store=store, fails=True)
    assert REMEDY in laptop.start()[1]
    assert REMEDY in laptop.run("status").stdout

    laptop.cwd = laptop.home
    laptop.run("inbox", "code/work/notes.md", code=1)
    laptop.run("summarize", "--day", "-y", code=1)
    assert not found(laptop, "Globex")
    laptop.run("sync")
    assert "Globex" not in personal.everything()


def test_the_project_goes_on_working_and_joins_the_scope_once_bound(laptop, api):
    said = "Always answer me in Dutch."
    fact = {"action": "add", "layer": "global", "section": "Notes", "text": said, "target": ""}
    api.answer({"proposals": [{**fact, "confidence": 0.9, "evidence": said}]})
    laptop.end(laptop.transcript(said, "Noted."))

    assert [proposal["layer"] for proposal in laptop.pending()] == ["local"]
    assert "Dutch" in laptop.run("search", "Dutch", env=AGENT).stdout
    assert REMEDY in laptop.run("review", stdin="move\nglobal\nyes\n").stdout

    laptop.run("scope", "add", "acme", ".")
    assert "scopes/acme/inbox" in laptop.run("inbox", "A note").stdout
    assert found(laptop, "Dutch", "--scope", "acme", cwd=laptop.home)


def test_the_store_names_neither_the_scope_nor_the_project(machine, personal):
    stored = personal.everything().lower()
    first = machine.git("rev-list", "--max-parents=0", "HEAD")
    guesses = [SSH, HTTPS, "acme/billing", "forge.example/acme/billing", "clients/acme", first]
    digests = [hashlib.sha256(guess.encode()).hexdigest()[:8] for guess in guesses]

    assert not [word for word in ("acme", "billing", "clients", first[:8], *digests) if word in stored]


def test_every_kind_of_clone_is_known(machine, laptop):
    home, source = laptop.home, machine.cwd
    laptop.git("clone", "-q", "--depth=1", f"file://{source}", home / "shallow")
    laptop.git("remote", "set-url", "origin", "ssh://git@work-alias:2222/acme/billing", cwd=home / "shallow")
    laptop.git("clone", "-q", source, home / "fork")
    laptop.git("remote", "set-url", "origin", "git@forge.example:me/billing.git", cwd=home / "fork")
    laptop.git("clone", "-q", source, home / "copy/billing")
    laptop.git("remote", "remove", "origin", cwd=home / "copy/billing")
    laptop.git("worktree", "add", "--detach", home / "feature")

    for name in ("shallow", "fork", "copy/billing", "feature", "code/work/src", "clients/acme/drafts"):
        assert is_closed(laptop, folder(laptop, name)), name
    assert not is_closed(laptop, folder(laptop, "code"))


def test_a_project_from_the_same_template_is_not_taken_for_it(machine, laptop):
    laptop.git("clone", "-q", machine.cwd, hobby := laptop.home / "hobby")
    laptop.git("remote", "remove", "origin", cwd=hobby)
    assert not is_closed(laptop, hobby)


def test_a_project_that_comes_later_is_marked_by_the_next_sync(machine, laptop):
    late = machine.repo("clients/acme/deep/down/there/ledger", init=False)
    machine.git("commit", "-qm", "Ledger", "--allow-empty")
    machine.start()
    machine.settle()
    machine.run("sync")
    laptop.git("clone", "-q", late, laptop.home / "ledger")
    laptop.run("sync")
    assert is_closed(laptop, laptop.home / "ledger")


def test_a_clone_that_leaves_its_bound_folder_is_in_doubt_on_the_same_machine(machine, personal):
    machine.cwd = machine.cwd.rename(machine.home / "billing")
    assert is_closed(machine, machine.cwd)


def test_such_a_clone_sends_nothing_if_a_scope_may_not(machine, personal, api):
    machine.run("config", "set", "model.backend", "rules", "--scope", "acme")
    machine.cwd = machine.cwd.rename(machine.home / "billing")
    machine.end(machine.transcript("Always run the tests before you commit.", "Noted."))
    assert machine.pending()
    assert not api.requests


def test_the_sessions_stay_out_of_sight_when_the_unbound_clone_is_deleted(laptop):
    laptop.transcript("Globex is leaving us.", "Noted.")
    laptop.run("index", cwd=laptop.home)
    shutil.rmtree(laptop.cwd)
    assert not found(laptop, "Globex", cwd=laptop.home)


def test_the_person_can_say_that_it_is_in_no_scope(laptop):
    laptop.run("scope", "assign", "none", ".", env=AGENT, code=1)
    laptop.run("scope", "assign", "none", folder(laptop, "code/work/src"))
    assert not is_closed(laptop, laptop.cwd)
    assert REMEDY not in laptop.start()[1]


def test_removing_the_scope_takes_its_marks_back(machine, laptop):
    machine.run("scope", "remove", "acme", "--release")
    machine.run("sync")
    laptop.run("sync")
    assert not is_closed(laptop, laptop.cwd)
    assert not is_closed(machine, machine.cwd)


def test_a_clone_nested_in_the_project_is_closed_too(laptop):
    laptop.git("init", "-q", "vendor/lib")
    assert is_closed(laptop, laptop.cwd / "vendor/lib")


def test_the_agents_global_proposal_stays_with_the_project_as_a_distilled_one_does(laptop):
    laptop.run("propose", "Globex is leaving", "--layer", "global", env={"CLAUDECODE": "1"})

    pending = laptop.pending()
    assert [(each["text"], each["layer"]) for each in pending] == [("Globex is leaving", "local")]


def test_removing_the_last_scope_frees_a_project_that_had_moved_out_of_it(machine, personal):
    moved = machine.cwd.rename(machine.home / "billing")
    assert is_closed(machine, moved)
    machine.run("scope", "remove", "acme", cwd=machine.home)
    assert not is_closed(machine, moved)
