import pytest

from memrato import project
from memrato.pull_requests import merge_driver
from tests.machine import read, write
from tests.teamwork import FILE, MEMORY, accept


@pytest.fixture
def author(team):
    assert merge_driver.install(project.locate(team.author.cwd))
    return team.author


def diverge(team, ours, theirs):
    write(team.author.cwd / FILE, ours)
    team.author.commit()
    team.publish(theirs)


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_two_clones_accept_entries_and_one_retires_another(team, author, how):
    accept(author, "--commit", "Gotchas: The build needs 8 GB")
    retire = "Gotchas: Not any more\nretires: The integration tests need Docker"
    accept(team.teammate, "--commit", "Gotchas: Timestamps are UTC", retire)
    team.teammate.git("push", "-q")
    author.git("pull", how)
    entries = read(author.cwd / FILE).partition("## Gotchas\n\n")[2].splitlines()
    assert sorted(entries) == ["- The build needs 8 GB", "- Timestamps are UTC"]


def test_two_rewordings_are_a_conflict_that_a_person_sees(team, author):
    diverge(team, MEMORY.replace("Vercel", "Fly.io"), MEMORY.replace("Vercel", "Render"))
    assert "CONFLICT" in author.git("pull", "--no-rebase", code=1)
    assert "Fly.io\n=======\n- Deploys run on Render\n>>>>>>>" in read(author.cwd / FILE)


@pytest.mark.parametrize("other", [None, "raise SystemExit(2)", "raise SystemExit(1)", "print('usage')"])
def test_without_a_working_memrato_git_merges_as_usual(team, author, other):
    (author.bin / "memrato").unlink()
    if other:
        author.program("memrato", other)
    diverge(team, MEMORY.replace("Vercel", "Fly.io"), MEMORY + "- Theirs\n")
    author.git("pull", "--no-rebase")
    merged = read(author.cwd / FILE)
    assert merged == MEMORY.replace("Vercel", "Fly.io") + "- Theirs\n"


def test_installing_twice_and_removing_leave_the_clone_as_it_was(machine):
    place = project.locate(machine.repo(memory=MEMORY, init=False))
    paths = [write(machine.cwd / ".git/info/attributes", "*.png binary"), machine.cwd / ".git/config"]
    before = list(map(read, paths))
    assert (
        merge_driver.install(place) and merge_driver.is_installed(place) and not merge_driver.install(place)
    )
    assert (
        merge_driver.remove(place) and not merge_driver.is_installed(place) and not merge_driver.remove(place)
    )
    assert list(map(read, paths)) == before
