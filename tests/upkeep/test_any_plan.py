"""Whatever the model answers, no line is lost, no link breaks, and an undo is exact."""

import random
import re

from memrato import project
from memrato.errors import MemratoError
from memrato.upkeep import contexts, report, run_upkeep, undo_run
from tests.machine import read
from tests.upkeep.upkept import NOTES, stocked, tree

STORE = NOTES | {
    "areas.md": "## Car\n\n- Tyres in [October](resources/laptop.md)\n\n## Tax return\n\n- Yearly\n",
    "local/diary.md": "See [the topic](../resources/topic-a.md) and [[resources/topic-b]].\n",
    "inbox/3-pay.md": "Pay <private>is 50k</private>\n",
}
PLACES = [*STORE, "new.md", "areas/new.md", "areas/Health.md", "archive/new.md", "projects.md/x.md", ""]
UNTOUCHED = ("global.md", "user_profile.md", "feedback_testing.md", "local/diary.md")


def random_plan(chance):
    def action(kind, sources):
        parts = {
            key: chance.choice(("", "", "Tax return", "Car", "Dentist")) for key in ("section", "heading")
        }
        return {"action": kind, "source": chance.choice(sources), "target": chance.choice(PLACES), **parts}

    sources = [*STORE, *["projects.md", "areas.md", "projects/kitchen.md", "resources/laptop.md"] * 8]
    plan = [action("file", [name for name in STORE if name.startswith("inbox/")]) for _ in range(6)]
    plan += [action(chance.choice(("archive", "move", "move")), sources) for _ in range(3)]
    source, target = chance.sample(["resources/restic.md", "resources/backups.md"], 2)
    return [*plan, {"action": "merge", "source": source, "target": target}]


def lines(texts):
    """Without where their links lead, or how deep their headings are."""
    found = (line.strip("\ufeff# ") for text in texts for line in text.splitlines())
    return {re.sub(r"\]\(.*?\)|\[\[.*?\]\]", "", line) for line in found}


def test_random_plans(machine, monkeypatch):
    for name in machine.env.keys() - {"PATH"}:
        monkeypatch.setenv(name, machine.env[name])
    machine.configure(model={"backend": "api"})
    store = stocked(machine, STORE)
    place, before, runs = project.locate(machine.home), tree(store), 0
    for seed in range(12):
        machine.api.answer({"actions": random_plan(random.Random(seed))})
        try:
            run_upkeep.tidy(contexts.of(place), force=True)
        except MemratoError as error:
            assert "refused: it takes" in str(error)
            continue
        runs += 1
        assert lines(map(read, store.rglob("*.md"))) >= lines(STORE.values()), seed
        assert [read(store / name) for name in UNTOUCHED] == [STORE[name] for name in UNTOUCHED], seed
        assert report.of(place, with_local=True).findings["broken_links"] == [], seed
        undo_run.undo(contexts.of(place))
        assert tree(store) == before, seed
    assert runs > 8
