"""Figures for the terminal and for `--json`. `stats`, `ask` and `watch` show them alike."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import click

from memrato.archive.access import Access
from memrato.cli import terminal
from memrato.insights import measures
from memrato.insights.corrections import Correction
from memrato.insights.usage import Activity, Window, project_labels
from memrato.text.strings import counted, one_line, shorten

_BLOCKS = "·▁▂▃▄▅▆▇█"
_TREND_WEEKS, _LEAST_WEEKS, _LISTED_WEEKS, _PROJECT_WEEKS = 26, 2, 8, 8
_MOST_PROJECTS, _MOST_TOOLS, _MOST_CITED = 10, 6, 3
_NAME_WIDTH = 16


def subject(access: Access) -> str:
    place = access.place
    if not access.everywhere:
        return place.identity.name or str(place.identity)
    if place.scope:
        return f"All projects of {place.scope}"
    return "All projects without a scope" if place.config["scopes"] else "All projects"


def period(window: Window) -> str:
    if not window.since:
        return "All time"
    start = f"{datetime.fromtimestamp(window.since):%Y-%m-%d}"
    if math.isinf(window.until):
        return f"Since {start}"
    return f"{start} to {datetime.fromtimestamp(window.until):%Y-%m-%d}"


def print_totals(usage: Activity) -> None:
    weeks = usage.recent_weeks(_TREND_WEEKS, _LEAST_WEEKS)
    totals = [measure.shown(usage.total) for measure in measures.ALL]
    width = max(map(len, totals))
    terminal.say(
        f"{'':<20}{'':>{width}}  by week, {measures.day(weeks[0])} to {measures.dated(weeks[-1])}",
        "faint",
    )
    for measure, total in zip(measures.ALL, totals, strict=True):
        trend = _sparkline([measure.value(usage.weeks.get(week)) for week in weeks])
        click.echo(f"  {measure.name:<18}{total:>{width}}  {trend}")


def print_weeks(usage: Activity) -> None:
    listed = list(usage.weeks.items())[-_LISTED_WEEKS:]
    rows = [
        [week.isoformat(), *(each.shown(figures) for each in measures.ALL)]
        for week, figures in listed
    ]
    _table(
        ["Week of", *(each.heading for each in measures.ALL)], rows, len(usage.weeks)
    )


def print_projects(usage: Activity) -> None:
    labels, weeks = (
        project_labels(usage.projects),
        usage.recent_weeks(_PROJECT_WEEKS, _PROJECT_WEEKS),
    )
    columns = [each for each in measures.ALL if each is not measures.COMPACTIONS]
    rows = [
        [
            _name(labels[project]),
            *(each.shown(figures) for each in columns),
            _sparkline(
                [
                    measures.SESSIONS.value(usage.project_weeks.get((project, week)))
                    for week in weeks
                ]
            ),
        ]
        for project, figures in list(usage.projects.items())[:_MOST_PROJECTS]
    ]
    _table(
        ["Project", *(each.heading for each in columns), f"{len(weeks)} weeks"],
        rows,
        len(labels),
    )


def print_tools(usage: Activity) -> None:
    rows = [
        [_name(name), f"{calls:,}", f"{failed:,}", measures.percent(failed, calls)]
        for name, calls, failed in usage.tools[:_MOST_TOOLS]
    ]
    _table(["Tool", "Calls", "Failed", "Rate"], rows, len(usage.tools))


def print_corrections(corrections: list[Correction]) -> None:
    if corrections:
        terminal.say("\nCorrections you keep repeating", "strong")
    for each in corrections:
        ids = " ".join(session.short_id for session in each.sessions[:_MOST_CITED])
        terminal.say(f'  "{shorten(each.text, 150)}"')
        terminal.say(
            f"    in {counted(len(each.sessions), 'session')}, lately {ids}", "faint"
        )


def as_json(usage: Activity, corrections: list[Correction]) -> dict[str, Any]:
    return {
        **usage.total._asdict(),
        "weeks": [
            {"week": week, **figures._asdict()} for week, figures in usage.weeks.items()
        ],
        "projects": [
            {"project": name, **figures._asdict()}
            for name, figures in usage.projects.items()
        ],
        "tools": [tool._asdict() for tool in usage.tools],
        "corrections": [
            {
                "text": each.text,
                "times": each.times,
                "sessions": [session.id for session in each.sessions],
            }
            for each in corrections
        ],
    }


def _sparkline(values: Sequence[int]) -> str:
    most = max(values) or 1
    return terminal.styled(
        "".join(_BLOCKS[math.ceil(8 * value / most)] for value in values), "accent"
    )


def _name(text: str) -> str:
    """Long names of folders and tools differ at their ends."""
    name = one_line(text)
    return name if len(name) <= _NAME_WIDTH else "…" + name[1 - _NAME_WIDTH :]


def _table(headings: list[str], rows: list[list[str]], of: int) -> None:
    """`of` is how many rows there would be in all."""
    if not rows:
        return
    lines = [headings, *([f"  {row[0]}", *row[1:]] for row in rows)]
    widths = [
        max(len(click.unstyle(cell)) for cell in column)
        for column in zip(*lines, strict=True)
    ]
    first, *others = (
        "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])])
        for line in lines
    )
    terminal.say(f"\n{first}", "strong")
    click.echo("\n".join(others))
    if of > len(rows):
        terminal.say(f"  and {of - len(rows):,} more in --json", "faint")
