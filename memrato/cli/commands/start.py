import os
import shutil
import signal
import sys

import click

from memrato.cli import options, terminal
from memrato.cli.dialogues import questions
from memrato.clients import known
from memrato.clients.record import Client
from memrato.errors import MemratoError
from memrato.project import Place, locate
from memrato.scopes import bindings, destinations
from memrato.scopes.destinations import Destination
from memrato.system.folders import abbreviate
from memrato.text.strings import counted

_PROGRAMS = {client.name: client.program for client in known.ALL if client.program}
_PASSED_ON = "memrato.start.arguments"


class _PassingOn(click.Command):
    """Click would take what follows `--` for SCOPE and PROJECT."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta[_PASSED_ON] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- ARGS]"]


def _complete_project(
    context: click.Context, _parameter: click.Parameter, start: str
) -> list[str]:
    place = locate(despite_problems=True)
    try:
        found = destinations.every(place, (context.params["scope"] or "").lower())
    except MemratoError:
        return []
    names = dict.fromkeys(each.folder.name for each in found if each.is_project)
    return [name for name in names if name.startswith(start)]


@click.command(cls=_PassingOn)
@click.argument("scope", default="", shell_complete=options.complete_scope)
@click.argument("project", default="", shell_complete=_complete_project)
@click.option(
    "--client",
    type=click.Choice(list(_PROGRAMS)),
    default=known.CLAUDE.name,
    help="claude by default.",
)
@click.pass_context
def start(context: click.Context, scope: str, project: str, client: str) -> int:
    """Launch the agent in a scope or project, and review what it learned when it exits.

    With no name it lists where you can go. Part of a name will do, and `none` is the projects without a
    scope. ARGS go to the client.

    \b
    Examples:
      memrato start acme api
      memrato start job-hunt -- --continue
      memrato start acme --client codex
    """
    bindings.require_person("start")
    if not (program := shutil.which(_PROGRAMS[client])):
        raise MemratoError(
            f"`{_PROGRAMS[client]}` is not on PATH. Install it, or name another with --client."
        )
    program, here = os.path.abspath(program), locate()
    choices = destinations.find(here, scope, project) if scope else _everywhere(here)
    try:
        folder = destinations.make_ready(
            choices[0] if len(choices) == 1 else _pick(choices)
        )
    except questions.Quit:
        raise MemratoError(
            "Nothing was started. Name a place, as in `memrato start SCOPE PROJECT`."
        ) from None
    os.chdir(folder)
    click.echo(
        terminal.styled(_what_loads(locate(), known.BY_NAME[client]), "faint"), err=True
    )
    code = _run([program, *context.meta[_PASSED_ON]])
    # The client may have removed the folder, as it does a worktree.
    if folder.is_dir():
        _offer_review(context)
    return code


def _everywhere(here: Place) -> list[Destination]:
    known = destinations.every(here)
    current = Destination(here.scope, here.folder)
    return [current, *(each for each in known if each.folder != here.folder)]


def _pick(choices: list[Destination]) -> Destination:
    width = max(len(each.scope or bindings.NONE) for each in choices)
    for number, each in enumerate(choices, 1):
        where = abbreviate(each.folder) if each.is_project else "(no project)"
        terminal.say(
            f"{number:>3}  {(each.scope or bindings.NONE).ljust(width)}  {where}"
        )
    while True:
        answer = (
            questions.line(f"Start where? [1-{len(choices)}, Enter for 1, q to quit]: ")
            or "1"
        )
        if answer.lower() in ("q", "quit"):
            raise questions.Quit
        if answer in map(str, range(1, len(choices) + 1)):
            return choices[int(answer) - 1]
        terminal.say(f"  {answer!r} is not one of the numbers.", "warning")


def _what_loads(place: Place, client: Client) -> str:
    from memrato.injection import injection
    from memrato.wiring import limits

    where = " / ".join(
        filter(None, [place.scope, place.project.root.name if place.project else None])
    )
    where = where or abbreviate(place.folder)
    if not _is_wired(place, client):
        from memrato.wiring import setup, site

        command = setup.init_command(client, site.everywhere(place))
        return f"memrato: {where}: no memory is loaded until you run `{command}`."
    memory = injection.build(place, limits.of(client, place))
    names = ", ".join(
        dict.fromkeys(layer.name for layer in memory.layers if layer.tokens)
    )
    if not names:
        return f"memrato: {where}: nothing in memory yet."
    entries = counted(sum(piece.is_entry for piece in memory.given), "entry", "entries")
    left_out = f", {len(memory.left_out):,} left out" * bool(memory.left_out)
    return f"memrato: {where}: {entries} ({names}), {counted(memory.tokens, 'token')}{left_out}."


def _is_wired(place: Place, client: Client) -> bool:
    from memrato.wiring import claude_start_hooks

    if client is known.CLAUDE:
        return bool(claude_start_hooks.wired_parts(place))
    from memrato.wiring import setup, site

    return any(setup.is_wired(client, each) for each in site.around(place))


def _run(command: list[str]) -> int:
    """Ctrl-C is the client's to handle. An ignored signal would be ignored by the client too."""
    import subprocess

    keys = [signal.SIGINT]
    if sys.platform != "win32":
        keys.append(signal.SIGQUIT)
    earlier = {key: signal.signal(key, lambda *_: None) for key in keys}
    try:
        code = subprocess.call(command, env={**os.environ, "PWD": os.getcwd()})
    except OSError as error:
        raise MemratoError(
            f"Cannot run {command[0]}: {error.strerror}. Reinstall it."
        ) from error
    finally:
        for key, handler in earlier.items():
            signal.signal(key, handler)
    return code if code >= 0 else 128 - code


def _offer_review(context: click.Context) -> None:
    from memrato.background import sessions
    from memrato.cli.commands.review import review
    from memrato.proposals import queue

    place = locate()
    with terminal.spinner(
        "Distilling the session (Ctrl-C to leave that to the background)"
    ):
        sessions.finish_recent(place)
    if not (waiting := len(queue.pending(place))):
        click.echo(terminal.styled("memrato: nothing to review.", "faint"), err=True)
    elif (
        sys.stdin.isatty() and not sys.stdout.isatty()
    ):  # The questions would not be seen.
        click.echo(
            f"memrato: {counted(waiting, 'proposal')} waiting. Run `memrato review`.",
            err=True,
        )
    else:
        _discard_typed_keys()
        context.invoke(review)


def _discard_typed_keys() -> None:
    """An Enter that was meant for the client would accept the first proposal."""
    if sys.platform != "win32" and sys.stdin.isatty():
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
