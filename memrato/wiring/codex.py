"""Codex CLI, whose hooks have the shape of Claude Code's."""

import os
from pathlib import Path

from memrato.wiring import commands
from memrato.wiring.settings import Settings, command_hooks
from memrato.wiring.site import Site
from memrato.wiring.textfiles import Block

_SERVER = ("[mcp_servers.memrato]", 'command = "memrato"', 'args = ["mcp"]')
_OTHER_SERVER = (
    r"^[ \t]*(?:mcp_servers[ \t]*=|\[?mcp_servers\.\"?memrato\b|memrato[ \t]*=)"
)


def wiring(site: Site, mcp: bool) -> list[Settings | Block]:
    folder = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    hooks = {
        "SessionStart": command_hooks("start", "codex", commands.COMMITTED_PARTS),
        "UserPromptSubmit": command_hooks("prompt", "codex"),
        "SessionEnd": command_hooks("end", "codex", timeout=3),
    }
    wired: list[Settings | Block] = [
        Settings(site.file(".codex/hooks.json", folder), "hooks", hooks)
    ]
    if mcp:
        wired.append(
            Block(
                site.file(".codex/config.toml", folder),
                "the MCP server",
                _SERVER,
                _OTHER_SERVER,
            )
        )
    return wired
