"""Cursor, as its documentation describes it. Its prompt hook cannot add context, so none is wired."""

import contextlib
from pathlib import Path

from memrato.errors import MemratoError
from memrato.wiring import commands
from memrato.wiring.settings import MCP_SERVER, Settings
from memrato.wiring.site import Site


def wiring(site: Site, mcp: bool) -> list[Settings]:
    server = Settings(
        site.file(".cursor/mcp.json"), "the MCP server", members=MCP_SERVER
    )
    return [_hooks(site.root), server] if mcp else [_hooks(site.root)]


def has_own_hooks(folder: Path) -> bool:
    """If so, the hooks that Cursor borrows from Claude Code must stay silent."""
    for root in (folder, Path.home()):
        with contextlib.suppress(MemratoError):
            if _hooks(root).wired_now():
                return True
    return False


def _hooks(root: Path) -> Settings:
    hooks = {
        "sessionStart": [{"command": commands.hook("start", 1, "cursor")}],
        "sessionEnd": [{"command": commands.hook("end", client="cursor")}],
    }
    return Settings(
        root / ".cursor/hooks.json", "hooks", hooks, grouped=False, base={"version": 1}
    )
