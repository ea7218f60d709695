"""Listing a folder's projects in a scope's memory, for `scope ingest`."""

from pathlib import Path
from typing import NamedTuple

from memrato.memory import layers
from memrato.project import Place, find_projects, locate
from memrato.proposals import direct
from memrato.scopes import bindings, projects


class CataloguePlan(NamedTuple):
    scope: str
    label: str
    """The scope's memory file, as it is shown."""
    to_bind: list[Path]
    projects_found: int
    entries: list[str]
    """One for each project that the memory does not name yet."""


def plan(place: Place, scope: str, folder: Path | None, depth: int) -> CataloguePlan:
    """Look in `folder`, or else in the scope's own folders. Nothing is written."""
    if not folder:
        bindings.require(place.config, scope)
    to_bind = [folder] if folder and locate(folder).scope != scope else []
    inside = bindings.planned(scope, to_bind)
    roots = [folder] if folder else bindings.bound_folders(inside.config, scope)
    found: list[Path] = []
    for root in roots:
        found += find_projects.below(inside, root, depth)
    found = list(dict.fromkeys(found))
    label = layers.require(inside, layers.SCOPE).label
    entries = projects.uncatalogued(inside, found)
    return CataloguePlan(scope, label, to_bind, len(found), entries)


def write(planned: CataloguePlan) -> None:
    inside = bindings.add(planned.scope, planned.to_bind)
    for entry in planned.entries:
        direct.add(inside, entry, projects.SECTION, layers.SCOPE)
