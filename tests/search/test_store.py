import pytest

from memrato.errors import MemratoError
from memrato.notes import notes
from memrato.notes.stores import Store
from tests.machine import write
from tests.remotes import Remote


def listed(machine):
    return {store["name"]: store for store in machine.json("store", "list", schema="store-list")}


def test_a_store_is_added_searched_and_removed(app, ids):
    note = write(app.home / "wiki/ops/pager.md", "Call the badger.\n")
    write(app.home / "wiki/_drafts/x.md", "badger\n")
    app.run("store", "add", "wiki", "../wiki", "--read-only")
    assert ids("badger") == ["wiki/ops/pager"]
    assert not listed(app)["wiki"]["writable"]
    app.run("store", "remove", "wiki")
    assert (ids("badger"), note.exists()) == ([], True)


def test_exactly_one_store_is_primary(app):
    for name in ("one", "two"):
        app.run("store", "add", name, app.home / name, "--primary")
    assert [name for name, store in listed(app).items() if store["primary"]] == ["two"]
    app.run("store", "remove", "two")
    assert [name for name, store in listed(app).items() if store["primary"]] == ["personal"]


def test_a_store_is_cloned_from_its_remote(machine, ids):
    remote = machine.repo("remote", init=False)
    write(remote / "note.md", "A shared mink.\n")
    machine.commit()
    machine.cwd = machine.home
    machine.run("store", "add", "team", "team", "--git", remote)
    assert (ids("mink"), listed(machine)["team"]["git"]) == (["team/note"], str(remote))


@pytest.mark.parametrize(
    "arguments",
    [("personal", "new"), ("a/b", "new"), ("x", "new", "--read-only"), ("x", "new", "--git", "/no/such.git")],
)
def test_a_refused_store_changes_nothing(machine, arguments):
    machine.run("store", "add", *arguments, code=1)
    assert (list(listed(machine)), (machine.home / "new").exists()) == (["personal"], False)


@pytest.mark.parametrize("name", ["../x", "/etc/x", "a/../../x", ".git/x", "proposed", "scopes/a/x", "out/x"])
def test_a_name_cannot_lead_out_of_its_store(tmp_path, name):
    folder = write(tmp_path.resolve() / "store/a.md", "").parent
    (folder / "out").symlink_to(tmp_path)
    with pytest.raises(MemratoError):
        notes.path_of(Store("s", folder, hidden=(folder / "scopes",)), name)


def test_a_note_reads_the_same_however_it_was_saved():
    text = "---\nname: Tips\ndate: 2026-01-02\ntags:\n  - a\n---\n\nFirst line #b\n"
    note = notes.parse(text)
    assert note[:4] == ("Tips", "First line #b", "2026-01-02", ["a", "b"])
    assert notes.parse("\ufeff" + text.replace("\n", "\r\n")) == note
    assert "Just a rule" in notes.parse("---\nJust a rule\n---\ntext\n").body


def test_adding_says_what_it_did_and_advises_only_what_works(machine):
    assert "Created the folder ~/notes" in machine.run("store", "add", "notes", "notes").stdout
    assert "store remove notes" in machine.run("store", "add", "notes", "new", code=1).stderr
    machine.run("scope", "add", "acme")
    said = machine.run("store", "add", "notes", "new", "--scope", "acme", code=1).stderr
    assert "another scope" in said and "store remove" not in said
    said = machine.run("store", "add", "team", "new", "--git", "/no/such.git", code=1).stderr
    assert "Cannot clone /no/such.git" in said


def test_the_list_has_the_personal_stores_remote(machine):
    (remote := Remote(machine)).connect(machine)
    assert listed(machine)["personal"]["git"] == str(remote.path)
