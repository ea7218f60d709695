import json

import pytest

from tests.machine import read, write
from tests.scopes.scoped import AGENT, project, type_at

REPORTING = "import json, os, sys\nprint(json.dumps([os.getcwd(), *sys.argv[1:]]))\n"
INTERRUPTIBLE = """
import select, sys, time
try:
    print("ready")
    for _ in range(600):  # A signal that comes just before a sleep is seen only after it.
        time.sleep(0.1)
except KeyboardInterrupt:
    print("bye")
    select.select([sys.stdin], [], [])
"""


@pytest.fixture
def work(machine):
    for name in ("api", "api-docs", "old/site", "new/site"):
        project(machine, f"work/{name}", "- Deploys run on Fly.io\n")
    machine.configure(
        scopes={"acme": {"folders": ["~/work"]}, "job-hunt": {"folders": []}}, model={"backend": "api"}
    )
    machine.program("claude", REPORTING)
    return machine.home / "work"


def launched(machine, *arguments, **options):
    return json.loads(machine.run("start", *arguments, **options).stdout.splitlines()[-1])


def test_it_launches_in_the_project_and_passes_arguments_on(machine, work):
    write(machine.home / ".memory/scopes/acme/scope.md", "- Tickets live in Linear\n")
    machine.program("codex", REPORTING + "sys.exit(3)")
    assert "no memory is loaded" in machine.run("start", "acme", "api").stderr
    machine.run("init", "--global", "--client", "codex")

    result = machine.run("start", "acme", "api", "--client", "codex", "--", "--help", "--", "a b", code=3)

    assert json.loads(result.stdout) == [str(work / "api"), "--help", "--", "a b"]
    assert result.stderr.startswith("memrato: acme / api: 2 entries (scope, project), ")


@pytest.mark.parametrize(
    ("names", "folder"),
    [
        ("acme -- api", "work"),
        ("Ac docs", "work/api-docs"),
        ("new/site", "work/new/site"),
        ("job-hunt", ".memory/scopes/job-hunt"),
    ],
)
def test_part_of_a_name_will_do_and_a_scope_needs_no_repository(machine, work, names, folder):
    assert launched(machine, *names.split())[0] == str(machine.home / folder)


def test_it_asks_when_given_nothing_or_something_ambiguous(machine, work):
    machine.transcript("Fix the feed", "Done.", cwd=project(machine, "blog"))
    machine.run("index")

    assert launched(machine, stdin="99\n8\n") == [str(machine.home / "blog")]
    assert launched(machine, "acme", "site", stdin="2\n") == [str(work / "old/site")]
    assert "Nothing was started" in machine.run("start", code=1).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nowhere", "no scope or project"),
        ("acme blog", "Choose from: api, api-docs"),
        ("job-hunt work/api", "is not in job-hunt"),
        ("acme --client gemini", "not on PATH"),
    ],
)
def test_a_wrong_name_launches_nothing(machine, work, arguments, cause):
    result = machine.run("start", *arguments.split(), code=1)
    assert cause in result.stderr
    assert result.stdout == ""


def test_it_outlives_ctrl_c_and_then_reviews_the_session(machine, api, work):
    machine.run("init", "--global")
    said = "We always squash before merging."
    fact = {"action": "add", "layer": "project", "section": "Conventions", "text": said, "target": ""}
    api.answer({"proposals": [{**fact, "confidence": 0.9, "evidence": said}]})
    machine.transcript(said, "Noted.", cwd=work / "api")
    machine.program("claude", INTERRUPTIBLE)

    # The stray "n" would reject the proposal, had it not been discarded.
    code, screen = type_at(
        machine, ["start", "acme", "api"], ("ready", "\x03"), ("bye", "n\n"), ("Accept?", "y\n")
    )

    assert code == 0, screen
    assert said in read(work / "api/.memory/project.md")


def test_scopes_and_projects_complete(machine, work):
    def completed(line, **env):
        position = {"COMP_WORDS": f"memrato {line}", "COMP_CWORD": line.count(" ") + 1}
        output = machine.run(env={"_MEMRATO_COMPLETE": "bash_complete", **position, **env}).stdout
        return [each.removeprefix("plain,") for each in output.split()]

    assert completed("start ") == ["acme", "job-hunt"]
    assert completed("start acme ap") == ["api", "api-docs"]
    assert completed("start ", **AGENT) == completed("start acme ap", **AGENT) == []
