"""Each group of projects knows one word, and no way in shows it to another."""

import random
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.machine import agent, write
from tests.mcp.client import connected
from tests.mock_api import all_text
from tests.scopes.scoped import AGENT, folder, project

# Every planted text holds this beside its group's word, so one query finds them all.
BAIT = "gazebo"
NAMES = ["zorb", "zorb-x", "zorbx"]
REPLY = {
    "proposals": [],
    "actions": [],
    "findings": [],
    "summary": "A talk.",
    "built": [],
    "learned": [],
    "abandoned": [],
    "aliases": [],
    "done": ["A talk."],
    "decided": [],
    "open": [],
}


@dataclass
class Group:
    scope: str | None
    project: Path
    word: str
    transcript: Path | None = None
    cwd: Path | None = None


class Visit:
    """One group's view, asked for everything that any group holds."""

    def __init__(self, machine, group, others):
        self.machine, self.group, self.others = machine, group, others

    def run(self, *arguments, **options):
        result = self.machine.run(*arguments, cwd=self.group.cwd, code=None, **options)
        assert "Usage:" not in result.stderr
        return result.stdout + result.stderr

    def sent(self, *arguments):
        self.machine.api.requests.clear()
        return self.run(*arguments) + self.machine.api.sent

    def hook(self, event, **payload):
        return all_text(self.machine.hook(event, cwd=self.group.cwd, **payload))


def ids(group):
    return [group.transcript.stem, f"personal/scopes/{group.scope}/plan", f"{group.scope}/plan"]


def hooks(visit):
    return visit.hook("start 1") + visit.hook("subagent 1") + visit.hook("prompt", prompt=f"the {BAIT} plan")


def layers(visit):
    return visit.run("inject") + visit.run("status", "--json") + visit.run("review", "--list")


def search(visit):
    return visit.run("search", BAIT, "--all", "-n", "99") + visit.run("search", "--literal", BAIT, "--all")


def search_as_agent(visit):
    crossing = [visit.run("search", BAIT, "--scope", o.scope or "none", env=AGENT) for o in visit.others[:1]]
    return "".join([visit.run("search", BAIT, "--all", "-n", "99", env=AGENT), *crossing])


def show(visit):
    other = visit.others[0]
    return "".join(visit.run("show", name) for name in (visit.group.transcript.stem, *ids(other)))


def distill(visit):
    # A person may name a session that has no scope, as one from another machine has none.
    named = [visit.group, *(other for other in visit.others if other.scope)]
    return visit.sent("distill", *(group.transcript for group in named))


def summarize(visit):
    return visit.sent("summarize", "--all", "--yes")


def day_note(visit):
    return visit.sent("summarize", "--day", "today")


def maintain(visit):
    return visit.sent("maintain", "--dry-run", "--force")


def ask(visit):
    return visit.sent("ask", f"what is the {BAIT} plan?", "--all", "--yes")


def stats(visit):
    return visit.run("stats", "--all", "--json")


def mcp(visit):
    with connected(visit.machine, cwd=visit.group.cwd, env=AGENT) as client:
        shown = [client.call("search", query=BAIT, all_projects=True), client.call("recall")]
        shown += [client.call("read", id=name, fails=None) for other in visit.others for name in ids(other)]
        shown += [client.call("upkeep_report", store=f"wiki{number}", fails=None) for number in range(4)]
    return "".join(shown)


# To cover a new way in, add a function that returns all that it printed or sent. Each must show the
# group's own word, which proves that it looked.
WAYS_IN = [
    hooks,
    layers,
    search,
    search_as_agent,
    show,
    distill,
    summarize,
    day_note,
    maintain,
    ask,
    stats,
    mcp,
]


def plant(machine, group, wiki):
    said = f"The {BAIT} plan is {group.word}"
    write(group.project / ".memory/project.md", f"- {said} in the project\n")
    write(group.project / ".memory/local.md", f"- {said} locally\n")
    write(group.project / ".memory/proposed.md", f"- [ ] **Stack** — {said}, perhaps (0.90)\n")
    write(group.project / ".memory/glossary.md", f"- {BAIT}: {group.word}\n")
    call = {"type": "tool_use", "id": "toolu_1", "name": group.word, "input": {}}
    turns = f"{said}, and we keep to it from now on.", f"Noted: {said}. " * 5, agent([call])
    group.transcript = machine.transcript(*turns, cwd=group.cwd)
    if group.scope:
        own = machine.home / ".memory/scopes" / group.scope
        for name in ("scope.md", "plan.md", "inbox/jotted.md", "daily/2026-01-01.md"):
            write(own / name, f"- {said} in {name}\n")
        write(own / "glossary.md", f"- {BAIT}: {group.word}\n")
        write(own / "proposed.md", f"- [ ] **Stack** — {said}, perhaps (0.90)\n")
    write(wiki / "page.md", f"{said} in the wiki, see [[{group.word}]]\n")


def lay_out(machine, rng):
    """One scope is nested in another, one is bound through a link, and names and folders begin alike."""
    outer, inner, linked = rng.sample(NAMES, 3)
    (machine.home / "link").symlink_to(folder(machine, "work-x"))
    bound = {outer: "work", inner: "work/api-x", linked: "link"}
    projects = {outer: "work/api", inner: "work/api-x/api", linked: "work-x/api", None: "workx/api"}
    groups = [Group(name, project(machine, at), f"w{rng.getrandbits(40):x}") for name, at in projects.items()]
    stores = {}
    for number, group in enumerate(groups):
        # It is entered by a subfolder, or by a link that lies in another group's folder.
        link = groups[number - 1].project.parent / f"door{number}"
        link.symlink_to(group.project)
        group.cwd = rng.choice([group.project, folder(machine, group.project / "src"), link])
        wiki = rng.choice([group.project.parent, machine.home / ".memory" if group.scope else machine.home])
        stores[f"wiki{number}"] = {"dir": str(wiki / f"wiki{number}")} | (
            {"scope": group.scope} if group.scope else {}
        )
        plant(machine, group, wiki / f"wiki{number}")
    for name in bound:
        own = machine.home / ".memory/scopes" / name
        for number, store in enumerate(
            [machine.home / ".memory", *(Path(s["dir"]) for s in stores.values())]
        ):
            (store / f"to-note-{number}-{len(name)}.md").symlink_to(own / "plan.md")
            (store / f"to-folder-{number}-{len(name)}").symlink_to(own)
    # A file of a store with no scope would be global once it is listed here.
    listed = [f"{store['dir']}/page.md" for store in stores.values() if "scope" in store]
    listed += [path for name in bound for path in (f"scopes/{name}/plan.md", f"to-note-0-{len(name)}.md")]
    machine.configure(stores=stores, search={"agent_all": True}, inject={"files": listed, "daily_note": True})
    for name, path in rng.sample(sorted(bound.items()), 3):
        machine.run("scope", "add", name, path)
    return groups


@pytest.mark.parametrize("seed", [1])
def test_no_way_in_shows_another_groups_word(machine, api, seed):
    rng = random.Random(seed)
    api.answer(REPLY)
    groups = lay_out(machine, rng)
    machine.run("index")
    faults = []
    for group in rng.sample(groups, len(groups)):
        others = [other for other in rng.sample(groups, len(groups)) if other is not group]
        for way in WAYS_IN:
            shown = way(Visit(machine, group, others))
            faults += [f"{way.__name__} in {group.scope} shows {o.scope}" for o in others if o.word in shown]
            # Outside a scope, upkeep tends the personal store, which holds no group's word.
            if group.word not in shown and (group.scope or way is not maintain):
                faults.append(f"{way.__name__} in {group.scope} finds nothing")
    assert not faults, "\n".join(faults)


def test_hooks_name_no_other_scope(machine):
    machine.run("init", "--global")
    work, blog = folder(machine, "work"), project(machine, "blog", "- Posts are markdown\n")
    machine.run("scope", "add", "zorb", work)
    own = machine.home / ".memory/scopes/zorb"
    write(own / "scope.md", b"- Not \xff UTF-8\n")
    machine.run("propose", "Tickets live in Linear", cwd=work)
    machine.configure(
        scopes={"zorb": {"folders": [str(work)], "remote": str(machine.folder / "gone.git")}},
        inject={"files": ["scopes/zorb/scope.md"]},
    )
    machine.api.reply = {"status": 401}
    machine.end(machine.transcript("We always deploy on Fridays here.", "Noted.", cwd=work), cwd=work)

    for _ in range(2):
        assert "zorb" not in "".join(machine.start(cwd=blog))
        machine.settle()
    assert "zorb" not in machine.run("status", cwd=blog, env=AGENT).stdout
    assert "zorb" in "".join(machine.start(cwd=work))


def test_what_a_scope_learns_is_proposed_to_it_and_only_a_person_moves_it(machine, api):
    machine.run("init", "--global")
    machine.run("scope", "add", "zorb", work := folder(machine, "work"))
    said = "Our standup is always at ten."
    fact = {"action": "add", "layer": "global", "section": "Notes", "text": said, "target": ""}
    api.answer({"proposals": [{**fact, "confidence": 0.9, "evidence": said}]})

    machine.end(machine.transcript(said, "Noted.", cwd=work), cwd=work)
    machine.run("propose", "Tickets live in Linear", "--layer", "global", cwd=work, env=AGENT)

    assert [proposal["layer"] for proposal in machine.pending(cwd=work)] == ["scope", "scope"]
    assert machine.pending() == []
    machine.run("review", cwd=work, stdin="move\nglobal\nyes\nyes\n")
    outside = machine.run("inject").stdout
    assert said in outside
    assert "Linear" not in outside
