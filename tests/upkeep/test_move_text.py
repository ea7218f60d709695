import random
from collections import Counter

from memrato.text.markdown import links
from memrato.text.markdown.document import Document
from memrato.upkeep import move_text

PIECES = (
    *("# Title {}", "## Part {}", "### Detail {}", "Setext {}\n---", "Prose {}", "- item {}", "", ""),
    *("* item {}\n  more", "```\n# code {}\n```", "| a | {} |", "<!-- note {} -->", "1. step {}"),
)


def documents(seed):
    chance = random.Random(seed)
    for _ in range(2):
        lines = "\n".join(chance.choice(PIECES).format(chance.random()) for _ in range(chance.randint(1, 12)))
        text = chance.choice(("", "\ufeff", "---\nname: n\n---\n")) + lines + chance.choice(("", "\n"))
        yield text.replace("\n", chance.choice(("\n", "\r\n")))


def content(text):
    """Its lines, whatever the depth of its headings."""
    lines = (line.lstrip("\ufeff#").strip() for line in text.splitlines())
    return Counter(line for line in lines if line not in ("", "---", "name: n"))


def test_pasting_cutting_and_merging_lose_no_line():
    for seed in range(400):
        target, source = documents(seed)
        headings = [block for block in Document(target).blocks if block.level]
        if lines := move_text.body(Document(source)):
            for heading in ("", "New", *(block.text for block in headings[:2])):
                pasted = move_text.paste(target, heading, lines)
                assert content(pasted) >= content(target) + content(source), seed
                remaining = iter(pasted.lstrip("\ufeff").splitlines())
                assert all(line in remaining for line in target.lstrip("\ufeff").splitlines()), seed
        document = Document(target)
        for heading in (block for block in document.blocks if block.level):
            rest, taken = move_text.cut(document, heading)
            assert content(rest) + content("\n".join(taken)) == content(target), seed
        merged = move_text.merge(target, Document(source))
        body = (block.raw for block in Document(source).blocks if not block.level)
        assert content(merged) >= content(target) + content("\n".join(body)), seed


def test_pasted_headings_stay_inside_their_section():
    pasted = move_text.paste("# A\n\n## B\n\n- b\n\n## C\n", "B", ["# New", "text", "## Deeper"])

    assert pasted == "# A\n\n## B\n\n- b\n\n### New\ntext\n#### Deeper\n\n## C\n"


def test_carried_links_lead_where_they_did():
    text = (
        '[a](b.md#top) ![c](<my pic.png>) [d](../x/e%20f.md "title") [g](../../out.md) [[wiki]] [h](#top)\n'
        "[i](https://example.com/a.md) `[j](code.md)` handlers[0](event)\n\n[k]: ref.md\n"
    )

    carried = links.carried(text, "projects/a.md", "archive/projects/a.md")

    assert carried == (
        '[a](../../projects/b.md#top) ![c](<../../projects/my%20pic.png>) [d](../../x/e%20f.md "title") '
        "[g](../../../out.md) [[wiki]] [h](#top)\n"
        "[i](https://example.com/a.md) `[j](code.md)` handlers[0](event)\n\n[k]: ../../projects/ref.md\n"
    )
