"""Keeping the person's own files out of git."""

import os
import re
from pathlib import Path

from memrato.errors import MemratoError
from memrato.project import MEMORY
from memrato.system import files, git
from memrato.text.strings import BOM
from memrato.wiring import claude_start_hooks, textfiles
from memrato.wiring.plan import Plan
from memrato.wiring.settings import Settings
from memrato.wiring.site import Site

_PRIVATE = (f"{MEMORY}/local.md", f"{MEMORY}/proposed.md")
TRACKED_SETTINGS = (
    f"git tracks {claude_start_hooks.PERSONAL}, so your own hooks and permission rules are not written there.",
    f"Run `git rm --cached {claude_start_hooks.PERSONAL}` and `memrato init` again, or `memrato init --global`.",
)


def add_rules(plan: Plan) -> None:
    """`.gitignore` covers teammates. The clone's own list also covers older branches and other worktrees."""
    site, repository = plan.site, plan.site.place.repository
    site.require_inside(site.file(".gitignore"))
    if repository:
        anywhere = tuple(
            f"**/{name}" for name in (*_PRIVATE, claude_start_hooks.PERSONAL)
        )
        _add(plan, repository.common / "info/exclude", (*anywhere, files.DRAFTS))
    _add(
        plan,
        site.file(".gitignore"),
        _PRIVATE if repository else (*_PRIVATE, claude_start_hooks.PERSONAL),
    )


def exposed(site: Site) -> list[str]:
    """The private files that `git add -A` would take."""
    return [name for name in _PRIVATE if _is_ignored(site.root, name) is False]


def is_shared_by_mistake(wiring: object) -> bool:
    """Whether these are personal settings that the repository tracks, so that an edit would be committed."""
    if not (isinstance(wiring, Settings) and wiring.personal):
        return False
    try:
        return git.is_tracked(wiring.path)
    except MemratoError:
        return False  # Without a working git, nothing gets committed either.


def hides_team_memory(site: Site) -> bool:
    return bool(_is_ignored(site.root, f"{MEMORY}/project.md"))


def _is_ignored(root: Path, name: str) -> bool | None:
    """None where git cannot say."""
    return {0: True, 1: False}.get(
        git.run(root, "check-ignore", "-q", os.path.normpath(name)).code
    )


def _add(plan: Plan, path: Path, rules: tuple[str, ...]) -> None:
    text = plan.read(path) or ""
    newline = textfiles.newline_of(text)
    present = {
        re.sub("^/", "", line.rstrip()) for line in text.removeprefix(BOM).splitlines()
    }
    if missing := [rule for rule in rules if rule not in present]:
        gap = "" if text.removeprefix(BOM)[-1:] in ("", "\n") else newline
        plan.put(
            path,
            "keeps your own files out of git",
            text + gap + newline.join(missing) + newline,
        )
