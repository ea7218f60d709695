import pytest

from tests.machine import read, validated, write
from tests.remotes import Remote
from tests.upkeep.upkept import NOTES, PLAN, filing, fill, ledger, stocked, tree, upkeep

KEY = "ghp_" + "Zq7Lm2Xw9Rt4Vb6Nc8Kd1Hs3Jf5Gy0Pa2Ue4"


def test_a_run_files_archives_merges_and_rolls_up_in_one_commit(machine):
    store = stocked(machine)

    done = upkeep(machine)

    assert (done["status"], done["skipped"]) == ("tidied", [])
    assert read(store / "areas/health.md") == NOTES["areas/health.md"].replace(
        "a year\r\n", "a year\r\n- The dentist moved to Canal Street\r\n"
    )
    assert read(store / "resources/food/sourdough.md") == NOTES["inbox/2-sourdough.md"]
    assert not list((store / "inbox").iterdir())
    assert read(store / "archive/inbox/1-dentist.md") == NOTES["inbox/1-dentist.md"]
    assert read(store / "projects.md") == "# Projects\n\n## Garden shed\n\n- Needs a roof\n"
    assert read(store / "archive/projects.md").endswith("Done.\n\n### Receipts\n\n- In the blue folder\n")
    assert "(../../projects/plan.png) See [health](../../areas/health.md)" in read(
        store / "archive/projects/kitchen.md"
    )
    assert (
        read(store / "resources/backups.md")
        == NOTES["resources/backups.md"] + "- Restore was tried in June\n"
    )
    assert read(store / "archive/resources/restic.md") == NOTES["resources/restic.md"]
    assert "[[resources/backups]] and [the kitchen](../archive/projects/kitchen.md#costs)" in read(
        store / "resources/laptop.md"
    )
    assert "- Chose oak for the worktop (2020-03-04)\n" in read(store / "archive/daily/2020-03.md")
    assert read(store / "daily/2020-03-04.md") == NOTES["daily/2020-03-04.md"]
    assert read(store / "MEMORY.md") == (
        "# Index\n\n- [Kitchen](archive/projects/kitchen.md)\n- [Health](areas/health.md)\n"
        "- [sourdough](resources/food/sourdough.md)\n"
    )
    subjects = machine.git("log", "--format=%s", cwd=store).splitlines()
    assert [subject.split()[0] for subject in subjects] == ["Upkeep", "Save"]
    assert machine.git("status", "--porcelain", cwd=store) == ""
    lines = [validated(line, "maintain-ledger") for line in ledger(machine)]
    assert [line["action"] for line in lines] == [action["action"] for action in done["actions"]]
    assert "tools" not in machine.api.requests[0]


def test_a_dry_run_shows_the_plan_and_writes_nothing(machine):
    store = stocked(machine)
    before = tree(store)

    shown = machine.run("maintain", "--dry-run").stdout

    assert "archive projects/kitchen.md → archive/projects/kitchen.md  Finished in March" in shown
    assert tree(store) == before
    assert not (store / ".git").exists()


@pytest.mark.parametrize("folder", ["projects", "inbox"])
def test_a_plan_that_removes_40_of_50_notes_is_refused_even_by_force(machine, folder):
    names = [f"{folder}/note-{number}.md" for number in range(50)]
    plan = [
        filing(name, f"archive/{name}") if folder == "inbox" else {"action": "archive", "source": name}
        for name in names[10:]
    ]
    store = stocked(machine, dict.fromkeys(names, "A note\n"), plan)
    before = tree(store)

    assert "refused: it takes 40 notes" in machine.run("maintain", "--force", code=1).stderr
    assert tree(store) == before


@pytest.mark.parametrize("target", ["../out.md", "{home}/out.md", "scopes/acme/a.md", "linked/out.md"])
def test_a_plan_that_names_a_path_outside_the_store_is_refused_whole(machine, target):
    plan = [PLAN[0], filing("inbox/2-sourdough.md", target.format(home=machine.home))]
    store = stocked(machine, plan=plan)
    (store / "linked").symlink_to(machine.home)
    before = tree(store)

    assert "outside the store" in machine.run("maintain", "--force", code=1).stderr
    assert tree(store) == before
    assert not (machine.home / "out.md").exists()


def test_the_profile_feedback_and_layers_are_never_changed(machine):
    notes = NOTES | {
        "tone.md": "---\nmetadata:\n  type: feedback\n---\nBe brief.\n",
        "global.md": "- See [the kitchen](projects/kitchen.md)\n",
        "MEMORY.md": "",
        ".gitignore": "drafts/\n",
    }
    protected = ["global.md", "user_profile.md", "feedback_testing.md", "tone.md"]
    unfit = ["Global.md", "feedback_new.md", "CLAUDE.md", "daily/2999-01-01.md", "local/a.md", "drafts/a.md"]
    plan = [filing("inbox/1-dentist.md", target) for target in protected + unfit]
    plan += [{"action": "archive", "source": name} for name in ("user_profile.md", "projects/kitchen.md")]
    plan += [{"action": "archive", "source": "areas/health.md"}]
    plan += [filing("inbox/1-dentist.md", "resources/laptop.md")]
    plan += [
        {"action": "move", "source": "projects.md", "section": "Garden shed", "target": "areas/health.md"}
    ]
    write(machine.home / ".claude/CLAUDE.md", "@~/.memory/resources/laptop.md\n")
    store = stocked(machine, notes, plan)
    machine.configure(inject={"files": ["areas/health.md"]})
    before = tree(store)

    assert len(upkeep(machine)["skipped"]) == len(plan)
    assert tree(store) == before


def test_nothing_local_private_or_secret_reaches_the_model_or_is_lost(machine):
    hidden = {
        "local/quince.md": "quince",
        "inbox/marked-damson.md": "---\nsync: false\n---\ndamson\n",
        "inbox/ignored-medlar.md": "medlar\n",
        "projects/grug-loquat.md": "loquat\n",
        "inbox/key.md": f"The token is {KEY}\n",
        ".gitignore": "ignored-*\n",
        ".grugignore": "grug-*\n",
    }
    private = {
        "inbox/open.md": "Salary talk <private>rambutan, never closed\n",
        "inbox/closed.md": "# <private>lychee</private> Visit\n",
        "projects/pay.md": "# Pay\n\n<private>\n## Raise\n\nlongan\n</private>\n",
        "inbox/plain.md": "Visible after the open span\n",
        "areas/work.md": "# Work\n",
    }
    plan = [
        filing(name, "areas/work.md") for name in ("inbox/marked-damson.md", "inbox/key.md", "inbox/open.md")
    ]
    plan += [
        filing("inbox/closed.md", "areas/visits.md", "Visits"),
        filing("inbox/plain.md", "projects/pay.md"),
    ]
    plan += [{"action": "archive", "source": "projects/pay.md", "section": "Raise"}]
    store = stocked(machine, hidden | private, plan)

    done = upkeep(machine)

    for word in ("quince", "damson", "medlar", "loquat", KEY, "rambutan", "lychee", "longan", "Raise"):
        assert word not in machine.api.sent
    assert "Visible after the open span" in machine.api.sent
    assert (done["actions"], done["withheld"]) == ([], 5)
    for name, text in (hidden | private).items():
        assert read(store / name) == text


def test_each_side_of_the_scope_wall_has_its_own_run(machine):
    store = stocked(machine, {"inbox/a.md": "personal quince\n"}, [filing("inbox/a.md", "resources/a.md")])
    scope = fill(store / "scopes/acme", {"inbox/a.md": "employer medlar\n"})
    (machine.home / "acme").mkdir()
    machine.configure(scopes={"acme": {"folders": [str(machine.home / "acme")]}})

    upkeep(machine, cwd=machine.home / "acme")
    assert "medlar" in machine.api.sent and "quince" not in machine.api.sent
    assert (scope / "resources/a.md").exists() and (store / "inbox/a.md").exists()

    machine.api.requests.clear()
    upkeep(machine)
    assert "quince" in machine.api.sent and "medlar" not in machine.api.sent
    assert machine.git("ls-files", cwd=store) == "resources/a.md"


def test_notes_edited_while_the_model_thinks_are_not_overwritten(machine):
    store = stocked(machine)

    def think(_):
        machine.run("add", "Answers in Dutch")  # This would wait if the store were locked.
        write(store / "projects/kitchen.md", "# Kitchen\n\nReopened: the tap leaks.\n")
        write(store / "areas/health.md", "# Health\n\n## Dentist\n\n- Book a filling\n")
        return {"data": {"actions": PLAN}}

    machine.api.reply = think
    done = upkeep(machine)

    assert [action["reason"] for action in done["skipped"]] == ["projects/kitchen.md was edited meanwhile"]
    assert "Reopened" in read(store / "projects/kitchen.md")
    assert read(store / "areas/health.md").endswith("- Book a filling\n- The dentist moved to Canal Street\n")


def test_force_passes_the_throttle_and_the_coordinator(machine):
    stocked(machine, plan=PLAN[:1])
    machine.configure(maintain={"coordinator": "another-host"})
    assert "runs on another-host" in upkeep(machine)["message"]
    assert upkeep(machine, "--force")["status"] == "tidied"

    machine.configure(maintain={})
    machine.api.answer({"actions": PLAN[1:2]})
    assert "under 20 hours ago" in upkeep(machine)["message"]
    assert len(machine.api.requests) == 1
    assert upkeep(machine, "--force")["status"] == "tidied"


def test_two_machines_do_not_file_one_note_twice(machine, new_machine):
    remote, laptop = Remote(machine), new_machine("laptop")
    remote.connect(machine)
    stocked(machine, plan=PLAN[:1])
    machine.run("sync")
    other = remote.connect(laptop)
    laptop.run("sync")

    assert upkeep(machine)["status"] == "tidied"
    assert "hours ago" in upkeep(laptop)["message"]
    assert not (other / "inbox/1-dentist.md").exists()
    remote.path.rename(remote.path.with_name("away"))
    assert "waits for a sync" in laptop.run("maintain", code=1).stderr


def test_a_failed_call_still_gives_the_report(machine):
    store = stocked(machine)
    before = tree(store)
    machine.api.reply = {"status": 401}

    result = machine.run("maintain", code=1)

    assert "Duplicates (1)" in result.stdout and "401" in result.stderr
    assert tree(store) == before


def test_the_prompt_can_be_edited(machine):
    stocked(machine, plan=[])
    machine.program("editor", "import sys\nopen(sys.argv[1], 'a').write('Recipes go in kitchen/.')")

    machine.run("maintain", "--edit-prompt", env={"EDITOR": "editor"})
    upkeep(machine)

    assert machine.api.requests[0]["system"].startswith("You tidy")
    assert machine.api.requests[0]["system"].endswith("Recipes go in kitchen/.")


def test_an_agent_gets_only_the_report(machine):
    stocked(machine, NOTES | {"local/quince.md": "[[nowhere]]"})
    agent = {"CLAUDECODE": "1"}

    assert "only --report" in machine.run("maintain", "--force", env=agent, code=1).stderr
    assert "quince" not in machine.run("maintain", "--report", env=agent).stdout
    assert "quince" in machine.run("maintain", "--report").stdout
    assert not machine.api.requests


def test_a_store_with_a_section_for_each_project_is_tidied_by_section(machine):
    notes = {
        "projects.md": "# Projects\n\n## Talk\n\n### Notes\n\n- Given\n\n## Billing\n\n### Notes\n\n- Open\n",
        "areas.md": "# Areas\n\n## Kitchen\n\n- Done by March\n",
        "archive.md": "# Archive\n",
        "projects/shed.md": "# Shed\n\nBuilt.\n",
        "inbox/a.md": "- Whose notes?\n",
    }
    plan = [
        {"action": "archive", "source": "projects.md", "section": "Talk", "target": "archive/"},
        {"action": "move", "source": "areas.md", "section": "Kitchen", "target": "./projects.md"},
        {"action": "archive", "source": "projects/shed", "section": "Shed"},
        filing("inbox/a.md", "projects.md", "Notes"),
    ]
    store = stocked(machine, notes, plan)
    machine.configure(inject={"files": ["projects.md", "areas.md"]})

    [skipped] = upkeep(machine)["skipped"]

    assert "several headings" in skipped["reason"]
    assert read(store / "archive.md") == "# Archive\n\n## Talk\n\n### Notes\n\n- Given\n"
    assert read(store / "projects.md") == (
        "# Projects\n\n## Billing\n\n### Notes\n\n- Open\n\n## Kitchen\n\n- Done by March\n"
    )
    assert read(store / "archive/projects/shed.md") == notes["projects/shed.md"]
