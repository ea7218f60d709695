"""The `memrato` command. Each subcommand is the attribute of the same name in its own module."""

import importlib
import io
import keyword
import sys

import click

from memrato import __version__
from memrato.errors import MemratoError

# The summaries stand here so that `--help` and completion need not import every command.
GROUPS = {
    "Every day": {
        "init": "Set up memory here, and wire it into your agent.",
        "review": "Accept or reject what was proposed.",
        "status": "Show the layers, the budget and what is waiting.",
        "add": "Write a fact into memory.",
        "forget": "Remove a fact from memory.",
        "search": "Search memory, notes and past sessions.",
        "show": "Open a search hit, or browse the stores.",
    },
    "Learning": {
        "inject": "Print the memory that a session gets.",
        "distill": "Turn sessions into proposals.",
        "propose": "Queue a fact for review.",
        "import": "Turn existing notes into proposals.",
        "check": "Find entries that the code has outgrown.",
    },
    "History": {
        "index": "Bring the archive of sessions up to date.",
        "summarize": "Write a digest of each session, with a model.",
        "stats": "Measure your sessions and your memory.",
        "watch": "Study the sessions of the coming weeks.",
        "ask": "Answer a question from past sessions.",
    },
    "Personal": {
        "scope": "Keep groups of projects apart.",
        "start": "Launch the agent in a scope or project.",
        "store": "Manage folders of notes.",
        "inbox": "Jot down a note to file later.",
        "sync": "Commit, pull and push your stores.",
        "maintain": "Tidy the personal store, undoably.",
        "share": "Trade project memory with a teammate.",
    },
    "Set-up": {
        "doctor": "Test the set-up, and say how to fix it.",
        "config": "Read and change settings.",
        "service": "Sync and tidy in the background.",
        "mcp": "Serve memory to an agent over MCP.",
        "completions": "Print tab completion for your shell.",
        "uninstall": "Remove the wiring, and keep the memory.",
    },
}
_SUMMARIES = {
    name: summary for group in GROUPS.values() for name, summary in group.items()
}
_FOR_PROGRAMS = ("merge-driver",)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUMMARIES and cmd_name not in _FOR_PROGRAMS:
            return None
        name = cmd_name.replace("-", "_") + "_" * keyword.iskeyword(cmd_name)
        command: click.Command = getattr(
            importlib.import_module(f"memrato.cli.{name}"), name
        )
        command.short_help = _SUMMARIES.get(cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if (
            args[0] not in _SUMMARIES
            and args[0] not in _FOR_PROGRAMS
            and not ctx.resilient_parsing
        ):
            import difflib

            close = difflib.get_close_matches(args[0], _SUMMARIES, n=1)
            ctx.fail(
                f"No such command {args[0]!r}."
                + "".join(f" Did you mean {name!r}?" for name in close)
            )
        return super().resolve_command(ctx, args)

    def format_commands(
        self, ctx: click.Context, formatter: click.HelpFormatter
    ) -> None:
        for title, commands in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(11), summary) for name, summary in commands.items()]
                )


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, "-v", "--version", message="memrato %(version)s")
@click.pass_context
def memrato(context: click.Context) -> None:
    """Your project's memory, maintained for you and reviewed like code.

    \b
    Example:
      memrato init      once, in your repository
      memrato review    after a session, to keep what it taught
    """
    if context.invoked_subcommand not in (*_FOR_PROGRAMS, "completions"):
        from memrato.cli import recovery

        recovery.recover_files()


def run(arguments: list[str]) -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if arguments[:1] in (["help"], ["version"]):
        arguments = [*arguments[1:], f"--{arguments[0]}"]
    try:
        sys.exit(
            memrato.main(
                arguments, "memrato", standalone_mode=False, windows_expand_args=False
            )
        )
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _report(error)
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(130)
    except Exception as error:
        _report(error)
        sys.exit(1)


def _report(error: Exception) -> None:
    from memrato.cli import terminal
    from memrato.system import log

    if isinstance(error, click.ClickException):
        terminal.error(error.format_message())
    else:
        terminal.error(
            str(error) if isinstance(error, MemratoError) else log.failure(error)
        )
    if isinstance(error, click.UsageError) and error.ctx:
        terminal.hint(f"`{error.ctx.command_path} --help` shows how it is used.")
