"""What a settings file was like before `init`, so that `uninstall` can tell `"hooks": {}` from no hooks.

This machine's own `init` leaves a note. Where a teammate ran it, git has the earlier file.
"""

import contextlib
import os
from dataclasses import dataclass

from memrato.errors import MemratoError
from memrato.system import git
from memrato.system.state import StateFile
from memrato.wiring.settings import Marks, Settings
from memrato.wiring.site import Site, checkout

_FILE = "settings-before-init.json"


@dataclass(frozen=True)
class _Notes:
    files: dict[str, Marks]


_NOTES = StateFile(_Notes, remedy=None)


def remember(site: Site, before: dict[str, Marks]) -> None:
    if before:
        _NOTES.write(site.state / _FILE, _Notes(_notes(site) | before))


def recall(site: Site, settings: Settings) -> Marks:
    noted = _notes(site).get(key(site, settings))
    return _from_history(site, settings) if noted is None else noted


def key(site: Site, settings: Settings) -> str:
    """It stays the same when the clone is moved."""
    return (
        os.path.relpath(settings.path, checkout(site.place))
        if site.project
        else str(settings.path)
    )


def _notes(site: Site) -> dict[str, Marks]:
    notes = _NOTES.read(site.state / _FILE)
    return notes.files if notes else {}


def _from_history(site: Site, settings: Settings) -> Marks:
    if not (site.project and site.place.repository):
        return {}
    folder, name = settings.path.parent, f"./{settings.path.name}"
    sign = "memrato hook end" if settings.hooks else '"memrato"'
    wired_in = git.run(
        folder, "log", "-1", "--format=%H", "--no-textconv", f"-S{sign}", "--", name
    ).out.strip()
    if (
        wired_in
        and (earlier := git.run(folder, "cat-file", "blob", f"{wired_in}^:{name}")).ok
    ):
        with contextlib.suppress(MemratoError):
            return settings.marks(earlier.out)
    return {}
