from datetime import datetime, timedelta
from typing import Any

import click

from memrato.accounts import backends
from memrato.archive.access import requested_access, widest_access
from memrato.cli import options, terminal
from memrato.cli.views import stats_view, study_view
from memrato.cli.views.index_progress import OBSERVER
from memrato.errors import MemratoError
from memrato.insights.study import study_request, survey
from memrato.insights.watch import final_report, records
from memrato.insights.watch.records import Watch
from memrato.project import Place, locate
from memrato.text.strings import shorten

_DEFAULT_WEEKS = 2
_id_argument = click.argument("name", metavar="[ID]", default="")


@click.group()
def watch() -> None:
    """Study the sessions of the coming weeks, and get a report when the time is up.

    Every session in the window is measured, and the substantial ones are digested in the background,
    within the daily cap. ID may be left out when only one watch can be meant.

    \b
    Example:
      memrato watch start "why do my sessions run long?" --weeks 2
      memrato watch report
    """


@watch.command()
@click.argument("words", metavar="QUESTION", nargs=-1, required=True)
@click.option(
    "--weeks",
    type=click.IntRange(1, 52),
    metavar="N",
    help="How long it runs; 2 by default.",
)
@click.option(
    "--days", type=click.IntRange(1, 365), metavar="N", help="The same, in days."
)
@options.everywhere
@options.scope
@options.json
def start(
    words: tuple[str, ...],
    weeks: int | None,
    days: int | None,
    everywhere: bool,
    scope: str | None,
    as_json: bool,
) -> None:
    """Begin a watch over this project's sessions.

    \b
    Example:
      memrato watch start "where does the agent waste my time?" --weeks 3 --all
    """
    if weeks and days:
        raise click.UsageError("Give --weeks or --days, not both.")
    place = locate()
    covered = requested_access(place, everywhere=everywhere, scope=scope)
    length = timedelta(days=days) if days else timedelta(weeks=weeks or _DEFAULT_WEEKS)
    begun = records.start(" ".join(words), place, covered, length)
    if as_json:
        terminal.print_json(_as_json(begun))
    else:
        terminal.say(
            f"Started watch {begun.id}: {stats_view.subject(covered)}, {stats_view.period(begun.window)}."
        )
        terminal.say(
            f"For the numbers so far: memrato watch report {_named(begun, scope)}",
            "faint",
        )
    if backends.usual_model(place).uses_rules:
        terminal.warn(
            "With no model, the report has only numbers. See `memrato config get model.backend`."
        )


@watch.command("list")
@options.everywhere
@options.scope
@options.json
def list_(everywhere: bool, scope: str | None, as_json: bool) -> None:
    """List the watches that cover this project.

    \b
    Example:
      memrato watch list --all
    """
    watches = records.within(
        requested_access(locate(), everywhere=everywhere, scope=scope)
    )
    if as_json:
        terminal.print_json(list(map(_as_json, watches)))
        return
    for each in watches:
        details = f"{each.state:<8}  {stats_view.period(each.window)}  {shorten(each.question, 100)}"
        click.echo(f"{terminal.styled(each.id, 'accent')}  {terminal.styled(details)}")
    if not watches:
        terminal.say('No watch here. Begin one with: memrato watch start "QUESTION"')


@watch.command()
@_id_argument
@options.scope
@options.yes
@options.json
def report(name: str, scope: str | None, yes: bool, as_json: bool) -> None:
    """Print the newest watch's report, or its numbers so far. One whose time is up is finished first.

    \b
    Example:
      memrato watch report 4f9c2a
    """
    place, candidates = _candidates(name, scope)
    found = candidates[-1]
    is_due = found.state == "ended" and not final_report.lacks_model(place)
    _report(found, place, scope, as_json, finish_it=is_due, yes=yes)


@watch.command()
@_id_argument
@options.scope
@options.yes
@options.json
def finish(name: str, scope: str | None, yes: bool, as_json: bool) -> None:
    """End a watch now, and print its report. That takes one model call.

    \b
    Example:
      memrato watch finish
    """
    place, candidates = _candidates(name, scope)
    found = _only([each for each in candidates if not each.finished] or candidates[-1:])
    _report(found, place, scope, as_json, finish_it=not found.finished, yes=yes)


@watch.command()
@click.argument("name", metavar="ID")
@options.scope
def remove(name: str, scope: str | None) -> None:
    """Stop a watch without a report, or delete a finished one.

    \b
    Example:
      memrato watch remove 4f9c2a
    """
    final_report.remove(found := _only(_candidates(name, scope)[1]))
    terminal.say(f"Removed watch {found.id}: {found.question}")


def _candidates(name: str, scope: str | None) -> tuple[Place, list[Watch]]:
    covered = (
        widest_access(locate(), scope=scope)
        if name
        else requested_access(locate(), scope=scope)
    )
    found = [each for each in records.within(covered) if each.id.startswith(name)]
    if not found:
        which = f"has the id {name!r}" if name else "covers this project"
        raise MemratoError(
            f"No watch here {which}. `memrato watch list --all` names them."
        )
    return covered.place, found


def _only(candidates: list[Watch]) -> Watch:
    if len(candidates) > 1:
        ids = ", ".join(each.id for each in candidates)
        raise MemratoError(
            f"Several watches could be meant: {ids}. Give the id of one."
        )
    return candidates[0]


def _report(
    found: Watch,
    place: Place,
    scope: str | None,
    as_json: bool,
    *,
    finish_it: bool,
    yes: bool,
) -> None:
    surveyed = survey.take(found.access(place), found.window, OBSERVER)
    if finish_it:
        planned = study_request.plan(found.question, surveyed)
        if planned.has_model:
            study_view.announce(planned, surveyed, to_stderr=True)
            terminal.confirm("Go ahead?", yes, unattended=True)
        with terminal.spinner("Reading"):
            found = final_report.finish(found, surveyed.access.place, planned)
        surveyed = surveyed._replace(window=found.window)
    answer = found.answer and final_report.standing(found.answer, surveyed)
    if as_json:
        terminal.print_json(
            {
                **study_view.as_json(found.question, surveyed, answer),
                "watch": _as_json(found),
            }
        )
        return
    study_view.print_report(found.question, surveyed, answer, scope)
    if found.state == "ended":
        terminal.say(
            "\nThe findings need a model. Install Claude Code or set ANTHROPIC_API_KEY.",
            "warning",
        )
    elif not found.finished:
        terminal.say(
            f"\nStill running. For the findings now: memrato watch finish {_named(found, scope)}",
            "faint",
        )
    elif surveyed.sessions and not answer:
        terminal.say(
            "\nNo model read these sessions, so there are only the numbers.", "faint"
        )


def _named(found: Watch, scope: str | None) -> str:
    return found.id + f" --scope {scope}" * bool(scope)


def _as_json(found: Watch) -> dict[str, Any]:
    since, until = (
        datetime.fromtimestamp(each).astimezone().isoformat(timespec="seconds")
        for each in found.window
    )
    return {
        "id": found.id,
        "question": found.question,
        "state": found.state,
        "project": None if found.everywhere else found.origin,
        "since": since,
        "until": until,
    }
