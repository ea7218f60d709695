"""Keeping the person's own files out of git."""

import os
from pathlib import Path

from memrato.errors import MemratoError
from memrato.project import MEMORY
from memrato.system import files, git
from memrato.system.claude_folders import PERSONAL_SETTINGS
from memrato.text.strings import BOM
from memrato.wiring import textfiles
from memrato.wiring.plan import WiringPlan
from memrato.wiring.settings import Settings
from memrato.wiring.site import Site

_PRIVATE_MEMORY = (f"{MEMORY}/local.md", f"{MEMORY}/proposed.md")
_PRIVATE = (*_PRIVATE_MEMORY, PERSONAL_SETTINGS)
TRACKED_SETTINGS = (
    f"git tracks {PERSONAL_SETTINGS}, so your own hooks and permission rules are not "
    "written there.",
    f"Run `git rm --cached {PERSONAL_SETTINGS}` and `memrato init` again, "
    "or `memrato init --global`.",
)


def add_rules(plan: WiringPlan) -> None:
    """Add to `.gitignore`, which covers teammates, and to the clone's own list.

    That list also covers older branches and other worktrees.
    """
    gitignore = plan.site.root / ".gitignore"
    plan.site.require_inside(gitignore)
    repository = plan.site.place.repository
    if not repository:
        _add(plan, gitignore, _PRIVATE)
        return
    anywhere = [f"**/{name}" for name in _PRIVATE]
    _add(plan, repository.common / "info/exclude", (*anywhere, files.DRAFTS))
    _add(plan, gitignore, _PRIVATE_MEMORY)


def exposed(site: Site) -> list[str]:
    """Return the private files that `git add -A` would take."""
    return [name for name in _PRIVATE_MEMORY if _is_ignored(site.root, name) is False]


def is_shared_by_mistake(file: object) -> bool:
    """Whether these are personal settings that git tracks, and so would commit."""
    if not (isinstance(file, Settings) and file.personal):
        return False
    try:
        return git.is_tracked(file.path)
    except MemratoError:
        return False  # Without a working git, nothing gets committed either.


def hides_team_memory(site: Site) -> bool:
    return bool(_is_ignored(site.root, f"{MEMORY}/project.md"))


def _is_ignored(root: Path, name: str) -> bool | None:
    """Return None where git cannot say."""
    result = git.run(root, "check-ignore", "-q", os.path.normpath(name))
    return {0: True, 1: False}.get(result.code)


def _add(plan: WiringPlan, path: Path, rules: tuple[str, ...]) -> None:
    text = plan.read(path) or ""
    lines = text.removeprefix(BOM).splitlines()
    present = {line.rstrip().removeprefix("/") for line in lines}
    missing = [rule for rule in rules if rule not in present]
    if not missing:
        return
    newline = textfiles.newline_of(text)
    if textfiles.lacks_last_newline(text):
        text += newline
    text += "".join(rule + newline for rule in missing)
    plan.put(path, "keeps your own files out of git", text)
