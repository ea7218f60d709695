"""What a settings file was like before `init`, so that `uninstall` can tell `"hooks": {}` from no hooks.

This machine's own `init` leaves a note. Where a teammate ran it, git has the earlier file.
"""

import contextlib
import os

from memrato.clients.settings import Marks, Settings
from memrato.clients.site import Site, checkout
from memrato.errors import MemratoError
from memrato.system import git, jsonfiles

_FILE = "settings-before-init.json"


def remember(site: Site, before: dict[str, Marks]) -> None:
    if before:
        jsonfiles.write(site.state / _FILE, {"v": 1, "files": _notes(site) | before})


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
    try:
        return dict(jsonfiles.read(site.state / _FILE)["files"])
    except (MemratoError, KeyError, TypeError, ValueError):
        return {}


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
