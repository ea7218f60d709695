"""Charts in SVG. Widths are percentages, to fit any screen without scaling text."""

import math
from datetime import date
from xml.etree.ElementTree import Element

from memrato.insights import measures
from memrato.insights.measures import Measure
from memrato.insights.page.elements import tag
from memrato.insights.usage import Figures

_TOP, _BASE, _HEIGHT = 8, 108, 128
_LABELS = 4


def weekly(
    measure: Measure, weeks: list[date], figures: dict[date, Figures]
) -> Element:
    most = max(measure.value(figures.get(week)) for week in weeks)
    ceiling = _ceiling(most, measure)
    write = measures.duration if measure is measures.ACTIVE else measures.compact
    parts = []
    for level in (0, ceiling // 2, ceiling):
        y = f"{_BASE - (_BASE - _TOP) * level / ceiling:.0f}"
        parts.append(tag("line.grid", x1="0", x2="100%", y1=y, y2=y))
        parts.append(tag("text.level", write(level) if level else "0", x="-7", y=y))
    step = 100 / len(weeks)
    for number, week in enumerate(weeks):
        parts += _bars(measure, week, figures.get(week), ceiling, number * step, step)
        if number % math.ceil(len(weeks) / _LABELS) == 0:
            x = f"{(number + 0.5) * step:.2f}%"
            parts.append(tag("text.week", measures.day(week), x=x, y=str(_HEIGHT - 3)))
    label = f"{measure.name} by week, at most {measure.write(most)}"
    return tag(
        "div.plot",
        tag(
            "svg",
            *parts,
            width="100%",
            height=str(_HEIGHT),
            role="img",
            aria_label=label,
        ),
    )


def share(value: int, most: int, failed: int = 0) -> Element:
    """A bar for a table's row, whose numbers stand beside it."""
    bars = (
        tag(kind, width=f"{max(100 * part / most, 0.8):.1f}%", height="8", rx="2")
        for kind, part in (("rect.bar", value), ("rect.failed", failed))
        if part
    )
    return tag("svg", *bars, width="100%", height="8", aria_hidden="true")


def _bars(
    measure: Measure,
    week: date,
    figures: Figures | None,
    ceiling: int,
    left: float,
    width: float,
) -> list[Element]:
    """Draw a week's bar. The calls that failed are drawn over all calls."""
    drawn = {"rect.bar": measure}
    if measure is measures.CALLS:
        drawn["rect.failed"] = measures.FAILURES
    bars = []
    for kind, each in drawn.items():
        value = each.value(figures)
        if not value:
            continue
        height = max((_BASE - _TOP) * value / ceiling, 1.5)
        hint = f"{each.name} in the week of {measures.dated(week)}: {each.write(value)}"
        bar = tag(
            kind,
            tag("title", hint),
            x=f"{left + 0.12 * width:.2f}%",
            width=f"{0.76 * width:.2f}%",
            y=f"{_BASE - height:.1f}",
            height=f"{height:.1f}",
            rx="1.5",
        )
        bars.append(bar)
    return bars


def _ceiling(most: int, measure: Measure) -> int:
    """Return a round number that is no smaller, and whose half is round too."""
    unit = 1
    if measure is measures.ACTIVE:
        unit = 3600 if most > 3600 else 60
    half = max(most / unit / 2, 1)
    power = int(10 ** math.floor(math.log10(half)))
    round_numbers = [int(step * power) for step in (1, 1.5, 2, 3, 4, 5, 6, 8, 10)]
    return 2 * unit * min(number for number in round_numbers if number >= half)
