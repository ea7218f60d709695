import random

from memrato.proposals import queue_format
from memrato.proposals.proposal import Evidence, Proposal
from memrato.text.markdown.document import Document

_BITS = [
    "word",
    "é",
    "迁移",
    " ",
    " ",
    "\n",
    "**",
    "—",
    "- ",
    "(0.50)",
    '"',
    "`",
    "```",
    ": ",
    "#",
    "<!--",
    "-->",
    "[ ]",
    "__",
]


def test_any_proposal_is_read_back_as_it_was_written_and_becomes_one_entry():
    chance = random.Random(1)

    def text():
        return "".join([*chance.choices(_BITS, k=chance.randrange(6)), "x", *chance.choices(_BITS, k=3)])

    for _ in range(1500):
        action = chance.choice(["add", "replace", "retire"])
        evidence = chance.choice([None, Evidence(text(), "user", "2026-12-30", "1a2b3c4d")])
        target = "" if action == "add" else text()
        proposal = Proposal(
            action, text(), text(), target, "local", chance.choice([0.75, None]), evidence, "", text()
        ).cleaned()
        if "x" not in proposal.text:
            continue
        [entry, _] = Document("\n".join(queue_format.write(proposal) * 2)).entries
        assert queue_format.read(entry.raw.split("\n"), "project") == (proposal, [])
        once = Document(Document("").add(proposal.section, proposal.text))
        twice = Document(once.add(proposal.section, "Another"))
        assert [each.text for each in twice.entries] == [proposal.text, "Another"]
        assert len(twice.blocks) == 3
