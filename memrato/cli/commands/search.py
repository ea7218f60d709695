import os

import click

from memrato.archive.access import Access, may_widen, requested_access
from memrato.cli import options, terminal
from memrato.cli.views import search_view
from memrato.cli.views.index_progress import OBSERVER
from memrato.clients.agent_session import in_agent_session
from memrato.clients.known import CLAUDE, CLAUDE_TRANSCRIPTS
from memrato.errors import MemratoError
from memrato.project import locate
from memrato.search import find
from memrato.search.filters import KINDS, NO_FILTERS, SOURCES, Filters
from memrato.system import clock


@click.command()
@click.argument("query", nargs=-1)
@options.everywhere
@options.scope
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    metavar="KIND",
    type=click.Choice([*KINDS, CLAUDE.name, *SOURCES]),
    help="Only entry, note, session or document, "
    "or one format such as claude or codex. May be repeated.",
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

    QUERY is plain words or a whole question. A phrase in double quotes must match as it
    stands. With no query the newest are listed. As with grep, the exit code is 0 for
    hits, 1 for none and 2 for an error.

    \b
    Example:
      memrato search why did we drop redis last month
      memrato search '"connection reset"' --all
      memrato search --file src/db.py
    """
    text = " ".join(query)
    if literal and (not text or any([tag, project, since, file])):
        raise click.UsageError(
            "--literal needs text to find, "
            "and takes only the filters --kind and --store."
        )
    try:
        covered = _access(project, everywhere, scope)
        start = 0 if since is None else clock.since(since).timestamp()
        filters = Filters(_formats(kinds), store, project, start, file, tag)
        if literal:
            return _grep(covered, text, filters, limit, as_json)
        return _rank(covered, text, filters, limit, scope, as_json)
    except MemratoError as error:
        terminal.error(str(error))
        return 2


def _access(project: str, everywhere: bool, scope: str | None) -> Access:
    place = locate()
    # --project may name another project, if those can be seen from here.
    if project and may_widen(place, in_agent_session()):
        everywhere = True
    return requested_access(place, everywhere=everywhere, scope=scope)


def _formats(kinds: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(
        CLAUDE_TRANSCRIPTS.format if kind == CLAUDE.name else kind for kind in kinds
    )


def _rank(
    covered: Access,
    text: str,
    filters: Filters,
    limit: int | None,
    scope: str | None,
    as_json: bool,
) -> int:
    hits = find.search(covered, text, filters, limit or 10, OBSERVER)
    if as_json:
        terminal.print_json([hit._asdict() for hit in hits])
    elif hits:
        search_view.show_hits(hits, covered, scope)
    else:
        may_add_all = not covered.everywhere and may_widen(locate(), in_agent_session())
        is_bare = not text and filters == NO_FILTERS
        search_view.show_no_hits(is_bare=is_bare, may_add_all=may_add_all)
    return 0 if hits else 1


def _grep(
    covered: Access, text: str, filters: Filters, limit: int | None, as_json: bool
) -> int:
    from memrato.search import literal  # Imported late: other searches start faster.

    lines = literal.grep(covered, text, filters, OBSERVER)[:limit]
    if as_json:
        terminal.print_json([line._asdict() for line in lines])
    elif lines:
        here = os.path.join(covered.place.folder, "")
        shown = [f"{at.path.removeprefix(here)}:{at.line}:{at.text}" for at in lines]
        terminal.say("\n".join(shown))
    return 0 if lines else 1
