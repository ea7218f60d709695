import random

import pytest
from markdown_it import MarkdownIt

from memrato.text.markdown.document import Document
from tests.machine import read

_BLOCKS = [
    "# Title {n}",
    "## Section {n}",
    "Underlined {n}\n---",
    "A paragraph {n}\nof two lines.",
    "- Entry {n}\n- Entry {n}b",
    "* Entry {n}\n  continued\n  * nested",
    "- Entry {n}\nwrapped without indent",
    "1. Step {n}\n\n   More of the step.\n2. Step {n}b",
    "- Entry {n}\n  ```\n  - code\n\n  # code\n  ```",
    "```sh\n## Stack\n- code {n}\n```",
    "~~~~\n```\n- code {n}\n~~~~",
    "| a | b |\n|---|---|\n| - | {n} |",
    "<!--\n- parked {n}\n\n## Stack\n-->",
    "> - quoted {n}",
    "* * *",
]


def documents(count):
    chance = random.Random(2)
    for _ in range(count):
        body = "\n\n".join(block.format(n=n) for n, block in enumerate(chance.choices(_BLOCKS, k=8)))
        text = (body + chance.choice(["", "\n", "\n\n"])).replace("\n", chance.choice(["\n", "\r\n"]))
        yield chance, chance.choice(["", "\ufeff"]) + text


def test_entries_are_commonmarks_top_level_list_items():
    for _, text in documents(300):
        tokens = MarkdownIt().parse(text.removeprefix("\ufeff"))
        items = [token.map[0] for token in tokens if token.type == "list_item_open" and token.level == 1]
        assert [entry.start for entry in Document(text).entries] == items


def test_edits_change_one_entry_and_keep_every_other_line():
    for chance, text in documents(400):
        before = Document(text)
        after = Document(before.add(chance.choice(["Stack", "Section 1", "underlined 2"]), "The new entry"))
        assert [
            b.raw
            for b in after.blocks
            if b.text not in ("The new entry", "Stack") and b.raw in text.replace("\r", "")
        ] == [block.raw for block in before.blocks]
        remaining = iter(after.text)
        assert all(character in remaining for character in text)
        assert ("\r\n" in text) == (after.text.count("\r\n") == after.text.count("\n"))
        entry = chance.choice(after.entries)
        others = [each.text for each in after.entries if each is not entry]
        assert [each.text for each in Document(after.remove(entry)).entries] == others
        replaced = Document(after.replace(entry, "Reworded"))
        assert [each.text for each in replaced.entries if each.text != "Reworded"] == others


@pytest.mark.parametrize("heading", ["## stack", "### 🧱 **Stack**:", "## Stack ##", "Stack\r\n-----"])
def test_an_entry_joins_its_section_in_the_files_own_style(machine, heading):
    opening = "\ufeff---\r\ntitle: x\r\n---\r\n```\r\n## Stack\r\n```\r\n"
    before = f"{opening}{heading}\r\n* One\r\n\r\n## Other\r\nText"
    path = machine.repo(memory=before) / ".memory/project.md"
    machine.run("add", "Two", "--section", "Stack")
    assert "* Two\r\n" in read(path)
    assert read(path).replace("* Two\r\n", "") == before


def test_an_unclosed_fence_or_comment_swallows_nothing():
    assert [entry.text for entry in Document("```\n- One\n\n<!-- oops\n- Two\n").entries] == ["One", "Two"]


def test_a_replaced_entry_keeps_its_private_marker():
    document = Document("- Old <!-- private -->\n")
    assert document.replace(document.find("old"), "New") == "- New <!-- private -->\n"


def test_an_entry_added_above_an_indented_heading_does_not_swallow_it():
    added = Document(Document("## Stack\n\n  ## Gotchas\n").add("Stack", "A new fact"))
    assert added.find("A new fact")
    assert added.heading("Gotchas")


def test_mixed_line_endings_keep_the_blank_line_after_a_new_entry():
    added = Document(Document("## Stack\r- Old\n\nA paragraph\n").add("Stack", "A new fact"))
    assert [entry.text for entry in added.entries] == ["Old", "A new fact"]
