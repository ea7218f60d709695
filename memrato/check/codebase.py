"""The code that memory is held against, and what cannot be known about it here."""

import os
from dataclasses import dataclass

from memrato.check import (
    commands,
    dependencies,
    git_history,
    objects,
    paths,
    tree,
    versions,
)
from memrato.check.findings import Finding
from memrato.check.git_history import History
from memrato.check.passages import passages
from memrato.check.tree import Tree
from memrato.errors import MemratoError
from memrato.memory.layers import Layer
from memrato.project import Place
from memrato.system.git import revisions, work_tree
from memrato.system.git.runner import Git
from memrato.text.markdown.document import Document
from memrato.text.secrets import redact

_UNCHECKED = "so paths, scripts, targets and dependencies were not checked."


@dataclass(frozen=True)
class Codebase:
    tree: Tree
    history: History
    gaps: list[str]

    def dead_citations(self, documents: dict[Layer, Document]) -> list[Finding]:
        texts = list(passages(documents))
        words = {
            word
            for passage in texts
            for word in git_history.WORD.findall(passage.text.lower())
        }
        former = self.history.former_names(words)
        found = [
            *paths.dead_citations(texts, self.tree, self.history),
            *commands.dead_citations(texts, self.tree, former),
            *dependencies.dead_citations(texts, self.tree, former),
            *versions.dead_citations(texts, self.tree),
        ]
        # A finding is printed and injected, so it must not repeat what is private.
        public = {
            block: redact(block.raw)
            for block in {each.block for each in found}
            if block
        }
        return [
            finding
            for finding in found
            if finding.block and finding.subject in public[finding.block]
        ]


def read(place: Place, base: str = "") -> Codebase:
    repository = place.repository
    if not repository:
        root = place.project.root if place.project else place.folder
        gap = f"This is not a git repository, {_UNCHECKED}"
        return Codebase(tree.on_disk(root, os.listdir(root)), History(root), [gap])
    root, gaps = repository.root, []
    listed = set(work_tree.file_names(objects.repo_at(root)))
    if head := revisions.resolve(Git(root), "HEAD"):
        past = git_history.read(repository, head, base)
    else:
        past, gaps = History(root), [f"There are no commits yet, {_UNCHECKED}"]
    if (repository.common / "shallow").exists():
        gaps.append(
            "This clone is shallow, so what was removed before its first commit was not checked. "
            "Run `git fetch --unshallow`, or in a workflow set `fetch-depth: 0`."
        )
    # Git still lists a file whose deletion is not staged.
    missing = {
        change.path
        for change in past.uncommitted
        if not os.path.lexists(root / change.path)
    }
    present = tree.on_disk(root, listed - missing)
    gaps += [
        f"{path} cannot be read, so what it declares was not checked."
        for path in present.unreadable[:5]
    ]
    return Codebase(present, past, gaps)


def fork_point(place: Place, name: str) -> str:
    """Where this branch left the named one; in a clone too shallow to tell, the named commit itself."""
    if not place.repository:
        raise MemratoError(
            f"--base needs git, and {place.folder} is not in a repository. Leave it out."
        )
    root = place.repository.root
    if name == "HEAD" and not revisions.resolve(Git(root), name):
        return ""  # The first commit is about to be made, so everything is new.
    if not (
        commit := revisions.resolve(Git(root), name)
        or revisions.resolve(Git(root), f"origin/{name}")
    ):
        raise MemratoError(
            f"Git has no commit {name!r} here. Fetch it; in a workflow, set `fetch-depth: 0`."
        )
    return revisions.merge_base(Git(root), commit, "HEAD") or commit
