import random

import pytest

from memrato.sync.private_text import SplitNote
from tests.machine import read, write
from tests.remotes import Remote, sync, tree

SPAN = "<private>walrus</private>"
BLOCK = "<private>\nwalrus one\n\nwalrus two\n</private>\n"
MINE = f"# Me\n\n- Drinks tea\n- The rent is {SPAN} a month\n- Uses vim\n{BLOCK}- Has a cat\n"
PUBLIC = "# Me\n\n- Drinks tea\n- The rent is a month\n- Uses vim\n- Has a cat\n"
RENT = "- The rent is a month\n"
MY_RENT = f"- The rent is {SPAN} a month\n"
EDITS = {
    "a neighbour is reworded": (PUBLIC.replace("vim", "helix"), MINE.replace("vim", "helix")),
    "its line is reworded": (PUBLIC.replace("The rent", "Our rent"), MINE.replace("The rent", "Our rent")),
    "its line is moved": (PUBLIC.replace(RENT, "") + RENT, MINE.replace(MY_RENT, "") + MY_RENT),
    "its line is deleted": (PUBLIC.replace(RENT, ""), MINE.replace(MY_RENT, f"- {SPAN}\n")),
    "all is rewritten": ("Nothing\n", f"Nothing\n- {SPAN}\n{BLOCK}"),
}


@pytest.fixture(autouse=True)
def nothing_private_reaches_the_remote(remote):
    yield
    assert "walrus" not in remote.everything()


@pytest.mark.parametrize(("theirs", "expected"), EDITS.values(), ids=EDITS)
def test_the_rest_syncs_both_ways_and_the_spans_stay(machine, store, laptop, other, both, theirs, expected):
    both({"me.md": MINE})
    assert read(other / "me.md") == PUBLIC
    write(other / "me.md", theirs)
    laptop.run("sync")
    outcome = sync(machine)
    assert (outcome["pushed"], outcome["held"]) == (
        0,
        [{"path": "me.md", "reason": "only its <private> text"}],
    )
    assert tree(store) == {"me.md": expected}


def test_spans_outlast_a_rename_a_collision_and_a_deletion(machine, store, laptop, other, remote, both):
    both({"me.md": MINE})
    (other / "me.md").unlink()
    write(other / "areas/home.md", PUBLIC.replace("tea", "coffee"))
    write(store / "me.md", MINE.replace("tea", "cocoa"))
    laptop.run("sync")
    [copy] = sync(machine)["conflicts"]
    assert tree(store) == {
        "areas/home.md": MINE.replace("tea", "coffee"),
        copy: PUBLIC.replace("tea", "cocoa"),
    }

    (other / "areas/home.md").unlink()
    laptop.run("sync")
    machine.run("sync")
    assert read(store / "areas/home.md") == f"- {SPAN}\n{BLOCK}"
    assert remote.names() == [copy]


def test_each_machine_keeps_its_own_span_in_one_line(machine, store, laptop, other, both):
    both({"me.md": MINE})
    theirs = PUBLIC.replace("a month", "a month <private>walrus too</private>")
    write(other / "me.md", theirs + "- Runs daily\n")
    write(store / "me.md", MINE.replace("tea", "cocoa"))
    for each in (machine, laptop, machine):
        each.run("sync")
    assert read(store / "me.md") == MINE.replace("tea", "cocoa") + "- Runs daily\n"
    assert read(other / "me.md") == theirs.replace("tea", "cocoa") + "- Runs daily\n"


@pytest.mark.parametrize("committed", [MINE, MINE.replace("<private>", "").replace("</private>", "")])
def test_an_unpushed_commit_gives_up_what_is_private_now(machine, store, remote, committed):
    write(store / "me.md", committed)
    machine.commit(cwd=store)
    write(store / "me.md", MINE)
    assert sync(machine)["withdrawn"]
    assert remote.text("me.md") == PUBLIC.strip()
    assert read(store / "me.md") == MINE


def test_an_unclosed_tag_keeps_the_rest_here_and_deletes_nothing(machine, store, laptop, other, remote, both):
    both({"me.md": f"{PUBLIC}<private>\n- walrus\n"})
    write(other / "me.md", f"{PUBLIC}- Runs daily\n")
    laptop.run("sync")
    machine.run("sync")
    assert read(store / "me.md") == f"{PUBLIC}- Runs daily\n<private>\n- walrus\n"

    write(store / "me.md", PUBLIC.replace("tea", "tea <private>walrus") + "- Runs daily\n")
    assert "me.md (an unclosed <private> tag on line 3)" in machine.run("sync").stdout
    assert remote.text("me.md") == f"{PUBLIC}- Runs daily"


def test_a_span_that_a_teammate_pushed_stays_in_their_note(machine, store, laptop, other, remote):
    write(other / "tags.md", "- Write <private>like this</private>\n")
    laptop.commit(cwd=other)
    laptop.git("push", "-q", cwd=other)
    machine.run("sync")
    write(store / "tags.md", f"- Write <private>like this</private>\n- Mine {SPAN}\n")
    machine.run("sync")
    assert remote.text("tags.md") == "- Write <private>like this</private>\n- Mine"


def test_a_span_stays_however_it_is_spelt_or_encoded(machine, store, remote):
    write(store / "masked.md", "- Paid <pri\u200bvate>walrus</PRIVATE> in May\n")
    write(store / "wide.md", f"- Paid {SPAN}\n".encode("utf-16"))
    assert "wide.md (a <private> span on line 1)" in machine.run("sync").stdout
    assert (remote.names(), remote.text("masked.md")) == (["masked.md"], "- Paid in May")


def test_a_picture_that_only_a_span_names_stays(machine):
    team = Remote(machine, "team.git")
    machine.run("store", "add", "team", "team", "--git", team.path)
    write(machine.home / "team/a.md", "![](map.png) <private>![](scan.png)</private>\n")
    for name in ("map.png", "scan.png"):
        write(machine.home / "team" / name, b"\0")
    machine.run("sync")
    assert team.names() == ["a.md", "map.png"]


def test_any_edit_of_the_public_text_takes_every_span_back():
    chance = random.Random(7)
    starts, words = ("- ", "  - ", "## ", "", "1. ", "> "), ("tea", "é", "猫", "the", "cat,", "(vim)")

    def line(spans):
        parts = chance.choices(words, k=chance.randrange(5))
        while spans and chance.random() < 0.4:
            inside = chance.choice(("", " ", "\n- ", "\n\n"))
            parts.insert(chance.randint(0, len(parts)), f"<private>x{inside}{chance.random()}</private>")
        return chance.choice(starts) + chance.choice((" ", " ", "")).join(parts)

    for _ in range(500):
        newline = chance.choice(("\n", "\r\n"))
        text = newline.join(line(spans=True) for _ in range(6)) + chance.choice((newline, "", "<private>x"))
        note = SplitNote("a.md", text.encode())
        assert b"x" not in note.public
        lines = note.public.decode().split(newline)
        for _ in range(chance.randint(1, 3)):
            taken = lines.pop(chance.randrange(len(lines))) if lines else ""
            new = chance.choice(([], [taken], [f"{taken} now"], [taken, line(spans=False)]))
            at = chance.randint(0, len(lines))
            lines[at:at] = new
        edited = newline.join(lines).encode()
        whole = note.around(edited)
        assert whole is not None, (text, edited)
        again = SplitNote("a.md", whole)
        assert sorted(map(str.strip, again.spans)) == sorted(map(str.strip, note.spans))
        assert b"".join(again.public.split()) == b"".join(edited.split())
