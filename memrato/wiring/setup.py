"""What `init` and `uninstall` do to the files."""

import dataclasses
from collections.abc import Collection
from pathlib import Path

from memrato import project
from memrato.errors import MemratoError
from memrato.memory import spares
from memrato.project import MEMORY, PROJECT_FILE, Place, Project
from memrato.system import files, git
from memrato.system.git import sparse
from memrato.system.locks import Lock
from memrato.text.strings import BOM
from memrato.wiring import claude, gitignore, original_settings
from memrato.wiring.client_files import CLIENTS, Wiring
from memrato.wiring.plan import Edit, Plan
from memrato.wiring.settings import Marks, Settings
from memrato.wiring.site import Site, checkout, everywhere


def plan(site: Site, clients: Collection[str], mcp: bool) -> Plan:
    """Raises, with nothing changed, if any file is unfit."""
    planned = Plan(site)
    if site.project:
        _seed(planned, site.project)
        gitignore.add_rules(planned)
    for name in clients:
        if not (wired := CLIENTS[name].wiring(site, mcp)):
            raise MemratoError(
                f"{name} is wired one project at a time. Run this there, without --global."
            )
        for wiring in wired:
            _wire(planned, wiring)
    return planned


def install(site: Site, clients: Collection[str], mcp: bool) -> list[Edit]:
    with _lock(site):
        planned = plan(site, clients, mcp)
        original_settings.remember(site, _unwired_settings(site, clients, mcp))
        edits = planned.apply()
        project.opt_in(site.place if site.project else None)
    return edits


def uninstall(site: Site, clients: Collection[str]) -> list[Edit]:
    """Memory files stay, and so do the rules that keep them out of git."""
    with _lock(site):
        planned = Plan(site)
        for wiring in (
            wiring for name in clients for wiring in CLIENTS[name].wiring(site, True)
        ):
            if not _holds_ours(wiring) or _serves_another_project(site, wiring):
                continue
            site.require_inside(wiring.path)
            if (text := planned.read(wiring.path)) is None:
                continue
            if isinstance(wiring, Settings):
                planned.put(
                    wiring.path,
                    "",
                    wiring.unwire(text, original_settings.recall(site, wiring)),
                )
            else:
                planned.put(wiring.path, "", wiring.unwire(text))
        edits = planned.apply()
        if set(clients) >= set(CLIENTS) or not wired_clients(site):
            project.opt_out(site.place if site.project else None)
            if site.project:
                spares.discard(site.state)
            else:
                spares.discard_unless_opted_in()
    return edits


def wired_clients(site: Site) -> list[str]:
    return [
        name
        for name, client in CLIENTS.items()
        if any(
            map(
                _holds_ours,
                [
                    each
                    for each in client.wiring(site, False)
                    if each.path.suffix != ".md"
                ],
            )
        )
    ]


def lacks_personal_settings(site: Site) -> bool:
    """Whether git tracks the project's, and `init --global` does not make up for that."""
    is_tracked = gitignore.is_shared_by_mistake(
        claude.personal_settings(site, mcp=False)
    )
    return is_tracked and "claude" not in wired_clients(everywhere(site.place))


def others_opted_in(site: Site) -> bool:
    """Whether another project in the same repository is set up."""
    if not (site.project and site.place.repository):
        return False
    return any(
        path.parent != site.state
        for path in site.state.parent.glob(f"*/{project.CONSENT}")
    )


def follow_budget(place: Place) -> None:
    for site in (
        everywhere(place),
        *([Site(place, place.project)] if place.project else []),
    ):
        personal = claude.personal_settings(site, mcp=False)
        if (
            project.has_opted_in(place if site.project else None)
            and personal.wired_now()
        ):
            with _lock(site):
                planned = Plan(site)
                _wire(planned, dataclasses.replace(personal, rules={}))
                planned.apply()


def _lock(site: Site) -> Lock:
    return Lock(checkout(site.place) if site.project else Path.home())


def _seed(planned: Plan, where: Project) -> None:
    place = planned.site.place
    headings = "".join(f"\n## {name}\n" for name in place.config["sections"])
    team, local = where.root / PROJECT_FILE, where.main / MEMORY / "local.md"
    if _is_blank(planned, team):
        # If it was only deleted, a blank one would replace the team's at the next commit.
        tracked = "" if team.exists() else _text_in_git(where)
        planned.put(
            team, "the team's memory", tracked or f"# Project memory\n{headings}"
        )
    spare = spares.of(place, local)
    is_stashed = spare and spare.text() and not local.exists()
    if _is_blank(planned, local) and not is_stashed:
        planned.put(
            local, "your own memory for this project", f"# Local memory\n{headings}"
        )


def _is_blank(planned: Plan, path: Path) -> bool:
    planned.site.require_inside(path)
    return not (planned.read(path) or "").removeprefix(BOM).strip()


def _text_in_git(where: Project) -> str:
    indexed = git.run(where.root, "cat-file", "blob", f":./{PROJECT_FILE.as_posix()}")
    return files.decoded(PROJECT_FILE, indexed.out.encode(errors="surrogateescape"))


def _wire(planned: Plan, wiring: Wiring) -> None:
    planned.site.require_inside(wiring.path)
    if not gitignore.is_shared_by_mistake(wiring):
        planned.put(
            wiring.path, wiring.purpose, wiring.wire(planned.read(wiring.path) or "")
        )


def _unwired_settings(
    site: Site, clients: Collection[str], mcp: bool
) -> dict[str, Marks]:
    found = {}
    for name in clients:
        # With the MCP server's places too, since a later `init --mcp` finds the file already wired.
        for wiring in CLIENTS[name].wiring(site, True):
            if isinstance(wiring, Settings) and (wiring.hooks or mcp):
                text = sparse.read_text(wiring.path)
                if ("memrato hook " if wiring.hooks else '"memrato"') not in text:
                    is_there = wiring.path.exists() or sparse.is_left_out(wiring.path)
                    found[original_settings.key(site, wiring)] = (
                        wiring.marks(text) if is_there else {}
                    )
    return found


def _holds_ours(wiring: Wiring) -> bool:
    """A file in a form that we could not have wired is none of our business."""
    try:
        text = files.read_text(wiring.path)
    except MemratoError:
        return False
    if isinstance(wiring, Settings):
        return "memrato" in text and _mentions_us(wiring, text)
    return bool(text) and wiring.unwire(text) != text


def _mentions_us(wiring: Settings, text: str) -> bool:
    try:
        return wiring.unwire(text, {}) != text
    except MemratoError:
        return True  # Whoever goes on to edit or check the file reports what is wrong with it.


def _serves_another_project(site: Site, wiring: Wiring) -> bool:
    """The projects of one repository share its personal settings."""
    return (
        others_opted_in(site)
        and wiring.path == claude.personal_settings(site, mcp=False).path
    )
