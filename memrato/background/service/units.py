"""The service for systemd and launchd: its file, and how to start and stop it."""

import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

from memrato.errors import MemratoError
from memrato.system import folders

_LABEL = "dev.memrato.service"
_UNIT = "memrato.service"
# Only where things are. No key or endpoint is ever written to a unit.
_CARRIED = (
    "PATH",
    "MEMRATO_HOME",
    "CLAUDE_CONFIG_DIR",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
)
_SYSTEMD = """\
[Unit]
Description=memrato: sync and upkeep of personal memory

[Service]
ExecStart={command}
{environment}
Restart=on-failure
RestartSec=10
KillMode=mixed

[Install]
WantedBy=default.target
"""


class Unit(NamedTuple):
    path: Path
    content: str
    start: list[list[str]]
    stop: list[str]
    forget: list[list[str]]
    """What to run once the file is gone."""
    diagnose: str


def for_this_system() -> Unit:
    if sys.platform == "win32":
        raise MemratoError(
            "There is no service for Windows. "
            "Have Task Scheduler run `memrato service run`."
        )
    return launchd() if sys.platform == "darwin" else systemd()


def systemd() -> Unit:
    variables = [f"{name}={value}" for name, value in _environment().items()]
    content = _SYSTEMD.format(
        command=" ".join(map(_quoted, _command())),
        environment="\n".join(f"Environment={_quoted(each)}" for each in variables),
    )
    systemctl = ["systemctl", "--user"]
    reload = [*systemctl, "daemon-reload"]
    return Unit(
        path=folders.config().parent / "systemd/user" / _UNIT,
        content=content,
        start=[reload, [*systemctl, "enable", "--now", _UNIT]],
        stop=[*systemctl, "disable", "--now", _UNIT],
        forget=[reload],
        diagnose=f"journalctl --user -u {_UNIT}",
    )


def launchd() -> Unit:
    import plistlib  # Slow to import, and needed only on macOS.

    path = Path.home() / f"Library/LaunchAgents/{_LABEL}.plist"
    output = folders.logs() / "service.log"
    agent = {
        "Label": _LABEL,
        "ProgramArguments": _command(),
        "EnvironmentVariables": _environment(),
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "StandardErrorPath": str(output),
    }
    domain = f"gui/{_user_id()}"
    return Unit(
        path=path,
        content=plistlib.dumps(agent).decode(),
        start=[
            ["launchctl", "enable", f"{domain}/{_LABEL}"],
            ["launchctl", "bootstrap", domain, str(path)],
        ],
        stop=["launchctl", "bootout", f"{domain}/{_LABEL}"],
        forget=[],
        diagnose=f"tail '{output}'",
    )


def _user_id() -> int:
    if sys.platform == "win32":
        raise MemratoError("Windows has no launchd.")
    return os.getuid()


def _command() -> list[str]:
    # -I keeps the home folder off the import path, but hides a `pip install --user`.
    isolated = ["-I"] if sys.prefix != sys.base_prefix else []
    return [sys.executable, *isolated, "-m", "memrato", "service", "run"]


def _environment() -> dict[str, str]:
    carried = {name: os.environ[name] for name in _CARRIED if os.environ.get(name)}
    if "MEMRATO_HOME" in carried:
        home = os.path.expanduser(carried["MEMRATO_HOME"])
        carried["MEMRATO_HOME"] = os.path.abspath(home)
    return carried


def _quoted(text: str) -> str:
    """Return one word of a systemd unit, whatever characters it holds."""
    escaped = re.sub(
        r'["\\\x00-\x1f\x7f]', lambda match: f"\\x{ord(match[0]):02x}", text
    )
    return '"' + escaped.replace("%", "%%") + '"'
