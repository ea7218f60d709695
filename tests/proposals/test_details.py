"""An entry's details travel with it, from a proposal to a teammate's memory."""

import json
import random

import pytest
from markdown_it import MarkdownIt

from memrato.memory import details
from memrato.memory.change import Change
from memrato.memory.details import Detail
from memrato.memory.merge import merge
from memrato.proposals import outbox, placement, queue_format
from memrato.proposals.outbox import Item
from memrato.proposals.proposal import Proposal
from memrato.text.markdown.document import Document
from tests.machine import read, validated, write
from tests.teamwork import FILE, MEMORY, accept, queue

DETAILS = (Detail("blocks", ("npm install", "npm i")), Detail("errors", ("no `npm` here",)))
PNPM = Proposal("add", "Stack", "Use pnpm, not npm", details=DETAILS)
SUB_ITEMS = ["blocks: `npm install`, `npm i`", "errors: `` no `npm` here ``"]
WRITTEN = f"- Use pnpm, not npm\n  - {SUB_ITEMS[0]}\n  - {SUB_ITEMS[1]}\n"
_SUBMIT = """
from memrato import project
from memrato.memory.details import Detail
from memrato.proposals import intake
from memrato.proposals.proposal import Proposal
intake.submit(project.locate(), [{!r}])
"""


def submit(machine, proposal):
    machine.execute(machine.memrato.with_name("python"), "-c", _SUBMIT.format(proposal))


def stored_outbox(machine):
    return validated(json.loads(read(machine.cwd / ".git/memrato/root/outbox.json")), "outbox")


def test_the_whole_journey(team, new_machine):
    author = team.author
    submit(author, PNPM)
    assert author.pending()[0]["details"] == SUB_ITEMS
    shown = author.run("review", "--pr", stdin="y\n").stdout
    assert all(line in shown for line in SUB_ITEMS)
    assert stored_outbox(author)["v"] == 2
    assert WRITTEN in author.run("inject").stdout
    assert team.diff() == sorted(f"+{line}" for line in WRITTEN.splitlines())
    assert SUB_ITEMS[0] in team.pull["body"]

    team.change_pull(state="CLOSED")
    assert [each["id"] for each in author.pending()] == [PNPM.id]
    author.run("review", "--pr", stdin="e\nUse pnpm\n")
    written = WRITTEN.replace(", not npm", "")

    # The pull request is merged with a newer default branch.
    team.publish(MEMORY.replace("Vercel", "Fly.io").replace("15", "16"))
    accept(author, "--pr", "Gotchas: The cache is cold on Mondays")
    team.squash()
    author.git("pull", "-q")
    assert written in read(author.cwd / FILE) and "Fly.io" in read(author.cwd / FILE)
    assert author.pending() == []
    assert author.json("status", schema="status")["outgoing"] == []

    outsider = new_machine("outsider")
    outsider.repo(memory="# Memory\n", init=False)
    share = author.folder / "share.json"

    def shared():
        author.run("share", "send", "--file", share, "--as", "author", "--yes")
        outsider.run("share", "pull", share)
        pending = outsider.pending()
        outsider.run("review", stdin="y\n" * len(pending))
        return [each["action"] for each in pending]

    shared()
    assert written in read(outsider.cwd / FILE)
    assert shared() == []
    write(author.cwd / FILE, read(author.cwd / FILE).replace("`npm i`", "`npm ci`"))
    assert shared() == ["replace"]
    assert written.replace("`npm i`", "`npm ci`") in read(outsider.cwd / FILE)


def test_without_details_the_outbox_and_the_decisions_keep_their_first_format(team):
    accept(team.author, "--pr", "Stack: Redis caches the catalogue")
    stored = stored_outbox(team.author)
    assert stored["v"] == 1
    assert list(stored["items"][0]["change"]) == ["action", "section", "text", "target"]
    decision = json.loads(read(team.author.cwd / ".git/memrato/root/decisions.jsonl"))
    assert decision["v"] == 1 and "details" not in decision


def test_other_lines_of_the_queue_are_shown_and_never_written(machine):
    machine.repo(memory=MEMORY, init=False)
    others = ["blocks: npm i", "ticket: `OPS-12`", "paths: `src/` and more"]
    queue(machine, "\n".join(["Stack: Use pnpm", *others]))
    shown = machine.run("review", stdin="y\n").stdout
    assert all(line in shown for line in others)
    assert read(machine.cwd / FILE).replace("- Use pnpm\n", "") == MEMORY


def test_details_for_a_known_entry_are_news_until_they_are_rejected(machine):
    machine.repo(memory=f"{MEMORY}- {PNPM.text}\n", init=False)
    proposal = Proposal("replace", "Gotchas", PNPM.text, PNPM.text, details=DETAILS)
    submit(machine, proposal)
    machine.run("review", "--reject", proposal.id)
    submit(machine, proposal)
    assert machine.pending() == []

    submit(machine, Proposal("replace", "Gotchas", PNPM.text, PNPM.text, details=DETAILS[:1]))
    machine.run("review", stdin="y\n")
    assert read(machine.cwd / FILE) == f"{MEMORY}- {PNPM.text}\n  - {SUB_ITEMS[0]}\n"


def test_an_address_in_a_detail_keeps_its_entry_out_of_a_share(machine):
    machine.repo(memory="- Use pnpm\n- Mail fails\n  - errors: `bounced: ada@lovelace.dev`\n", init=False)
    share = machine.run("share", "send", "--file", "-", "--as", "author", "--yes").stdout
    assert [entry["text"] for entry in json.loads(share)["entries"]] == ["Use pnpm"]


def test_a_detail_is_cleaned_as_the_text_is():
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    values = (f"curl -u {token}", "a\n- b\u200b<!-- hidden -->", "<private>mine</private>")
    (cleaned,) = Proposal("add", "", "x", details=(Detail("blocks", values),)).cleaned().details
    assert token not in cleaned.values[0]
    assert cleaned.values[1] == "a - b"
    assert "mine" not in details.write(cleaned)


@pytest.mark.parametrize(
    "before",
    [
        "",
        "## Stack\n",
        "## Stack\r\n\r\n* One\r\n",
        "## Stack\n\n9. One\n",
        "## Stack\n\n-\tOne\n",
        "## Stack\nNever do these:\n- One\n",
        "## Stack\n\n  ## Other\n",
    ],
)
@pytest.mark.parametrize("add", [Document.add, placement.spread])
def test_details_are_sub_items_in_any_list(before, add):
    after = PNPM.change.apply(Document(before), "", add)
    assert details.detach(Document(after).find(PNPM.change.markdown).shown)[1] == DETAILS
    assert "<li>Use pnpm, not npm<ul><li>blocks:" in (
        MarkdownIt().render(after).replace("\n", "").replace("<p>", "").replace("</p>", "")
    )
    assert PNPM.change.apply(Document(after), "", add) == after


def test_only_direct_sub_items_are_details():
    rest = "- Tests\n  - slow ones\n    - paths: `a`\n  ```\n  - paths: `b`\n  ```\n  - run: `c`"
    assert details.detach(f"{rest}\n  * paths: `d`,\n    `e`") == (rest, (Detail("paths", ("d", "e")),))


def test_each_side_of_a_merge_may_add_a_detail():
    base = "- Use pnpm\n- Other\n"
    ours, theirs = (base.replace("pnpm\n", f"pnpm\n  - {line}\n") for line in SUB_ITEMS)
    merged = merge(base, ours, theirs)
    assert merged.clean
    assert details.detach(Document(merged.text).entries[0].shown)[1] == DETAILS


def test_a_later_change_to_an_unsent_entry_replaces_its_details():
    later = Change("replace", "Stack", "Use bun", Document(WRITTEN).entries[0].text, DETAILS[:1])
    (item,) = outbox.net([Item("project", change, "unsent") for change in (PNPM.change, later)])
    assert item.change == Change("add", "Stack", "Use bun", "", DETAILS[:1])


def test_any_cleaned_details_are_read_back_from_the_queue_and_the_layer():
    pieces = ["`", "``", "```", ", ", " ", "\n", "a", "*", ": ", "- ", "<!--", "-->", "(0.5)", "é"]
    dice = random.Random(7)
    for _ in range(500):
        values = tuple("".join(dice.choices(pieces, k=4)) for _ in range(2))
        given = Detail(dice.choice(details.KEYS), values)
        proposal = Proposal("add", "Stack", "A fact", details=(given,)).cleaned()
        assert queue_format.read(queue_format.write(proposal), "project").proposal == proposal
        written = Document(proposal.change.apply(Document(""), ""))
        assert details.detach(written.entries[0].shown)[1] == proposal.details
