import click

from memrato.accounts import routes
from memrato.archive.access import requested_access, widest_access
from memrato.cli import options, terminal
from memrato.cli.views.index_progress import OBSERVER
from memrato.errors import MemratoError
from memrato.model import ledger
from memrato.model.exchange import CapReached, ModelError
from memrato.project import Place, locate
from memrato.search import digests
from memrato.search.digests import Digested, DigestJob
from memrato.system import clock
from memrato.text.strings import counted, shorten


@click.command()
@click.argument("ids", nargs=-1)
@options.everywhere
@options.scope
@click.option(
    "--since", metavar="AGE|DATE", help="Only sessions that are newer, such as 2w."
)
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(1),
    metavar="N",
    help="At most this many, newest first.",
)
@click.option(
    "--day",
    is_flag=False,
    flag_value="today",
    metavar="[DATE]",
    help="Draft a daily note instead, from this scope's sessions of that day; today by default.",
)
@click.option("--dry-run", is_flag=True, help="Only count.")
@options.yes
@options.json
def summarize(
    ids: tuple[str, ...],
    everywhere: bool,
    scope: str | None,
    since: str | None,
    limit: int | None,
    day: str | None,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> int:
    """Have a model write a digest of each session: what was built, learned, abandoned and left open.

    It says first how many calls that takes, and stays within the daily cap. Digests are searched, and
    `show` prints them first. Aliases that the model notices wait in `review`.

    \b
    Example:
      memrato summarize --since 2w
      memrato summarize 1a2b3c4d
      memrato summarize --day yesterday
    """
    if day is not None:
        from memrato.cli.dialogues import day_note

        if ids or since or limit or as_json:
            raise click.UsageError("--day takes no ids, --since, --limit or --json.")
        day_note.offer(
            requested_access(locate(), scope=scope).place, day, dry_run=dry_run, yes=yes
        )
        return 0
    covered = (
        widest_access(locate(), scope=scope)
        if ids
        else requested_access(locate(), everywhere=everywhere, scope=scope)
    )
    start = clock.since(since).timestamp() if since else 0
    waiting, left_out = digests.waiting(covered, ids, start, OBSERVER)
    for line in routes.why_left_out(left_out):
        terminal.warn(line)
    jobs = _within_cap(covered.place, waiting[:limit])
    click.echo(_count(waiting, jobs), err=as_json)
    done: dict[str, Digested] = {}
    if waiting and not dry_run:
        _check_model(waiting, jobs)
        terminal.confirm("Go ahead?", yes, unattended=True)
        done = _run(covered.place, jobs, quiet=as_json)
    aliases = [proposal.text for each in done.values() for proposal in each.aliases]
    if as_json:
        written = [{"id": name, "digest": each.digest} for name, each in done.items()]
        terminal.print_json(
            {
                "waiting": len(waiting) - len(done),
                "digests": written,
                "aliases": aliases,
            }
        )
    elif done:
        proposed = f" Proposed {counted(len(aliases), 'alias', 'aliases')}: see `memrato review`."
        terminal.say(
            f"Summarized {counted(len(done), 'session')}.{proposed * bool(aliases)}"
        )
    is_complete = len(done) == len(jobs) and not (ids and left_out)
    return 0 if dry_run or is_complete else 1


def _within_cap(place: Place, jobs: list[DigestJob]) -> list[DigestJob]:
    left = place.config["model.daily_calls"] - ledger.today().calls
    fitting = []
    for job in jobs:
        if job.calls <= left:
            fitting.append(job)
            left -= job.calls
    return fitting


def _count(waiting: list[DigestJob], jobs: list[DigestJob]) -> str:
    if not waiting:
        return "No session is waiting for a digest."
    calls, tokens = sum(job.calls for job in jobs), digests.tokens(jobs)
    now = f"{len(jobs):,} now, in {counted(calls, 'model call')} of about {tokens:,} tokens in all"
    return f"{counted(len(waiting), 'session')} to summarize: {now}."


def _check_model(waiting: list[DigestJob], jobs: list[DigestJob]) -> None:
    for job in waiting:
        digests.require_model(job.model, "summarize")
    if not jobs:
        raise MemratoError(
            "The daily cap leaves too few model calls. Go on tomorrow, or raise `model.daily_calls`."
        )


def _run(place: Place, jobs: list[DigestJob], quiet: bool) -> dict[str, Digested]:
    done = {}
    for number, job in enumerate(jobs, 1):
        name = job.session.id
        try:
            with terminal.spinner(
                f"[{number}/{len(jobs)}] {terminal.styled(shorten(job.session.title, 60))}"
            ):
                done[name] = digests.digest(place, job)
        except ModelError as error:
            terminal.error(f"{name}: {error}")
            # A call that was turned away would be turned away again.
            if isinstance(error, CapReached) or error.usage is None:
                break
        else:
            if not quiet:
                terminal.say(
                    f"{name[:8]}  {shorten(done[name].digest['summary'], 100)}"
                )
    return done
