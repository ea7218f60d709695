"""The shape of a client's record."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Hooks(NamedTuple):
    """How a client's hooks are wired, and what they may print."""

    file: str
    """The JSON settings that list them, from the top of a project."""
    events: dict[str, str]
    """The client's name for each event of `memrato hook` that `init` wires."""
    end_timeout: int | None = None
    """The time that the end hook asks for, in the client's own unit."""
    is_grouped: bool = True
    """Whether an event lists groups of hooks, or else the hooks themselves."""
    format_version: int | None = None
    """The `version` that the client requires in the file."""

    parts: int = 3
    """How many start hooks share the memory between them."""
    cap: int = 10_000
    """The most characters that the client takes from one hook."""
    cap_in_bytes: bool = False

    context_key: str | None = None
    """The key of a reply's text. None means Claude Code's `hookSpecificOutput`."""
    takes_plain_text: bool = False
    """Whether a start hook may just print project.md where memrato is missing."""

    runs_once_per_file: bool = False
    """Whether a hook runs twice if a project's and the person's files both list it."""
    borrower_sign: bytes | None = None
    """If the client also runs Claude Code's hooks: what only its payloads hold."""


class Transcripts(NamedTuple):
    """Where a client keeps its sessions, and how they are read."""

    format: str
    """What `Session.client`, the archive and `search --kind` call them."""
    source: str
    """Their key in the `sources` setting."""
    folders: tuple[str, ...]
    """Paths or globs, from the client's `user_folder`."""
    suffixes: tuple[str, ...] | None = None
    """None allows every kind of file that memrato can read."""
    reader: str | None = None
    """For JSON Lines, the module in `transcripts/` that has `recognises` and `read`.

    A format that is one JSON document is recognised in `transcripts/json_documents.py`.
    """
    is_append_only: bool = False
    """Whether a file that has grown can be read on from where the last read ended."""


class Client(NamedTuple):
    """A program in which people talk to an agent."""

    name: str
    """What `--client` and the hook commands call it."""
    title: str
    user_folder: Callable[[], Path] = Path.home
    """Gives the folder of the person's own settings and sessions."""
    vendor: str | None = None
    """Whose models it talks to, or None if that is up to the person."""
    program: str | None = None
    """What `memrato start` launches."""
    shell_variables: tuple[str, ...] = ()
    """Those that it sets in the agent's shell."""
    session_id_variable: str | None = None
    hooks: Hooks | None = None
    mcp_file: str | None = None
    """The JSON or TOML file that lists its MCP servers, from a project's top."""
    transcripts: Transcripts | None = None
    advice: str | None = None
    """What `init` tells the person after wiring it."""

    def user_file(self, name: str) -> Path:
        """Return the person's own counterpart of a file like `.codex/hooks.json`."""
        return self.user_folder().joinpath(*Path(name).parts[1:])
