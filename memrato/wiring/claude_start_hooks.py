"""Claude Code. Hooks import this, so what only `init` needs is in `claude_wiring`."""

import contextlib
from pathlib import Path

from memrato.errors import MemratoError
from memrato.project import Place
from memrato.system import claude_folders
from memrato.wiring import commands
from memrato.wiring.settings import Settings

SHARED = claude_folders.SHARED_SETTINGS
PERSONAL = claude_folders.PERSONAL_SETTINGS


def loaded_settings(place: Place) -> list[Path]:
    """The files that a session in this folder loads, the weakest first."""
    return [
        claude_folders.user_settings(),
        *claude_folders.project_settings(place.folder),
    ]


def start_commands(place: Place) -> set[str]:
    """Ours, of those that a session in this folder runs. The client runs equal commands once."""
    wired: set[str] = set()
    for path in loaded_settings(place):
        with contextlib.suppress(
            MemratoError
        ):  # The client passes over such a file too.
            wired.update(
                command
                for _, command in Settings(path, "", {"SessionStart": []}).wired_now()
            )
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


def wire_parts(place: Place) -> None:
    """Bring the personal settings in line with the budget, wherever `init` has wired them."""
    from memrato.wiring import setup

    setup.follow_budget(place)
