"""The files that `init` edits for a client, worked out from its record."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from memrato.clients import known
from memrato.clients.record import Client
from memrato.wiring import aider, claude
from memrato.wiring.settings import MCP_SERVER, Settings, hook_settings
from memrato.wiring.site import Site
from memrato.wiring.textfiles import Skill, TomlServer

ClientFile = Settings | Skill | TomlServer | aider.ReadList

# The clients that need more than the hooks and the MCP file which a record names.
_OWN_WIRING: dict[str, Callable[[Site, bool], Sequence[ClientFile]]] = {
    known.CLAUDE.name: claude.files,
    known.AIDER.name: aider.files,
}

WIRABLE = [client for client in known.ALL if client.hooks or client.name in _OWN_WIRING]


def of(client: Client, site: Site, mcp: bool) -> Sequence[ClientFile]:
    """Return the client's files at a site, with or without the MCP server."""
    if client.name in _OWN_WIRING:
        return _OWN_WIRING[client.name](site, mcp)
    if client.hooks is None:
        return []
    hooks_path = site.file(client, client.hooks.file)
    hooks = hook_settings(hooks_path, client.hooks, client.name)
    if not (mcp and client.mcp_file):
        return [hooks]
    mcp_path = site.file(client, client.mcp_file)
    if mcp_path == hooks_path:
        return [replace(hooks, purpose="hooks and the MCP server", members=MCP_SERVER)]
    if mcp_path.suffix == ".toml":
        return [hooks, TomlServer(mcp_path)]
    return [hooks, Settings(mcp_path, "the MCP server", members=MCP_SERVER)]


def names_in_project(site: Site) -> set[str]:
    """Return the files and folders at a project's top in which any client is wired."""
    paths = [file.path for client in WIRABLE for file in of(client, site, mcp=True)]
    return {
        path.relative_to(site.root).parts[0]
        for path in paths
        if path.is_relative_to(site.root)
    }
