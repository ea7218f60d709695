import pytest

from tests.git_settings import SETTINGS, add_settings, give_key
from tests.machine import read, write
from tests.teamwork import FILE, MEMORY, accept, changed_lines

REDIS = "Stack: Redis caches the catalogue"


def delivered(team, way):
    """The commit that holds the change, in the author's clone."""
    if way == "--commit":
        return "HEAD"
    return team.git("for-each-ref", "--format=%(objectname)", "--no-merged=main", "refs/heads")


@pytest.mark.parametrize("way", ["--commit", "--pr"])
@pytest.mark.parametrize("name", ["windows", "eol", "habits"])
def test_one_line_is_delivered_whatever_git_is_set_to(team, way, name):
    author = team.author
    add_settings(author, SETTINGS[name])
    (author.cwd / FILE).unlink()
    author.git("checkout", "--", FILE)
    accept(author, way, REDIS)
    commit = delivered(team, way)
    patch = author.git("diff-tree", "-p", "--no-color", "--unified=0", f"{commit}^", commit)
    assert changed_lines(patch) == ["+- Redis caches the catalogue"]
    assert author.git("diff", "--name-only", "HEAD") == ""


@pytest.mark.parametrize("way", ["--commit", "--pr"])
def test_an_encrypted_memory_stays_encrypted(team, way):
    author = team.author
    for machine in (author, team.teammate):
        give_key(machine)
    write(team.teammate.cwd / ".gitattributes", f"{FILE} filter=seal\n")
    team.publish(MEMORY + "- Sealed\n")
    author.git("pull", "-q")
    accept(author, way, REDIS)
    name = f"{delivered(team, way)}:{FILE}"
    assert author.git("cat-file", "--filters", name).count("Redis") == 1
    assert author.execute("git", "grep", "-aq", "Redis", name, code=1)
    assert "SEALED" not in read(author.cwd / FILE)
