"""How often two branches merge cleanly, when each adds two unrelated entries to a memory of forty.

python benchmarks/merges.py [TRIALS] [FILE...]

The entries are random words, or else the list items of the markdown files given.
"""

import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from memrato.memory.merge import merge
from memrato.proposals.placement import spread
from memrato.text.markdown.document import Document

SECTIONS = ("Stack", "Conventions", "Decisions", "Gotchas")


def pool(paths, chance):
    if not paths:
        return [" ".join(f"word{chance.randrange(5000)}" for _ in range(8)) for _ in range(2000)]
    entries = (entry.text for path in paths for entry in Document(Path(path).read_text("utf-8")).entries)
    return sorted({text for text in entries if len(text) > 30 and not text.endswith(":")})


def added(text, additions, add):
    for section, entry in additions:
        text = add(Document(text), section, entry)
    return text


def git_merges(folder, *texts):
    paths = [Path(folder, name) for name in ("ours", "base", "theirs")]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, encoding="utf-8")
    return subprocess.run(["git", "merge-file", "--quiet", *paths]).returncode == 0


def trial(folder, entries, chance):
    drawn = chance.sample(entries, 44)
    base = "\n".join(
        f"## {section}\n\n" + "".join(f"- {entry}\n" for entry in drawn[number:40:4])
        for number, section in enumerate(SECTIONS)
    )
    new = [(chance.choice(SECTIONS), entry) for entry in drawn[40:]]
    for name, add in (("appended", Document.add), ("spread", spread)):
        ours, theirs = added(base, new[:2], add), added(base, new[2:], add)
        merged = merge(base, ours, theirs)
        yield f"{name}, plain git", git_merges(folder, ours, base, theirs)
        yield f"{name}, driver", merged.clean and all(merged.text.count(f"- {e}\n") == 1 for e in drawn)


def main(trials="1000", *paths):
    chance, clean = random.Random(0), Counter()
    entries = pool(paths, chance)
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(int(trials)):
            clean.update({name: int(passed) for name, passed in trial(folder, entries, chance)})
    for name, count in clean.items():
        print(f"{name:<20} {count / int(trials):6.1%} clean")


if __name__ == "__main__":
    main(*sys.argv[1:])
