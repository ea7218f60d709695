import gc
import os
import sys
from pathlib import Path

import click

from memrato.archive.access import Access, may_widen, requested_access
from memrato.cli import options, terminal
from memrato.cli.views.index_progress import OBSERVER
from memrato.clients.agent_session import in_agent_session
from memrato.errors import MemratoError
from memrato.project import locate
from memrato.search import find
from memrato.search.filters import KINDS, NO_FILTERS, SOURCES, Filters
from memrato.search.find import Hit
from memrato.system import folders
from memrato.text.strings import shorten


@click.command()
@click.argument("query", nargs=-1)
@options.everywhere
@options.scope
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    metavar="KIND",
    type=click.Choice([*KINDS, "claude", *SOURCES]),
    help="Only entry, note, session or document, or one format such as claude or codex. May be repeated.",
)
@click.option(
    "--store", default="", metavar="NAME", help="Only the notes of this store."
)
@click.option("--tag", default="", metavar="TAG", help="Only notes with this tag.")
@options.project
@click.option(
    "--since", metavar="AGE|DATE", help="Only what is newer, such as 2w or 2026-12-01."
)
@click.option(
    "--file",
    default="",
    metavar="PATH",
    help="Only sessions that touched this file or folder.",
)
@click.option(
    "--literal", is_flag=True, help="Grep memory and notes, and print file:line:text."
)
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(1, 100_000),
    metavar="N",
    help="Most hits to show; 10 by default.",
)
@options.json
def search(
    query: tuple[str, ...],
    everywhere: bool,
    scope: str | None,
    kinds: tuple[str, ...],
    store: str,
    tag: str,
    project: str,
    since: str | None,
    file: str,
    literal: bool,
    limit: int | None,
    as_json: bool,
) -> int:
    """Search memory, notes and past sessions, in this project and the stores.

    QUERY is plain words or a whole question. A phrase in double quotes must match as it stands. With no
    query the newest are listed. As with grep, the exit code is 0 for hits, 1 for none and 2 for an error.

    \b
    Example:
      memrato search why did we drop redis last month
      memrato search '"connection reset"' --all
      memrato search --file src/db.py
    """
    # The process is about to end. Walking every object that was imported would take a tenth of its time.
    gc.freeze()
    text = " ".join(query)
    if literal and (not text or tag or project or since or file):
        raise click.UsageError(
            "--literal needs text to find, and takes only the filters --kind and --store."
        )
    kinds = tuple("claude_code" if kind == "claude" else kind for kind in kinds)
    try:
        place = locate()
        named_elsewhere = bool(project) and may_widen(place, in_agent_session())
        covered = requested_access(
            place, everywhere=everywhere or named_elsewhere, scope=scope
        )
        filters = Filters(kinds, store, project, _moment(since), file, tag)
        if literal:
            return _grep(covered, text, filters, limit, as_json)
        hits = find.search(covered, text, filters, limit or 10, OBSERVER)
    except MemratoError as error:
        terminal.error(str(error))
        return 2
    if as_json:
        terminal.print_json([hit._asdict() for hit in hits])
    elif hits:
        _print_hits(hits, covered, scope)
    else:
        wider = not covered.everywhere and may_widen(place, in_agent_session())
        is_bare = not text and filters == NO_FILTERS
        verdict = (
            f"Nothing is indexed yet{' for this folder' * wider}."
            if is_bare
            else "No match."
        )
        click.echo(
            verdict + " Add --all to search other projects too." * wider, err=True
        )
    return 0 if hits else 1


def _moment(since: str | None) -> float:
    if since is None:
        return 0
    from memrato.system import clock

    return clock.since(since).timestamp()


def _grep(
    covered: Access, text: str, filters: Filters, limit: int | None, as_json: bool
) -> int:
    from memrato.search import literal

    lines = literal.grep(covered, text, filters, OBSERVER)[:limit]
    if as_json:
        terminal.print_json([line._asdict() for line in lines])
    elif lines:
        here = os.path.join(covered.place.folder, "")
        terminal.say(
            "\n".join(
                f"{line.path.removeprefix(here)}:{line.line}:{line.text}"
                for line in lines
            )
        )
    return 0 if lines else 1


def _print_hits(hits: list[Hit], covered: Access, scope: str | None) -> None:
    width = terminal.width() if sys.stdout.isatty() else 200
    for hit in hits:
        title = shorten(hit.title, max(width - len(hit.short_id) - 2, 20))
        click.echo(
            f"{terminal.styled(hit.short_id, 'accent')}  {terminal.styled(title, 'strong')}"
        )
        terminal.say(f"  {' · '.join(_origin(hit, covered))}", "faint")
        click.echo(f"  {_highlighted(hit)}\n")
    first = hits[0]
    options = f" --turn {first.turn}" * bool(first.turn) + f" --scope {scope}" * bool(
        scope
    )
    name = first.short_id if " " not in first.short_id else f"'{first.short_id}'"
    terminal.say(f"Open one with: memrato show {name}{options}", "faint")


def _origin(hit: Hit, covered: Access) -> list[str]:
    if hit.kind == "session":
        kind = "session" if hit.session == hit.id else "subagent"
        project = (
            folders.abbreviate(Path(hit.project))
            if hit.project and covered.everywhere
            else ""
        )
        where = [project, f"turn {hit.turn}" if hit.turn else ""]
    else:
        path = Path(hit.path)
        here = covered.place.folder
        is_near = bool(hit.project) and path.is_relative_to(here)
        kind, where = (
            hit.kind,
            [
                f"{path.relative_to(here) if is_near else folders.abbreviate(path)}:{hit.line}"
            ],
        )
    return [part for part in (f"{hit.source} {kind}", hit.date, *where) if part]


def _highlighted(hit: Hit) -> str:
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    pieces, at = [], 0
    for start, end in hit.highlights:
        match = hit.snippet[start:end]
        pieces += [
            hit.snippet[at:start],
            terminal.styled(match, "warning") if coloured else f"**{match}**",
        ]
        at = end
    return "".join([*pieces, hit.snippet[at:]])
