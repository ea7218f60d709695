"""The stdio server. Each call reads the config anew, so a change applies at once."""

import functools
import inspect
from collections.abc import Callable

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool, ToolAnnotations

from memrato import __version__
from memrato.mcp import reading, writing
from memrato.system import log
from memrato.text.strings import visible

_INSTRUCTIONS = (
    "The project's memory, notes and past sessions. "
    "Search first, then read only what you need."
)
_READ_ONLY = ToolAnnotations(read_only_hint=True)
_ADDITIVE = ToolAnnotations(destructive_hint=False)
_DESTRUCTIVE = ToolAnnotations(destructive_hint=True)
# Claude Code asks the person before such a call, whatever its allow rules say.
_ASKS_THE_PERSON = {"anthropic/requiresUserInteraction": True}


class _Server(MCPServer):
    async def list_tools(self) -> list[Tool]:
        """Drop the generated titles, which repeat each name and cost tokens."""
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema.pop("title", None)
            for argument in tool.input_schema["properties"].values():
                argument.pop("title", None)
        return tools


def serve() -> None:
    server = _Server(
        "memrato", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )

    def add(
        function: Callable[..., str],
        hints: ToolAnnotations,
        meta: dict[str, bool] | None = None,
    ) -> None:
        description = " ".join((inspect.getdoc(function) or "").split())
        server.add_tool(
            _guarded(function),
            description=description,
            annotations=hints,
            meta=meta,
            structured_output=False,
        )

    for looks in (
        reading.search,
        reading.read,
        reading.recall,
        reading.list_stores,
        reading.upkeep_report,
    ):
        add(looks, _READ_ONLY)
    for adds in (writing.propose, writing.write_note, writing.sync):
        add(adds, _ADDITIVE)
    for changes in (writing.edit_note, writing.delete_note):
        add(changes, _DESTRUCTIVE)
    for configures in (writing.add_store, writing.remove_store):
        add(configures, _DESTRUCTIVE, _ASKS_THE_PERSON)
    server.run()


def _guarded(function: Callable[..., str]) -> Callable[..., str]:
    """Wrap a tool so that its text is safe to show, and a failure is its error."""

    @functools.wraps(function)
    def tool(**arguments: object) -> str:
        try:
            return visible(function(**arguments))
        except Exception as error:
            raise ToolError(log.failure(error)) from error

    return tool
