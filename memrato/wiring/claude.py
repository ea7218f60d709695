"""What goes into Claude Code's files."""

import math
import os
from pathlib import Path
from typing import Any

from memrato import config
from memrato.system.claude_folders import client_home
from memrato.wiring import claude_start_hooks, commands
from memrato.wiring.settings import MCP_SERVER, Settings, command_hooks
from memrato.wiring.site import Site, checkout
from memrato.wiring.textfiles import Skill

ALLOWED = ("propose", "search", "show")
# Whatever decides, configures, spends or sends. `--` would otherwise hide any of them from its rule.
ASKED = (
    *("review", "add", "forget", "import", "inbox", "maintain", "merge-driver"),
    *("init", "uninstall", "config", "scope", "store", "service", "index", "mcp"),
    *("distill", "summarize", "watch", "ask", "start", "hook", "sync", "share", "--"),
)
_ALLOWED_TOOLS = ("search", "read", "recall", "propose")
_ASKED_TOOLS = ("add_store", "remove_store", "sync")
# A part holds about 9,000 characters, and plain English reaches six to a token.
_TOKENS_PER_PART = 1500


def wiring(site: Site, mcp: bool) -> list[Settings | Skill]:
    wired: list[Settings | Skill] = [
        personal_settings(site, mcp),
        Skill(site.file(".claude/skills/memrato/SKILL.md", client_home())),
    ]
    if site.project:
        wired.insert(
            0,
            Settings(
                site.file(claude_start_hooks.SHARED),
                "hooks",
                _hooks(commands.COMMITTED_PARTS),
            ),
        )
    if mcp:
        user_file = Path(
            os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json"
        )
        path = site.file(".mcp.json") if site.project else user_file
        wired.append(Settings(path, "the MCP server", members=MCP_SERVER))
    return wired


def personal_settings(site: Site, mcp: bool) -> Settings:
    """A session in a subfolder loads only these, so they repeat the hooks. Equal commands run once."""
    rules: dict[tuple[str, ...], list[str]] = {
        ("permissions", "allow"): _rules(ALLOWED, _ALLOWED_TOOLS * mcp),
        ("permissions", "ask"): _rules(ASKED, _ASKED_TOOLS * mcp),
    }
    if mcp and site.project:
        rules["enabledMcpjsonServers",] = ["memrato"]
    budget = (site.place.config if site.project else config.load())["budget_tokens"]
    parts = max(commands.COMMITTED_PARTS, math.ceil(budget / _TOKENS_PER_PART))
    path = (
        checkout(site.place) / claude_start_hooks.PERSONAL
        if site.project
        else client_home() / "settings.json"
    )
    purpose = "your own hooks, and what the agent may run"
    return Settings(path, purpose, _hooks(parts), rules, personal=bool(site.project))


def _rules(subcommands: tuple[str, ...], tools: tuple[str, ...]) -> list[str]:
    return [
        *(f"Bash(memrato {name} *)" for name in subcommands),
        *(f"mcp__memrato__{name}" for name in tools),
    ]


def _hooks(parts: int) -> dict[str, list[dict[str, Any]]]:
    return {
        "SessionStart": command_hooks("start", parts=parts),
        "SubagentStart": command_hooks("subagent", parts=parts),
        "UserPromptSubmit": command_hooks("prompt"),
        "PreCompact": command_hooks("compact"),
        "SessionEnd": command_hooks("end", timeout=10),
    }
