"""Claude Code. Hooks import this, so what only `init` needs is in `claude_wiring`."""

import contextlib
import os
import re
from pathlib import Path

from memrato.clients import commands, site
from memrato.clients.settings import Settings
from memrato.project import Place
from memrato.system import jsonfiles
from memrato.system.claude_folders import client_home
from memrato.system.errors import MemratoError

SHARED = ".claude/settings.json"
PERSONAL = ".claude/settings.local.json"
_PROVIDER = re.compile(r"ANTHROPIC_(\w*BASE_URL|API_KEY|AUTH_TOKEN)|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY)")


def loaded_settings(place: Place) -> list[Path]:
    """The files that a session in this folder loads, the weakest first."""
    top = site.checkout(place) if place.repository else place.folder
    own = (client_home() / "settings.json", place.folder / SHARED, top / PERSONAL, place.folder / PERSONAL)
    return list(dict.fromkeys(own))


def start_commands(place: Place) -> set[str]:
    """Ours, of those that a session in this folder runs. The client runs equal commands once."""
    wired: set[str] = set()
    for path in loaded_settings(place):
        with contextlib.suppress(MemratoError):  # The client passes over such a file too.
            wired.update(command for _, command in Settings(path, "", {"SessionStart": []}).wired_now())
    return wired


def runs_a_start_hook_twice(place: Place) -> bool:
    """Whether one settings file has a command in an older spelling than another has."""
    calls = list(filter(None, map(commands.parse, start_commands(place))))
    return len(set(calls)) < len(calls)


def wired_parts(place: Place) -> int:
    """How many parts of the memory a session in this folder can receive."""
    calls = set(map(commands.parse, start_commands(place)))
    parts = 0
    while ("start", parts + 1, "") in calls:
        parts += 1
    return parts


def redirects_the_api(place: Place) -> bool:
    """Whether the project's settings give its sessions an endpoint or account that this process lacks."""
    variables: dict[str, object] = {}
    for path in loaded_settings(place)[1:]:
        with contextlib.suppress(MemratoError, TypeError, ValueError):
            variables.update(jsonfiles.read(path).get("env", {}))
    return any(
        _PROVIDER.fullmatch(name) and os.environ.get(name) != str(value) for name, value in variables.items()
    )


def wire_parts(place: Place) -> None:
    """Bring the personal settings in line with the budget, wherever `init` has wired them."""
    from memrato.clients import setup

    setup.follow_budget(place)
