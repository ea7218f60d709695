import re

import pytest

from tests.machine import read, write
from tests.scopes.scoped import AGENT, folder, found


def jotted(machine, store=".memory"):
    return {path.name: read(path) for path in sorted((machine.home / store).glob("inbox/*.md"))}


def test_text_a_file_and_standard_input_each_become_a_note(machine):
    machine.run("inbox", "Ask", "about the on-call rota")
    machine.run("inbox", write(machine.home / "Stand up.txt", "\ufeffLine one\r\n迁移\r\n"))
    machine.run("inbox", "-", stdin="../Piped\nin\n")

    assert {re.sub(r"^\d{8}T\d{6}-", "", name): text for name, text in jotted(machine).items()} == {
        "ask-about-the-on-call-rota.md": "Ask about the on-call rota\n",
        "stand-up.md": "Line one\r\n迁移\r\n",
        "piped.md": "../Piped\nin\n",
    }
    assert len(found(machine, "rota")) == 1


def test_several_files_become_a_note_each_and_a_local_one_stays_local(machine):
    paths = [write(machine.home / name, "Text\n") for name in ("a.md", ".memory/local/b.md")]
    assert "no file c.md" in machine.run("inbox", *paths, "c.md", code=1).stderr
    machine.run("inbox", *paths)
    assert list(jotted(machine).values()) == ["Text\n", "---\nsync: false\n---\nText\n"]


def test_notes_of_the_same_moment_are_all_kept(machine):
    writers = [machine.popen("inbox", f"Same start\nnote {number}") for number in range(4)]
    for writer in writers:
        writer.communicate()
    assert len(set(jotted(machine).values())) == 4


def test_inside_a_scope_it_is_the_scopes_inbox(machine):
    machine.run("scope", "add", "acme", work := folder(machine, "work"))
    machine.run("inbox", "One", cwd=work)
    machine.run("inbox", "Two", "--scope", "acme")

    assert "refused" in machine.run("inbox", "Three", "--scope", "none", cwd=work, env=AGENT, code=1).stderr
    assert "another scope" in machine.run("inbox", write(work / "plan.md", "Four"), code=1).stderr
    assert sorted(jotted(machine, ".memory/scopes/acme").values()) == ["One\n", "Two\n"]
    assert jotted(machine) == {}


def test_a_secret_stays_out_of_the_files_name(machine):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    assert "secret" in machine.run("inbox", f"<private>quokka</private> {token}").stderr
    [name] = jotted(machine)
    assert not re.search("quokka|a1b2", name)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b" \n", "empty"), (b"\xff\xfeh\0", "UTF-8"), (b"a\0b", "not text"), (None, "no file")],
)
def test_what_is_no_note_is_refused(machine, content, cause):
    if content:
        write(machine.home / "note.md", content)
    assert cause in machine.run("inbox", "note.md", code=1).stderr
    assert jotted(machine) == {}
