"""All that a repository has ever lost: its deleted files, and the words that left its manifests.

Each commit is read once. The result is cached, and later runs add the commits that are new.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from memrato import __version__
from memrato.check import manifests, objects
from memrato.check.manifests import Name
from memrato.system import cache, files, git
from memrato.system.git import revisions
from memrato.system.git.diffs import FileChange
from memrato.text.secrets import redact

WORD = re.compile(r"[a-z][a-z0-9]*")
_TOKEN = re.compile(r"[^\s,=<>~^!\[\]]+")
_EDITS_AT_ONCE = 2000
# No blob has this id, so a deleted manifest reads as empty.
_NO_BLOB = "0" * 40

Edit = tuple[str, str, str, set[str]]
"""A manifest's path, its blob before and after, and the words that it lost."""


@dataclass(frozen=True)
class Former:
    manifest: str
    successor: str
    """The name that took over the same command in the same commit, if one did."""


@dataclass
class History:
    root: Path
    deleted: dict[str, str] = field(default_factory=dict)
    """Each path with the step that last deleted it, which is empty if that is not committed yet."""
    edits: list[Edit] = field(default_factory=list)
    """Newest first."""
    uncommitted: list[FileChange] = field(default_factory=list)

    def former_names(self, words: set[str]) -> dict[Name, Former]:
        """What manifests have ceased to declare. Only edits that lost one of these words are parsed."""
        edits = [edit for edit in self.edits if not words.isdisjoint(edit[3])]
        texts = objects.texts(self.root, (blob for edit in edits for blob in edit[1:3]))
        found: dict[Name, Former] = {}
        for path, old, new, _ in edits:
            before, after = _declared(path, texts[old]), _declared(path, texts[new])
            heirs = {
                (kind, does): name
                for (kind, name), does in after.items()
                if (kind, name) not in before
            }
            for (kind, name), does in before.items():
                if (kind, name) not in after:
                    found.setdefault(
                        (kind, name),
                        Former(path, heirs.get((kind, does), "") if does else ""),
                    )
        return found


def read(repository: git.Repository, head: str, base: str = "") -> History:
    """A shallow clone may lack the commits since `base`, so that one is compared with the files directly."""
    root = repository.root
    history = _committed(repository, head)
    history.uncommitted = [
        c
        for commit in (head, base)
        if commit
        for c in objects.changes_since(root, commit)
    ]
    history.deleted |= {
        change.path: ""
        for change in history.uncommitted
        if change.renamed_to or not change.new
    }
    # A file that is not staged has no blob, so it counts as emptied. What it still declares is seen on disk.
    history.edits[:0] = _edits(root, history.uncommitted)
    return history


def _committed(repository: git.Repository, head: str) -> History:
    root = repository.root
    # Deepening a shallow clone adds commits below those that were read.
    edition = (__version__, files.read_text(repository.common / "shallow"))
    known_edition, known, deleted, edits = cache.load("history", str(root)) or (
        None,
        "",
        {},
        [],
    )
    if known_edition != edition or (
        known != head and not revisions.is_ancestor(objects.repo_at(root), known, head)
    ):
        known, deleted, edits = "", {}, []
    if known != head:
        steps = _steps(root, head, known)
        changes = list(
            objects.changes(
                root, list(steps.values()), "--no-renames", "--diff-filter=DM"
            )
        )
        deleted |= {
            change.path: steps[change.commit]
            for change in reversed(changes)
            if change.commit and not change.new
        }
        edits = [*_edits(root, changes), *edits]
        cache.save("history", str(root), (edition, head, deleted, edits))
    return History(root, deleted, edits)


def _steps(root: Path, head: str, known: str) -> dict[str, str]:
    """Newest first, but merges last: the commit that a merge brings in tells a rename more exactly."""
    lines = objects.repo_at(root).output(
        "rev-list", "--parents", head, *([f"^{known}"] if known else []), "--"
    )
    families = sorted(map(str.split, lines.splitlines()), key=len)
    return {family[0]: " ".join(family[:2]) for family in families if len(family) > 1}


def _edits(root: Path, changes: list[FileChange]) -> Iterator[Edit]:
    edited = [
        (change.path, change.old.id, change.new.id if change.new else _NO_BLOB)
        for change in changes
        if change.old and manifests.is_manifest(change.path)
    ]
    for start in range(0, len(edited), _EDITS_AT_ONCE):
        batch = edited[start : start + _EDITS_AT_ONCE]
        blob_ids = (blob_id for _, old, new in batch for blob_id in (old, new))
        texts = objects.texts(root, blob_ids)
        for path, old, new in batch:
            lost = _lost_words(texts[old], texts[new])
            if lost:
                yield path, old, new, lost


def _lost_words(old: str, new: str) -> set[str]:
    """Most edits only change a version, and lose no word."""
    before, after = set(old.split("\n")), set(new.split("\n"))
    # These words are cached, and a manifest's line may hold a registry's token.
    removed, added = set(map(redact, before - after)), set(map(redact, after - before))
    lost = _tokens(removed) - _tokens(added)
    return set(WORD.findall(" ".join(lost).lower()))


def _tokens(lines: set[str]) -> Counter[str]:
    return Counter(
        token for line in lines for token in _TOKEN.findall(line.partition("#")[0])
    )


def _declared(path: str, text: str) -> dict[Name, str]:
    return {
        (kind, name): meaning
        for kind, name, meaning in manifests.declarations(path, text) or ()
    }
