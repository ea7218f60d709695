import random

import pytest

from memrato.text.markdown import code, front_matter, imports
from memrato.text.markdown.document import Document


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("See @README and @package.json.", ["README", "package.json"]),
        ("\ufeff@~/notes/mine.md\r\n- @/etc/team.md#git", ["~/notes/mine.md", "/etc/team.md"]),
        ("@my\\ notes.md and **@b.md**", ["my notes.md", "b.md"]),
        ("见 @文档.md。", ["文档.md"]),
        ("ada@example.md `@a.md` ``x ` @b.md`` <!-- @c.md -->", []),
        ("````\n```\n@a.md\n```\n````\n@b.md\n\t~~~\n@c.md", ["b.md"]),
        ("```one line``` and\n@a.md", ["a.md"]),
    ],
)
def test_imports(text, paths):
    assert [found.path for found in imports.find(text)] == paths


def test_the_patterns_and_the_blocks_agree_on_what_is_fenced():
    chance = random.Random(1)
    lines = ["```", "````", "```sh", "~~~", "~~~~ `x`", "``` ", "```a```", "word", ""]
    for _ in range(500):
        chosen = [chance.choice(lines) for _ in range(8)]
        numbered = [f"w{at}" if line == "word" else line for at, line in enumerate(chosen)]
        # These close whichever block is still open.
        text = "\n".join([*numbered, "`" * 9, "~" * 9])
        outside = [block.raw for block in Document(text).blocks if block.kind != "code"]
        words = {word for word in "\n".join(outside).split() if word.startswith("w")}
        assert words == {word for word in code.without_code(text).split() if word.startswith("w")}


@pytest.mark.parametrize(
    ("text", "fields", "body"),
    [
        ("---\r\ntitle: A\r\n...\r\nText", {"title": "A"}, "Text"),
        ("---\ntitle: Fix: this\n---\n", {"title": "Fix: this"}, ""),
        ("---\nBetween rules\n---\n", {}, "---\nBetween rules\n---\n"),
    ],
)
def test_front_matter(text, fields, body):
    assert front_matter.parse(text) == (fields, body)
