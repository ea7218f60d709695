import pytest

from tests.machine import read, write
from tests.teamwork import FILE, changed_lines

LONG_AGO = {"GIT_AUTHOR_DATE": "2020-03-04T12:00:00"}
OLD = "## Stack\n\n- Builds use webpack\n- Queues run on\n  RabbitMQ\n- Mail goes through Postmark\n"


@pytest.fixture
def author(team):
    team.publish(OLD, env=LONG_AGO)
    team.publish(OLD + "- Search uses Meilisearch\n")
    team.author.git("pull", "-q")
    return team.author


def blame(machine):
    found = machine.json("status", "--blame", schema="status")["blame"]
    return {age["text"].split()[0]: (age["author"], age["stale"]) for age in found}


def test_each_entry_has_an_author_and_a_date(author):
    author.git("config", "--global", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
    write(author.cwd / FILE, read(author.cwd / FILE) + "- Typed just now\n")
    shown = [" ".join(line.split()) for line in author.run("status", "--blame").stdout.splitlines()]
    assert "2020-03-04 teammate STALE Queues run on RabbitMQ" in shown
    assert "new uncommitted Typed just now" in shown
    assert blame(author)["Search"] == ("teammate", False)
    write(author.cwd / ".memory/config.json", '{"stale_days": 36500}')
    assert blame(author)["Queues"] == ("teammate", False)


def test_moving_an_entry_or_saving_with_crlf_does_not_make_it_young(author):
    moved = read(author.cwd / FILE).replace("- Builds use webpack\n", "") + "- Builds use webpack\n"
    for text in (moved, moved.replace("\n", "\r\n")):
        write(author.cwd / FILE, text)
        author.commit()
        assert blame(author)["Builds"] == ("teammate", True)


def test_confirming_names_the_person_and_costs_no_tokens(author):
    before = author.run("inject").stdout
    result = author.run("review", "--stale", "--commit", stdin="\nr\nu\ny\ny\ns\n")
    assert "Confirmed 2, edited 0, retired 0, left 1 stale." in result.stdout
    assert author.run("inject").stdout == before
    ages = blame(author)
    assert ages["Builds"] == ages["Queues"] == ("author", False) and ages["Mail"] == ("teammate", True)


def test_stale_entries_are_settled_by_pull_request_and_not_asked_about_again(team, author):
    author.run("review", "--stale", "--pr", stdin="e\nBuilds use Vite\ny\nr\n")
    diff = [line.partition("<!-- confirmed")[0] for line in team.diff()]
    assert diff[:2] == ["+- Builds use Vite", "+- Queues run on"] and "-- Mail goes through Postmark" in diff
    assert "**Confirm in**" in team.pull["body"]
    assert changed_lines(author.git("diff", "HEAD")) == []
    assert "No entry has gone unconfirmed" in author.run("review", "--stale").stdout


def test_a_shallow_clone_blames_nobody(team, author):
    newcomer = team.join("newcomer", "--depth=1")
    assert "git fetch --unshallow" in newcomer.run("status", "--blame").stderr
    assert blame(newcomer)["Builds"] == (None, False)


def test_outside_a_repository(machine):
    write(machine.home / "plain" / FILE, OLD)
    result = machine.run("status", "--blame", cwd=machine.home / "plain", code=1)
    assert "3 entries" in result.stdout and "not in a git repository" in result.stderr
