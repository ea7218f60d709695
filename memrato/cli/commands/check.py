import os
import sys
from pathlib import Path

import click

from memrato import project
from memrato.check import fixes, run_check
from memrato.check.findings import Finding
from memrato.check.run_check import Report
from memrato.cli import options, terminal
from memrato.project import Place
from memrato.text.secrets import redact
from memrato.text.strings import counted, one_line

_PROPERTY_ESCAPES = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


@click.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--all", "instructions", is_flag=True, help="Check CLAUDE.md and AGENTS.md too."
)
@click.option(
    "--base",
    metavar="REF",
    default="",
    help="Report only what has broken since this branch left REF.",
)
@click.option(
    "--propose",
    is_flag=True,
    help="Queue a fix for each entry that cites something dead.",
)
@click.option("--github", is_flag=True, help="Print annotations for GitHub Actions.")
@options.json
def check(
    files: tuple[Path, ...],
    instructions: bool,
    base: str,
    propose: bool,
    github: bool,
    as_json: bool,
) -> None:
    """Find entries that cite a path, script, target, dependency or version that the code has outgrown.

    It also finds secrets, conflict markers and an exceeded budget, and exits 1 for any of these.
    Duplicates and contradictions are warnings. FILES are checked in place of the project's memory.

    \b
    Examples:
      memrato check
      memrato check --propose
      memrato check CLAUDE.md AGENTS.md
      memrato check --base origin/main --github
    """
    if github and as_json:
        raise click.UsageError("Give --github or --json, not both.")
    place = project.locate()
    with terminal.spinner("Reading the history"):
        report = run_check.check(place, files, instructions, base)
    queued = fixes.queue_fixes(place, report.findings) if propose else []
    if as_json:
        terminal.print_json(
            {
                "files": [_name(source.path) for source in report.documents],
                "findings": list(map(_as_json, report.findings)),
                "unchecked": report.gaps,
                "proposed": [proposal.id for proposal in queued],
            }
        )
    else:
        if github:
            _annotate(place, report)
        else:
            _show(report)
        _summarise(report, base, len(queued) if propose else None)
    sys.exit(1 if any(finding.fails for finding in report.findings) else 0)


def _name(path: Path, start: Path | None = None) -> str:
    return one_line(Path(os.path.relpath(path, start)).as_posix())


def _as_json(finding: Finding) -> dict[str, object]:
    return {
        "file": _name(finding.source.path),
        "line": finding.line,
        "kind": finding.kind,
        "severity": "error" if finding.fails else "warning",
        "message": finding.message,
        "entry": redact(finding.block.text) if finding.block else "",
        "replacement": finding.replacement,
    }


def _show(report: Report) -> None:
    for finding in report.findings:
        line = f"{_name(finding.source.path)}:{finding.line}: {'' if finding.fails else 'warning: '}"
        terminal.say(
            line + one_line(finding.message), "plain" if finding.fails else "warning"
        )
    for gap in report.gaps:
        terminal.warn(gap)


def _annotate(place: Place, report: Report) -> None:
    for finding in report.findings:
        file = _name(
            finding.source.path, place.repository.root if place.repository else None
        )
        where = f"file={file.translate(_PROPERTY_ESCAPES)},line={finding.line},title=memrato {finding.kind}"
        terminal.say(
            f"::{'error' if finding.fails else 'warning'} {where}::{_escaped(finding.message)}"
        )
    for gap in report.gaps:
        terminal.say(f"::warning title=memrato::{_escaped(gap)}")


def _escaped(message: str) -> str:
    return one_line(message).replace("%", "%25")


def _summarise(report: Report, base: str, queued: int | None) -> None:
    errors = sum(finding.fails for finding in report.findings)
    warnings = len(report.findings) - errors
    entries = counted(
        sum(len(document.entries) for document in report.documents.values()),
        "entry",
        "entries",
    )
    summary = counted(errors, "problem") if errors else "No problems"
    summary += f", {counted(warnings, 'warning')}" * bool(
        warnings
    ) + f" since {base}" * bool(base)
    terminal.say(f"{summary} in {entries}.", "bad" if errors else "good")
    fixable = sum(map(fixes.can_be_proposed, report.findings))
    if queued is None:
        if fixable:
            terminal.say("`memrato check --propose` queues fixes for review.", "faint")
        return
    if queued:
        terminal.say(
            f"Proposed {counted(queued, 'fix', 'fixes')}. Run `memrato review`.",
            "accent",
        )
    elif fixable:
        terminal.say("The fixes are already pending, or were rejected.")
    if errors > fixable:
        terminal.say(
            f"{counted(errors - fixable, 'problem')} must be fixed in the file itself."
        )
