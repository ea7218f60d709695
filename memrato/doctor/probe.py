"""Running the wired hooks as a client does: in a plain shell that reads no profile."""

import json
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from memrato import __version__
from memrato.system import process
from memrato.text import json_edits
from memrato.text.strings import one_line, shorten
from memrato.wiring import commands

Trouble = tuple[str, str]
"""A problem and its remedy."""

_SECONDS = 10
_REINSTALL = "Put a working memrato first on PATH: `pipx reinstall memrato`, then `pipx ensurepath`."


def path_trouble() -> Trouble | None:
    """Why hooks would not reach this memrato."""
    if not (found := shutil.which("memrato")):
        return (
            "`memrato` is not on PATH, so hooks cannot find it: sessions get project.md alone.",
            "Run `pipx ensurepath`, or add its folder to PATH, and start the client from a new shell.",
        )
    if os.path.realpath(found) == os.path.realpath(sys.argv[0]):
        return None
    if (
        process.run([found, "--version"], timeout=_SECONDS).out.strip()
        != f"memrato {__version__}"
    ):
        return (
            f"Hooks would run {found}, which is another memrato than this one ({__version__}), or is broken.",
            "Remove it (for the Go one, `npm uninstall -g memrato`), or put this one before it on PATH.",
        )
    return None


def hook_trouble(
    folder: Path, wired: Sequence[tuple[str, str]], parts: Sequence[str]
) -> Trouble | None:
    """Whether each hook runs, and the start hooks deliver exactly these parts."""
    delivered: dict[str, list[str]] = {}
    for event, command in wired:
        if not (call := commands.parse(command)):
            continue  # A repository's settings may hold any command, and only our own are run.
        # Without its ending, which is there to hide failures.
        result = _run(
            folder,
            event,
            command if call[0] == "start" else command.partition(" 2>")[0],
        )
        context = _context(result.out) if call[0] in ("start", "subagent") else ""
        if not result.ok or context is None:
            return _failure(folder, event, command)
        delivered.setdefault(call[0], []).append(context)
    for hook in ("start", "subagent"):
        if hook in delivered and (
            lost := [part for part in parts if part not in delivered[hook]]
        ):
            command = next(
                command for _, command in wired if f"hook {hook} " in command
            )
            return _failure(
                folder,
                "",
                command,
                f"{len(lost)} of the memory's {len(parts)} parts did not arrive",
            )
    return None


def _failure(
    folder: Path, event: str, command: str, symptom: str = "its answer is not memrato's"
) -> Trouble:
    bare = command.partition(" 2>")[0]
    result = _run(folder, event, bare)
    if result.ok:
        return (
            f"`{bare}` ran, but {symptom}.",
            "Run `memrato init` again; `memrato status` names any failure.",
        )
    cause = shorten(
        one_line((result.err.strip().splitlines() or ["no message"])[-1]), 200
    )
    return f"`{bare}` exits with {result.code} ({cause}).", _REINSTALL


def _run(folder: Path, event: str, command: str) -> process.Result:
    payload = {
        "session_id": "doctor",
        "cwd": str(folder),
        "hook_event_name": event,
        "source": "startup",
        "prompt": "",
    }
    return process.run(
        [shutil.which("sh") or "/bin/sh", "-c", command],
        cwd=folder,
        stdin=json.dumps(payload),
        timeout=_SECONDS,
        env={
            "MEMRATO_PROBE": "1",
            "CLAUDE_PROJECT_DIR": str(folder),
            "ENV": None,
            "BASH_ENV": None,
        },
    )


def _context(output: str) -> str | None:
    """What the model would get, or None if the answer is not memrato's."""
    try:
        reply = json.loads(output or "{}")
    except ValueError:
        return None
    routes = (("hookSpecificOutput", "additionalContext"), ("additional_context",))
    return "".join(str(json_edits.find(reply, route) or "") for route in routes)
