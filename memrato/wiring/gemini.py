"""Gemini CLI, which takes the whole memory from one hook, and counts timeouts in milliseconds."""

import os
from pathlib import Path

from memrato.wiring.settings import MCP_SERVER, Settings, command_hooks
from memrato.wiring.site import Site


def wiring(site: Site, mcp: bool) -> list[Settings]:
    folder = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")
    hooks = {
        "SessionStart": command_hooks("start", "gemini", parts=1),
        "BeforeAgent": command_hooks("prompt", "gemini"),
        "SessionEnd": command_hooks("end", "gemini", timeout=10_000),
    }
    path = site.file(".gemini/settings.json", folder)
    return [
        Settings(
            path,
            "hooks" + " and the MCP server" * mcp,
            hooks,
            members=MCP_SERVER if mcp else {},
        )
    ]
