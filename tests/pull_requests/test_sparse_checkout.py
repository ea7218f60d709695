"""The team's files are tracked, but not on disk."""

import json

import pytest

from tests.machine import read, write

RULE = "Never push to main"
FACT = "The tests need a running Redis"


@pytest.fixture
def team(machine):
    repo = machine.repo("team", memory=f"## Rules\n\n- {RULE}\n- Builds use Webpack\n", init=False)
    write(repo / ".memory/config.json", '{"stale_days": 90}\n')
    write(repo / ".memory/glossary.md", "- Webpack: bundler\n")
    write(repo / ".claude/settings.json", '{"model": "opus"}\n')
    write(repo / ".gitignore", "node_modules\n")
    write(repo / "src/a.py", "a = 1\n")
    machine.commit()
    machine.git("config", "uploadpack.allowFilter", "true")
    return repo


def clone(machine, team, *options, patterns=("src",)):
    machine.git("clone", "-q", "--sparse", *options, f"file://{team}", "mine", cwd=machine.home)
    machine.cwd = machine.home / "mine"
    machine.git("sparse-checkout", "set", *patterns)
    assert not (machine.cwd / ".memory").exists()
    return machine.cwd


def removed_lines(machine, *commits):
    return [
        line for line in machine.git("diff", *commits).splitlines() if line[:1] == "-" and line[:3] != "---"
    ]


@pytest.mark.parametrize("patterns", [["src"], ["--sparse-index", "src"], ["--no-cone", "/src/"]])
def test_sessions_and_commands_have_the_memory(machine, team, patterns):
    mine = clone(machine, team, patterns=patterns)
    assert RULE in machine.start(cwd=mine / "src")[0]
    assert "Builds use" in machine.run("search", "bundler").stdout
    assert "90" in machine.run("config", "get", "stale_days").stdout
    assert "uncommitted" not in machine.run("status", "--blame").stdout
    machine.run("check")

    write(team / ".memory/project.md", f"- {FACT}\n")
    machine.commit(cwd=team)
    machine.git("pull", "-q")
    assert (
        FACT in machine.start(cwd=mine / "src")[0]
        and "The tests need" in machine.run("search", "redis").stdout
    )
    assert not (mine / ".memory").exists()


def test_init_only_adds_to_what_the_team_has(machine, team):
    mine = clone(machine, team, patterns=["--no-cone", "/src/"])
    machine.run("init")
    assert not (mine / ".memory/project.md").exists() and RULE in machine.run("inject").stdout
    assert read(mine / ".gitignore").startswith("node_modules\n")
    assert json.loads(read(mine / ".claude/settings.json")).keys() == {"model", "hooks"}
    assert "already set up" in machine.run("init").stdout
    machine.run("uninstall")
    assert read(mine / ".claude/settings.json") == '{"model": "opus"}\n'


@pytest.mark.parametrize(
    ("command", "removed"),
    [
        (["add", FACT], []),
        (["forget", "webpack", "--layer", "project"], ["-- Builds use Webpack"]),
        (["config", "set", "budget_tokens", "3000", "--shared", "repo"], ['-{"stale_days": 90}']),
    ],
)
def test_a_change_is_made_to_the_teams_text(machine, team, command, removed):
    clone(machine, team)
    machine.run(*command)
    assert machine.git("status", "--porcelain").startswith("M .memory/")
    assert removed_lines(machine) == removed
    assert RULE in machine.run("inject").stdout and "90" in machine.run("config", "get", "stale_days").stdout


@pytest.mark.parametrize("patterns", [["src"], ["--sparse-index", "src"]])
def test_review_commits_the_entry_alone(machine, team, patterns):
    clone(machine, team, patterns=patterns)
    machine.run("propose", FACT)
    machine.run("review", "--accept", machine.pending()[0]["id"], "--commit")
    assert FACT in machine.git("show") and removed_lines(machine, "HEAD^", "HEAD") == []
    assert machine.git("diff", "--name-only", "HEAD") == ""


def test_a_hook_downloads_nothing_and_a_command_does(machine, team):
    clone(machine, team, "--filter=blob:none")
    given, told = machine.start()
    assert RULE not in given and "not downloaded" in told
    machine.run("init")
    assert RULE in machine.start()[0]
    machine.settle()

    write(team / ".memory/project.md", f"- {FACT}\n")
    machine.commit(cwd=team)
    machine.git("pull", "-q", "--no-stat")
    machine.end(machine.transcript("Hello", "Hello"))
    assert FACT in machine.start()[0]


def test_a_download_that_failed_is_tried_again(machine, team):
    clone(machine, team, "--filter=blob:none")
    offline = team.rename(team.with_name("offline"))
    for _ in range(2):
        assert RULE not in machine.run("inject", code=None).stdout
    offline.rename(team)
    assert RULE in machine.run("inject").stdout


def test_without_the_remote_nothing_is_written_over(machine, team):
    mine = clone(machine, team, "--filter=blob:none")
    team.rename(team.with_name("offline"))
    for command in (["init"], ["add", FACT]):
        assert "not downloaded" in machine.run(*command, code=1).stderr
    assert not (mine / ".memory/project.md").exists()
