from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from memrato.archive.access import cross
from memrato.cli import options, terminal
from memrato.clients.agent_session import in_agent_session
from memrato.errors import MemratoError
from memrato.project import Place, locate
from memrato.system import files, folders
from memrato.text.strings import counted
from memrato.upkeep import report, targets
from memrato.upkeep.report import Report

if TYPE_CHECKING:
    from memrato.upkeep.run_upkeep import Tidied

_SHOWN = 10
_QUICK_NOTES = 500
_KINDS = {
    "conflicts": ("Conflicts", ": "),
    "unreadable": ("Unreadable", ": "),
    "broken_links": ("Broken links", " → "),
    "duplicates": ("Duplicates", " ≈ "),
    "stale": ("Stale", ", from "),
    "cross_links": ("Could link to each other", " ↔ "),
}


@click.command()
@click.option(
    "--report",
    "only_report",
    is_flag=True,
    help="Only the report: no model, no change.",
)
@click.option(
    "--dry-run", is_flag=True, help="Ask the model, show its plan, and change nothing."
)
@click.option(
    "--undo", is_flag=True, help="Take back the last run. Later edits are kept."
)
@click.option("--log", is_flag=True, help="List what past runs on this machine did.")
@click.option(
    "--edit-prompt", is_flag=True, help="Edit the instructions that the model gets."
)
@click.option(
    "-f",
    "--force",
    is_flag=True,
    help="Run despite min_hours, the coordinator or a failed sync.",
)
@options.scope
@options.json
def maintain(scope: str | None, force: bool, as_json: bool, **modes: bool) -> None:
    """Tidy the personal store, or inside a scope that scope's notes, and report what needs your eye.

    The report lists stale notes, duplicates, broken links, possible cross-links and sync conflicts. With a
    model, a run also files the inbox, archives finished projects, rolls up old daily notes, merges
    duplicates and repairs the index. It deletes nothing, and is one commit. Memory files such as project.md
    are never edited: it proposes to retire their repeated entries.

    \b
    Example:
      memrato maintain --dry-run
      memrato maintain
      memrato maintain --undo
      memrato config set maintain.daily_at 03:00
    """
    if sum(modes.values()) > 1:
        raise click.UsageError(
            "Give only one of --report, --dry-run, --undo, --log and --edit-prompt."
        )
    place = locate() if scope is None else cross(locate(), scope)
    if in_agent_session() and not modes["only_report"]:
        raise MemratoError(
            "An agent's session may use only --report. Run this in a terminal of your own."
        )
    if modes["undo"]:
        _undo(place, as_json)
    elif modes["log"]:
        _log(place, as_json)
    elif modes["edit_prompt"]:
        _edit_prompt(place)
    elif modes["only_report"] and as_json:
        terminal.print_json(asdict(_report(place)))
    elif modes["only_report"]:
        _show_report(_report(place))
    else:
        _run(place, modes["dry_run"], force, as_json)


def _report(place: Place) -> Report:
    return report.of(place, with_local=not in_agent_session(), progress=_progress)


def _progress(names: Sequence[str]) -> Iterable[str]:
    return (
        terminal.progress(names, "Reading notes")
        if len(names) > _QUICK_NOTES
        else names
    )


def _run(place: Place, dry_run: bool, force: bool, as_json: bool) -> None:
    from memrato.upkeep import duplicate_entries, run_upkeep

    found = _report(place)
    proposals = duplicate_entries.propose(place, dry_run=dry_run)
    try:
        with terminal.spinner("Tidying"):
            tidied = run_upkeep.tidy(targets.of(place), dry_run=dry_run, force=force)
    except MemratoError:
        if not as_json:
            _show_report(found)
        raise
    found = _report(place) if tidied.status == "tidied" else found
    if as_json:
        terminal.print_json(
            {**asdict(found), "upkeep": asdict(tidied), "proposals": len(proposals)}
        )
        return
    _show_report(found)
    terminal.say()
    _show_run(
        tidied,
        "" if place.scope == locate().scope else f" --scope {place.scope or 'none'}",
    )
    if proposals:
        repeats = counted(
            len(proposals), "repeated memory entry", "repeated memory entries"
        )
        text = (
            f"Would propose to retire {repeats}."
            if dry_run
            else f"Proposed to retire {repeats}."
        )
        terminal.say(text + ("" if dry_run else " Run `memrato review`."), "accent")


def _show_report(found: Report) -> None:
    inbox = f", {found.inbox:,} in the inbox" if found.inbox else ""
    verdict = (
        "" if any(found.totals.values()) else " Nothing is stale, doubled or broken."
    )
    terminal.say(
        f"{found.store}: {counted(found.notes, 'note')}{inbox}.{verdict}", "strong"
    )
    for kind, (title, joint) in _KINDS.items():
        if total := found.totals[kind]:
            terminal.say(
                f"\n{title} ({total:,})",
                "accent" if kind == "cross_links" else "warning",
            )
            for finding in found.findings[kind][:_SHOWN]:
                terminal.say(f"  {finding.note}{joint}{finding.detail}")
            if total > _SHOWN:
                terminal.say(
                    "  … `memrato maintain --report --json` lists them all.", "faint"
                )


def _show_run(tidied: "Tidied", scope: str) -> None:
    for action in tidied.actions:
        click.echo(
            f"  {terminal.styled(str(action))}  {terminal.styled(action.reason, 'faint')}".rstrip()
        )
    for action in tidied.skipped:
        terminal.say(f"  skipped: {action}: {action.reason}", "warning")
    changes = counted(len(tidied.actions), "change")
    endings = {
        "tidied": f"Made {changes} in one commit. `memrato maintain --undo{scope}` takes it back.",
        "planned": f"Would make {changes}. Nothing was written.",
        "unchanged": "Nothing was changed.",
        "not run": tidied.message,
    }
    terminal.say(
        endings[tidied.status], "good" if tidied.status == "tidied" else "plain"
    )
    if tidied.withheld:
        left = counted(tidied.withheld, "inbox note")
        terminal.say(
            f"Left for you to file: {left}, local, private or secret, that no model sees.",
            "faint",
        )


def _undo(place: Place, as_json: bool) -> None:
    from memrato.upkeep import past_runs, undo_run

    undone = undo_run.undo(targets.of(place))
    if as_json:
        terminal.print_json(asdict(undone))
        return
    when = f"{past_runs.time_of(undone.run):%Y-%m-%d %H:%M}"
    terminal.say(
        f"Undid the run of {when}: {counted(len(undone.restored), 'file')} put back.",
        "good",
    )
    for name in undone.kept:
        terminal.say(f"  {name} has changed since, and stays as it is.", "warning")
    for name in undone.set_aside:
        terminal.say(f"  An earlier version is in {name}.", "warning")


def _log(place: Place, as_json: bool) -> None:
    from memrato.upkeep import past_runs

    here = targets.of(place)
    lines = past_runs.ledger(here)
    if as_json:
        terminal.print_json(lines)
        return
    for line in lines:
        action = past_runs.action_of(line)
        undo = f"undo the run of {past_runs.time_of(line['run']):%Y-%m-%d %H:%M}"
        text = f"{line['at'][:16].replace('T', ' ')}  {undo if action.action == 'undo' else action}"
        click.echo(
            f"{terminal.styled(text)}  {terminal.styled(action.reason, 'faint')}".rstrip()
        )
    ledger = f"The ledger is {folders.abbreviate(past_runs.ledger_path(here))}."
    terminal.say(
        ledger if lines else "Upkeep has changed nothing on this machine.", "faint"
    )


def _edit_prompt(place: Place) -> None:
    from memrato.upkeep import request

    path = request.own_prompt(targets.of(place))
    edited = click.edit(
        files.read_text(path) or request.default_instructions(), extension=".md"
    )
    if edited is None:
        terminal.say("The instructions are unchanged.")
        return
    files.write(path, edited)
    terminal.say(
        f"Saved {folders.abbreviate(path)}. Delete it to go back to the built-in instructions."
    )
