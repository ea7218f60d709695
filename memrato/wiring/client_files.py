"""The clients that memrato knows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from memrato.wiring import aider, claude, codex, cursor, gemini
from memrato.wiring.settings import Settings
from memrato.wiring.site import Site
from memrato.wiring.textfiles import Block, Skill

Wiring = Settings | Skill | Block | aider.ReadList


@dataclass(frozen=True)
class Client:
    title: str
    wiring: Callable[[Site, bool], Sequence[Wiring]]
    """Its files at a site, with or without the MCP server."""
    advice: str = ""


CLIENTS = {
    "claude": Client("Claude Code", claude.wiring),
    "codex": Client(
        "Codex CLI",
        codex.wiring,
        "Start `codex` here once and trust the hooks: it skips them until then.",
    ),
    "gemini": Client(
        "Gemini CLI",
        gemini.wiring,
        "Gemini CLI runs a project's hooks only in a folder that you trust.",
    ),
    "cursor": Client(
        "Cursor",
        cursor.wiring,
        "Cursor gets the memory, but its sessions are not distilled.",
    ),
    "aider": Client(
        "aider",
        aider.wiring,
        "aider reads project.md whole when started here. It is not distilled.",
    ),
}
