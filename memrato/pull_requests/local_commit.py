"""Committing the accepted changes, and nothing else, to the current branch."""

import contextlib
import re
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from memrato.errors import MemratoError
from memrato.memory import layers
from memrato.memory.change import Inapplicable
from memrato.memory.merge import merge
from memrato.project import Place, confined
from memrato.proposals import decide, outbox, placement, queue
from memrato.proposals.outbox import Item
from memrato.pull_requests import branch_commit, pr_status, trees
from memrato.pull_requests.trees import Index
from memrato.system import files, git
from memrato.system.git import revisions
from memrato.text.markdown.document import Document
from memrato.text.secrets import redact

# The person's commit hooks run, and may be slow.
_SECONDS = 600


@dataclass(frozen=True)
class Committed:
    commit: str
    branch: str
    changes: int


def branch(place: Place) -> str:
    """The branch to commit to. It is an error if there is none, or git is in the middle of something."""
    top = trees.root(place)
    own = Path(git.output(top, "rev-parse", "--absolute-git-dir"))
    if operation := revisions.unfinished_operation(own):
        raise MemratoError(
            f"A {operation} is in progress. Finish it first, or use --pr."
        )
    if not (
        name := git.run(top, "symbolic-ref", "--quiet", "--short", "HEAD").out.strip()
    ):
        raise MemratoError("HEAD is detached. Switch to a branch first, or use --pr.")
    return name


def commit(place: Place) -> Committed | None:
    """None if the branch has all of it already."""
    with pr_status.locked(place):
        top, name = trees.root(place), branch(place)
        _take_over_unsent(place)
        accepted = outbox.load(place).at("uncommitted")
        # What the person has since taken out of the file stays out.
        items = [
            item
            for item in outbox.net(accepted)
            if item.change.is_made_in(layers.require(place, item.layer).read())
        ]
        head, texts = revisions.resolve(top, "HEAD"), {}
        for layer in {item.layer for item in items}:
            path = trees.path_of(place, layer)
            before = trees.read(top, head, path)
            if (
                after := _applied(
                    before, [item for item in items if item.layer == layer], path
                )
            ) != before:
                texts[path] = before, after
        if texts:
            _record(top, head, texts, branch_commit.message(items))
        elsewhere = _waiting_elsewhere(place, outbox.net(accepted))
        with outbox.editing(place) as box:
            box.swap(accepted, elsewhere)
    return (
        Committed(revisions.resolve(top, "HEAD")[:8], name, len(items))
        if texts
        else None
    )


def _waiting_elsewhere(place: Place, items: list[Item]) -> list[Item]:
    """Worktrees share the outbox, so another's file may hold a change that its branch still lacks."""
    top, waiting = trees.root(place), set()
    listing = git.output(top, "worktree", "list", "--porcelain") if items else ""
    for folder, head in re.findall(r"(?m)^worktree (.+)\nHEAD (\w+)", listing):
        other = Path(folder).resolve()
        for layer in {item.layer for item in items}:
            path = trees.path_of(place, layer)
            if other == top or not (other / path).is_file():
                continue
            with contextlib.suppress(
                MemratoError
            ):  # A fault over there does not fail this commit.
                written = Document(files.read_text(confined(other / path, other)))
                committed = Document(
                    trees.read(top, head if head.strip("0") else "", path)
                )
                made = (
                    item
                    for item in items
                    if item.layer == layer and item.change.is_made_in(written)
                )
                waiting |= {
                    item for item in made if not item.change.is_made_in(committed)
                }
    return [item for item in items if item in waiting]


def _take_over_unsent(place: Place) -> None:
    """What a refused push left waiting can go this way instead."""
    for item in outbox.load(place).at("unsent"):
        with contextlib.suppress(Inapplicable), queue.locked(place):
            decide.make(
                place,
                layers.require(place, item.layer),
                item.change,
                "commit",
                item.queued,
            )
            with outbox.editing(place) as box:
                box.swap([item])


def _applied(text: str, items: list[Item], path: str) -> str:
    for change in (item.change for item in items):
        document = Document(text)
        if change.target and not document.find(change.target):
            # The entry was never committed, so to the branch its replacement is new.
            if change.action != "replace":
                continue
            change = replace(change, action="add", target="")
        text = change.apply(document, f"The committed {path}", placement.spread)
    return text


def _record(
    top: Path, head: str, texts: dict[str, tuple[str, str]], message: str
) -> None:
    """The person's index gets the change first. Otherwise, after a crash, their next commit would undo it."""
    own = Index(top)
    staged = {path: own.entry(path) for path in texts}
    try:
        with trees.scratch_index(top, head) as index:
            for path, (before, after) in texts.items():
                entry = staged[path]
                merged = merge(
                    before,
                    trees.blob_text(top, entry[1], path) if entry else before,
                    after,
                )
                if not merged.clean:
                    raise MemratoError(
                        f"You have staged another change to the same entry in {path}."
                    )
                own.put(path, merged.text)
                index.put(path, after)
            arguments = ("commit", "--quiet", "--message", message)
            result = git.run(
                top,
                *arguments,
                env=index.env,
                timeout=_SECONDS,
                terminal=sys.stdin.isatty(),
            )
        if not result.ok:
            raise MemratoError(
                f"git commit failed: {redact(result.out + result.err).strip()}"
            )
    except MemratoError:
        for path, entry in staged.items():
            own.set(path, entry)
        raise
