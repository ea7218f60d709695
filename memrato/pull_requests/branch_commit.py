"""Making the commit for a memory pull request."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from memrato.memory import layers
from memrato.memory.change import Inapplicable
from memrato.memory.merge import merge
from memrato.project import Place
from memrato.proposals import placement
from memrato.proposals.outbox import Item, Request
from memrato.pull_requests import trees
from memrato.pull_requests.remote import Heads
from memrato.pull_requests.trees import Index
from memrato.system import git
from memrato.system.git import revisions
from memrato.text.markdown.document import Document

# In the Conventional Commits form, which a commit hook or a check on titles may ask for.
TITLE = "docs: update project memory"


@dataclass
class Draft:
    commit: str = ""
    """The base itself when nothing differs from it, and the tip when that needs no change."""
    base: str = ""
    """The commit of the default branch that it stands on, or nothing if that cannot be told."""
    texts: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each layer, its text before and after the pull request."""
    unfit: list[Item] = field(default_factory=list)
    """Changes to entries that the default branch does not have."""
    collides: bool = False
    """Whether the default branch has changed what the pull request changes, so it was not rebuilt."""


def build(place: Place, request: Request, heads: Heads, items: list[Item]) -> Draft:
    """What the branch holds, edits made in review included, and these items, on the current base."""
    top, draft = trees.root(place), Draft()
    fork = _fork(top, request, heads)
    with trees.scratch_index(top, heads.base) as index:
        draft.collides = bool(heads.tip) and not _replay(place, index, fork, heads)
        if draft.collides:
            index.git("read-tree", "--reset", heads.tip)
        draft.base = fork if draft.collides else heads.base
        carried = index.tree()
        for layer in layers.SHARED:
            path = trees.path_of(place, layer)
            before = trees.read(top, draft.base or heads.base, path)
            text = trees.read(top, carried, path)
            after = _applied(
                before,
                text,
                [item for item in items if item.layer == layer],
                draft.unfit,
            )
            if after != text:
                index.put(path, after)
            draft.texts[layer] = before, after
        tree = index.tree()
    parent = (
        heads.tip
        if draft.collides or (heads.tip and fork == heads.base)
        else heads.base
    )
    if tree == _tree_of(top, heads.base):
        draft.commit = heads.base
    elif tree == _tree_of(top, parent):
        draft.commit = parent
    else:
        credits = (
            _credits(top, fork, heads.tip) if heads.tip and parent != heads.tip else ""
        )
        draft.commit = _commit(top, tree, parent, message(items) + credits)
    return draft


def is_on_base(place: Place, request: Request, heads: Heads) -> bool:
    """Whether the default branch has all that the branch holds, by a merge, a squash or a rebase."""
    top = trees.root(place)
    with trees.scratch_index(top, heads.base) as index:
        replayed = _replay(place, index, _fork(top, request, heads), heads)
        return replayed and index.tree() == _tree_of(top, heads.base)


def message(items: list[Item]) -> str:
    """Without the entries' text, where GitHub would act on `@name` and `fixes #1`."""
    counts = Counter(item.change.action for item in items)
    summary = ", ".join(f"{action} {number}" for action, number in counts.items())
    return f"{TITLE}\n\nEntries: {summary}.\n" if summary else f"{TITLE}\n"


def _fork(top: Path, request: Request, heads: Heads) -> str:
    """Where the branch left the default one, or nothing if that cannot be told."""
    if found := git.run(
        top, "merge-base", heads.base, heads.tip or heads.base
    ).out.strip():
        return found
    # A shallow clone's history has a gap. The noted base holds unless the branch was rebased or merged into.
    if not (request.base and revisions.is_ancestor(top, request.pushed, heads.tip)):
        return ""
    merges = git.run(top, "rev-list", "--merges", f"{request.base}..{heads.tip}")
    return request.base if merges.ok and not merges.out else ""


def _replay(place: Place, index: Index, fork: str, heads: Heads) -> bool:
    """Merge the branch into the index, which holds the base. False if they collide."""
    if not fork:
        return False
    top = trees.root(place)
    index.git("read-tree", "-i", "-m", "--aggressive", fork, heads.base, heads.tip)
    unmerged = {
        line.partition("\t")[2]
        for line in index.git("ls-files", "--unmerged", "-z").split("\0")
        if line
    }
    if not unmerged <= {trees.path_of(place, layer) for layer in layers.SHARED}:
        return False
    for path in unmerged:
        merged = merge(
            *(trees.read(top, commit, path) for commit in (fork, heads.base, heads.tip))
        )
        if not merged.clean:
            return False
        index.put(path, merged.text)
    return True


def _applied(before: str, text: str, items: list[Item], unfit: list[Item]) -> str:
    for item in items:
        document = Document(text)
        try:
            text = item.change.apply(document, "", placement.spread)
        except Inapplicable:
            # An earlier run may have pushed this retirement, and been killed before it made a note.
            if not (
                item.change.is_made_in(document)
                and Document(before).find(item.change.target)
            ):
                unfit.append(item)
    return text


def _tree_of(top: Path, commit: str) -> str:
    return git.output(top, "rev-parse", f"{commit}^{{tree}}")


def _credits(top: Path, fork: str, tip: str) -> str:
    """Rebuilding makes one commit of many, so the reviewers who wrote some are named in it."""
    form = "--format=%an <%ae>%n%(trailers:key=Co-authored-by,valueonly)"
    authors = git.output(
        top, "log", "--no-show-signature", form, f"{fork}..{tip}"
    ).splitlines()
    person = git.output(top, "var", "GIT_AUTHOR_IDENT")
    others = [
        author for author in dict.fromkeys(authors) if not person.startswith(author)
    ]
    return (
        "\n" + "".join(f"Co-authored-by: {author}\n" for author in others)
        if others
        else ""
    )


def _commit(top: Path, tree: str, parent: str, text: str) -> str:
    signed = (
        git.run(top, "config", "--type=bool", "commit.gpgSign").out.strip() == "true"
    )
    return git.output(
        top,
        "commit-tree",
        *["-S"] * signed,
        "-p",
        parent,
        tree,
        stdin=text,
        timeout=120,
    )
