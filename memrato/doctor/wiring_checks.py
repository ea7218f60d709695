"""`doctor`'s checks of the wiring."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from memrato import project
from memrato.doctor import probe
from memrato.errors import MemratoError
from memrato.injection import injection
from memrato.injection.budget import Limits
from memrato.project import Place
from memrato.system import files, jsonfiles
from memrato.text.strings import counted
from memrato.wiring import (
    claude_start_hooks,
    commands,
    gitignore,
    memory_imports,
    setup,
)
from memrato.wiring.client_files import CLIENTS
from memrato.wiring.settings import Settings
from memrato.wiring.site import Site, everywhere


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "warning", "problem"]
    detail: str
    remedy: str = ""


def findings(
    place: Place, limits_of: Callable[[str, Place], Limits]
) -> Iterator[Finding]:
    sites = [
        *([Site(place, place.project)] if place.project else []),
        everywhere(place),
    ]
    wired = {site.root: setup.wired_clients(site) for site in sites}
    yield _consent(place, any(wired.values()))
    trouble = probe.path_trouble()
    yield (
        Finding("path", "problem", *trouble)
        if trouble
        else Finding("path", "ok", "Hooks find memrato on PATH.")
    )
    for name in CLIENTS:
        if at := [site for site in sites if name in wired[site.root]]:
            try:
                yield from _client(name, at, limits_of(name, place))
            except MemratoError as error:
                yield Finding(
                    name, "problem", str(error), f"Then run `{_init(name, at[0])}`."
                )
    if place.project:
        yield from _git(sites[0])
        if any("claude" in names for names in wired.values()):
            yield from _second_copies(sites[0])


def _consent(place: Place, is_wired: bool) -> Finding:
    if not is_wired:
        remedy = "Run `memrato init` in a project, or `memrato init --global`."
        return Finding("init", "problem", "No client is wired for this folder.", remedy)
    if project.opted_in_since(place) is None:
        return Finding(
            "init",
            "problem",
            "Your sessions here add nothing to the memory.",
            "Run `memrato init`.",
        )
    return Finding(
        "init",
        "ok",
        f"Set up for {place.project.root if place.project else 'all folders'}.",
    )


def _init(name: str, site: Site) -> str:
    return (
        "memrato init"
        + " --global" * (not site.project)
        + f" --client {name}" * (name != "claude")
    )


def _client(name: str, sites: list[Site], limits: Limits) -> Iterator[Finding]:
    place, title = sites[0].place, CLIENTS[name].title
    hooks: dict[tuple[str, str], None] = {}
    for site in sites:
        for wiring in CLIENTS[name].wiring(site, False):
            site.require_inside(wiring.path)
            text = files.read_text(wiring.path)
            present = wiring.wired(text) if isinstance(wiring, Settings) else []
            hooks |= dict.fromkeys(present)
            if wiring.wire(text) != text and not gitignore.is_shared_by_mistake(wiring):
                fault = f"is not fully wired ({wiring.purpose})"
                if any(commands.is_from_go(command) for _, command in present):
                    fault = "has the Go memrato's hooks"
                elif any(commands.is_outdated(command) for _, command in present):
                    fault = "has older start hooks, which give out private spans where memrato is missing"
                status: Literal["problem", "warning"] = (
                    "problem" if isinstance(wiring, Settings) else "warning"
                )
                yield Finding(
                    name,
                    status,
                    f"{site.label(wiring.path)} {fault}.",
                    f"Run `{_init(name, site)}`.",
                )
    if name == "claude":
        yield from _switched_off(place)
        if setup.lacks_personal_settings(sites[0]):
            yield Finding(name, "problem", *gitignore.TRACKED_SETTINGS)
    if name == "aider":
        yield Finding(name, "ok", "aider reads project.md.")
    elif any(command.startswith("memrato hook start") for _, command in hooks):
        memory = injection.build(place, limits)
        if trouble := probe.hook_trouble(place.folder, list(hooks), memory.parts):
            yield Finding(name, "problem", *trouble)
        else:
            entries = counted(
                sum(piece.is_entry for piece in memory.given), "entry", "entries"
            )
            arrives = f"{entries} in {counted(len(memory.parts), 'part')}"
            what = "what fits the budget" if memory.left_out else "the memory"
            yield Finding(
                name,
                "ok",
                f"{title}: {len(hooks)} hooks ran, and {what} arrived whole ({arrives}).",
            )


def _switched_off(place: Place) -> Iterator[Finding]:
    switches = [
        (path, jsonfiles.read(path).get("disableAllHooks"))
        for path in claude_start_hooks.loaded_settings(place)
    ]
    for path, is_off in [switch for switch in switches if switch[1] is not None][-1:]:
        if is_off:
            yield Finding(
                "claude",
                "problem",
                f"{path} turns all hooks off.",
                "Remove disableAllHooks from it.",
            )
    if not claude_start_hooks.wired_parts(place):
        remedy = "Start at the project's top, or run `memrato init` (outside git, with --global)."
        yield Finding(
            "claude",
            "problem",
            f"A session started in {place.folder} loads no start hook.",
            remedy,
        )


def _git(site: Site) -> Iterator[Finding]:
    if not site.place.repository:
        return
    exposed = gitignore.exposed(site)
    for name in exposed:
        remedy = f"Run `memrato init`. If that does not help, run `git rm --cached {name}`, or drop its `!` rule."
        yield Finding(
            "git",
            "problem",
            f"git does not ignore {name}, which is yours alone.",
            remedy,
        )
    if gitignore.hides_team_memory(site):
        remedy = "To share it, drop the rule that `git check-ignore -v .memory/project.md` names."
        yield Finding(
            "git",
            "warning",
            "git ignores project.md, so teammates do not get it.",
            remedy,
        )
    elif not exposed:
        yield Finding("git", "ok", "git ignores local.md and the queue.")


def _second_copies(site: Site) -> Iterator[Finding]:
    for found in memory_imports.find(site.root):
        yield Finding("import", "warning", *memory_imports.describe(site, found))
