"""The one door into the queue, for everything that learns."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from memrato.clients.agent_session import in_agent_session
from memrato.memory import instruction_files, layers
from memrato.project import Place
from memrato.proposals import decision_log, known_entries, outbox, queue
from memrato.proposals.proposal import MAX_TEXT, Proposal
from memrato.text.markdown.blocks import BULLET
from memrato.text.strings import comparable


def submit(
    place: Place,
    proposals: Iterable[Proposal],
    moving: Collection[Path] = (),
    *,
    layer_chosen: bool = False,
) -> list[Proposal]:
    """Queue those that are new, and return them."""
    with queue.locked(place):
        fresh = new_ones(place, proposals, moving, layer_chosen=layer_chosen)
        if fresh:
            queue.append(place, fresh)
    return fresh


def new_ones(
    place: Place,
    proposals: Iterable[Proposal],
    moving: Collection[Path] = (),
    *,
    layer_chosen: bool = False,
) -> list[Proposal]:
    """Cleaned, each for a layer that it may go to, and without repeats of what is known, pending or rejected.

    Only an exact repeat is dropped: a near one is usually an update, which a person should see.
    `moving` names instruction files, such as CLAUDE.md, whose facts are being moved into the memory.
    `layer_chosen` says that a person named the layer, which alone takes a fact out of a scope.
    """
    check_open(place)
    may_leave_scope = layer_chosen and not in_agent_session()
    filed = [_filed(place, proposal, may_leave_scope) for proposal in proposals]
    stated = set(_stated(place, moving)) - {""}
    seen = {
        each.gist for each in (*queue.pending(place), *decision_log.rejected(place))
    }
    leaving = (
        item.change
        for item in outbox.load(place).items
        if item.change.action == "retire"
    )
    seen.update(Proposal("retire", "", "", change.target).gist for change in leaving)
    fresh = []
    for proposal in map(Proposal.cleaned, filter(None, filed)):
        # A known text is still news when it ends an entry that contradicts it.
        ends_an_entry = (
            comparable(proposal.target) != proposal.gist
            and comparable(proposal.target) in stated
        )
        is_repeat = proposal.gist in seen or (
            proposal.gist in stated and not ends_an_entry
        )
        if (
            not is_repeat
            and len(proposal.text) <= MAX_TEXT
            and re.search(r"\w", proposal.text)
        ):
            seen.add(proposal.gist)
            fresh.append(proposal)
    return fresh


def check_open(place: Place) -> None:
    """While its scope is in doubt, only a project or a repository has a place for what it learns."""
    if not layers.has_own_memory(place):
        place.require_known_scope()


def _filed(place: Place, proposal: Proposal, may_leave_scope: bool) -> Proposal | None:
    """What is learned in a scope stays there, and a fact about a repository stays with that repository."""
    if proposal.layer == layers.GLOBAL and may_leave_scope:
        place.require_known_scope()
    elif proposal.layer == layers.GLOBAL and place.scope:
        if proposal.action == "retire":
            return None
        inside = layers.SCOPE if layers.find(place, layers.SCOPE) else layers.LOCAL
        return replace(proposal, layer=inside, action="add", target="")
    elif not layers.find(place, proposal.layer):
        nearest = layers.default_name(place)
        if nearest == layers.GLOBAL and not place.folder.exists():
            return None  # It is about a repository that was deleted, and holds nowhere else.
        return replace(proposal, layer=nearest)
    return proposal


def _stated(place: Place, moving: Collection[Path]) -> Iterator[str]:
    instructions = [
        each
        for each in instruction_files.of_project(place)
        if each.path.resolve() not in moving
    ]
    files = [
        *layers.injected(place),
        layers.require(place, layers.GLOSSARY),
        *instructions,
    ]
    for document in known_entries.documents(files, place).values():
        for block in document.blocks:
            yield comparable(block.text)
            if "\n" in block.shown:
                yield from (
                    comparable(BULLET.sub("", line.strip(), 1))
                    for line in block.shown.split("\n")
                )
