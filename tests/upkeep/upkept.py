"""A personal store with a little of everything, and the plan that a model might give for it."""

import json

from tests.machine import write

BACKUPS = (
    "- Restic sends encrypted snapshots to the Hetzner storage box every night\n"
    "- Prune keeps seven daily and twelve monthly snapshots\n"
)
NOTES = {
    "global.md": "# Me\n\n- Prefers short answers\n",
    "user_profile.md": "# Profile\n\nLives in Ghent.\n",
    "feedback_testing.md": "Always run the tests first.\n",
    "MEMORY.md": "# Index\n\n- [Kitchen](projects/kitchen.md)\n- [Health](health.md)\n",
    "projects.md": "# Projects\n\n## Tax return\n\nFiled in May. Done.\n\n### Receipts\n\n"
    "- In the blue folder\n\n## Garden shed\n\n- Needs a roof\n",
    "projects/kitchen.md": "# Kitchen\n\nFinished in March. "
    "![Plan](plan.png) See [health](../areas/health.md).\n",
    "areas/health.md": "\ufeff# Health\r\n\r\n## Dentist\r\n\r\n* Check-up twice a year\r\n\r\n"
    "## Sleep\r\n\r\n* 8 hours",
    "resources/backups.md": f"# Backups\n\n## Schedule\n\n{BACKUPS}",
    "resources/restic.md": f"# Restic\n\n## Schedule\n\n{BACKUPS}- Restore was tried in June\n",
    "resources/laptop.md": "# Laptop\n\nSee [[restic]] and [the kitchen](../projects/kitchen.md#costs).\n",
    "inbox/1-dentist.md": "- The dentist moved to Canal Street\n",
    "inbox/2-sourdough.md": "# Sourdough\n\nFeed the starter at 1:5:5.\n",
    "daily/2020-03-04.md": "Chose oak for the worktop.\n",
    "daily/2020-03-09.md": "The worktop arrived.\n",
    **{f"resources/topic-{letter}.md": f"# Topic {letter}\n" for letter in "abcdefghijk"},
}
PLAN = [
    {"action": "file", "source": "inbox/1-dentist.md", "target": "areas/health.md", "heading": "Dentist"},
    {"action": "file", "source": "inbox/2-sourdough.md", "target": "resources/food/sourdough.md"},
    {"action": "archive", "source": "projects/kitchen.md", "reason": "Finished in March"},
    {"action": "archive", "source": "projects.md", "section": "Tax return"},
    {"action": "merge", "source": "resources/restic.md", "target": "resources/backups.md"},
    {"action": "roll_up", "source": "2020-03", "summary": ["Chose oak for the worktop (2020-03-04)"]},
]


def fill(folder, notes):
    for name, text in notes.items():
        write(folder / name, text)
    return folder


def stocked(machine, notes=NOTES, plan=PLAN):
    machine.api.answer({"actions": plan})
    return fill(machine.home / ".memory", notes)


def tree(folder):
    """Every file and folder, with its bytes and mode."""
    return {
        path.relative_to(folder).as_posix(): (path.is_file() and path.read_bytes(), path.lstat().st_mode)
        for path in folder.rglob("*")
        if ".git" not in path.parts
    }


def upkeep(machine, *options, **keywords):
    return machine.json("maintain", *options, schema="maintain-report", **keywords)["upkeep"]


def undo(machine):
    return machine.json("maintain", "--undo", schema="maintain-undo")


def ledger(machine):
    return json.loads(machine.run("maintain", "--log", "--json").stdout)


def filing(source, target, heading=""):
    return {"action": "file", "source": source, "target": target, "heading": heading}
