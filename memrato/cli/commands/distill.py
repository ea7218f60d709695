import sys
from collections import Counter
from pathlib import Path

import click

from memrato import project
from memrato.accounts import backends
from memrato.accounts.account_checks import Origin
from memrato.accounts.routes import Held, Router
from memrato.archive import queries
from memrato.archive.access import Access
from memrato.archive.database import Archive
from memrato.background import sessions
from memrato.cli import options, terminal
from memrato.errors import MemratoError
from memrato.hooks import entry
from memrato.learning import backlog, discovery, distiller, jobs
from memrato.learning.distiller import Outcome
from memrato.project import Place, consent
from memrato.scopes import bindings
from memrato.system import clock
from memrato.text.strings import counted


@click.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path), metavar="[FILE]...")
@click.option(
    "--since",
    metavar="AGE",
    help="Also this project's earlier sessions, as in 30d or 2026-12-01.",
)
@click.option(
    "--dry-run",
    is_flag=True,
    help="Print exactly what a model would be sent, and send nothing.",
)
@click.option(
    "--this-account",
    is_flag=True,
    help="Allow this shell's account for this project's sessions that ran under another. It asks first.",
)
@options.yes
def distill(
    files: tuple[Path, ...],
    since: str | None,
    dry_run: bool,
    this_account: bool,
    yes: bool,
) -> None:
    """Turn sessions into proposals. This happens by itself when a session ends.

    With no FILE it works through the sessions that are waiting, including those that failed. Each goes
    to the account that it ran under, and waits if this shell does not have that one.

    \b
    Examples:
      memrato distill --since 30d
      memrato distill --dry-run session.jsonl
    """
    if files and since:
        raise click.UsageError("Give files or --since, not both.")
    if this_account and dry_run:
        raise click.UsageError("Give --this-account or --dry-run, not both.")
    if not (files or since or dry_run or this_account) and (
        payload := entry.read_payload().strip()
    ):
        entry.run(
            ["end"], payload
        )  # The Go memrato wired this command as the end hook.
    place = project.locate()
    if consent.opted_in_since(place) is None and not dry_run:
        place.require_project()
    earlier = (
        backlog.undistilled_since(place, clock.since(since).timestamp())
        if since
        else []
    )
    if this_account:
        _allow_this_account(place, [path.absolute() for path in files], yes)
    if dry_run:
        _show_requests(place, [*files, *earlier], with_waiting=not files)
    elif files:
        _distill_files(place, [path.absolute() for path in files])
    else:
        if earlier:
            terminal.say(
                f"{counted(len(earlier), 'session')} to distill, {_how(place)}."
            )
            terminal.confirm("Go ahead?", yes, unattended=True)
        _distill_waiting(place, earlier)


def _allow_this_account(place: Place, named: list[Path], yes: bool) -> None:
    bindings.require_person("distill --this-account")
    router = Router(place)
    if not (held := router.held(_origins(place, named))):
        terminal.say("No session here is held for its account.")
        return
    for destination, count in Counter(
        account.describe() for _, account in held
    ).items():
        terminal.say(f"{counted(count, 'session')} would go to {destination}.")
    terminal.say("That is not known to be the account that they ran under.", "warning")
    terminal.confirm(
        "Allow it, also for this project's later sessions of their accounts?", yes
    )
    for origin, account in held:
        router.checks.overrule(origin, account)


def _origins(place: Place, named: list[Path]) -> list[Origin]:
    """The project's archived sessions too, which `summarize`, `ask` and `watch` would leave out."""
    from memrato.search import indexer

    def archived(archive: Archive) -> list[Origin]:
        indexer.catch_up(archive, Access(place))
        return [
            Origin.of(session)
            for session in queries.sessions(archive, Access(place))
            if not session.parent
        ]

    transcripts = [*named, *(job.transcript for job in jobs.waiting(place))]
    found = [*distiller.origins(place, transcripts), *indexer.with_archive(archived)]
    return list({origin.id: origin for origin in found}.values())


def _how(place: Place) -> str:
    model = backends.usual_model(place)
    if model.uses_rules:
        return "on this machine, with no model"
    return f"with about one model call each ({model.backend}), and at most {model.daily_calls} a day"


def _show_requests(place: Place, named: list[Path], with_waiting: bool) -> None:
    by_hand = dict.fromkeys(discovery.missed(place), False) if with_waiting else {}
    by_hand |= {
        job.transcript: job.by_hand
        for job in jobs.waiting(place)
        if with_waiting and job.transcript.exists()
    }
    count = 0
    for path, is_named in (by_hand | dict.fromkeys(named, True)).items():
        try:
            preview = distiller.preview(place, path, by_hand=is_named)
        except Held as held:
            terminal.warn(f"{path.stem[:8]} would not be sent: {held}")
            continue
        if preview.problem:
            terminal.warn(preview.problem)
        if preview.stays_here:
            terminal.warn(
                f"{path.name} goes to no model unless `model.backend` names one. It would get this."
            )
        for request in preview.requests:
            count += 1
            terminal.say(f"===== Request {count}: system prompt =====", "strong")
            click.echo(request.system)
            terminal.say(f"===== Request {count}: message =====", "strong")
            click.echo(request.prompt)
    has_model = not backends.usual_model(place).uses_rules
    note = "" if has_model else " The backend is `rules`, which sends nothing anyway."
    click.echo(f"{counted(count, 'request')}; nothing was sent.{note}", err=True)


def _distill_files(place: Place, transcripts: list[Path]) -> None:
    outcomes = []
    with sessions.in_the_workers_place(place):
        for path in terminal.progress(transcripts, "Distilling"):
            outcomes.append(backlog.run(place, jobs.new(place, path, by_hand=True)))
    unreadable = [outcome for outcome in outcomes if outcome.is_unreadable]
    for outcome in unreadable:
        terminal.error(f"{outcome.skipped}.")
    _report([outcome for outcome in outcomes if not outcome.is_unreadable])
    if unreadable or any(outcome.held for outcome in outcomes):
        sys.exit(1)


def _distill_waiting(place: Place, earlier: list[Path]) -> None:
    outcomes = []
    with sessions.in_the_workers_place(place):
        for path in earlier:
            jobs.add(place, path, by_hand=True)
        waiting = jobs.waiting(place)
        sessions.archive(place, [job.transcript for job in waiting])
        try:
            for job in terminal.progress(waiting, "Distilling"):
                outcomes.append(backlog.run(place, job))
        except MemratoError as error:
            _report(outcomes)
            raise MemratoError(
                f"{error} {counted(len(jobs.waiting(place)), 'session')} still waiting."
            ) from error
    if not outcomes:
        terminal.say("Nothing to distill.")
    _report(outcomes)
    if any(outcome.held for outcome in outcomes):
        sys.exit(1)


def _report(outcomes: list[Outcome]) -> None:
    for line in jobs.why_held(outcome.held for outcome in outcomes):
        terminal.warn(line)
    if not (outcomes := [outcome for outcome in outcomes if not outcome.held]):
        return
    for outcome in outcomes:
        if outcome.problem:
            terminal.warn(outcome.problem)
        if outcome.skipped:
            terminal.say(f"Skipped {outcome.session[:8]}: {outcome.skipped}.", "faint")
    read = sum(not outcome.skipped for outcome in outcomes)
    proposals = sum(len(outcome.proposals) for outcome in outcomes)
    cost = sum(outcome.cost for outcome in outcomes)
    terminal.say(
        f"Distilled {counted(read, 'session')} into {counted(proposals, 'proposal')}"
        + (f", for ${cost:.3f}." if cost else ".")
        + (" Run `memrato review`." if proposals else "")
    )
