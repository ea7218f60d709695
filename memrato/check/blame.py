"""Who last wrote or confirmed each of the team's entries, and how long ago."""

import re
from dataclasses import dataclass
from datetime import datetime

from memrato.errors import MemratoError
from memrato.memory import confirmation, layers, layers_in_git
from memrato.project import Place
from memrato.proposals import outbox
from memrato.system import clock, files, git
from memrato.text.markdown.blocks import Block
from memrato.text.strings import comparable, one_line

_LINE = re.compile(
    r"(?m)^([0-9a-f]{40,64}) \d+ (\d+)(?: \d+)?\n"
    r"(?:author (.*)\n.*\nauthor-time (-?\d+)$)?"
)


@dataclass(frozen=True)
class Age:
    line: int
    section: str
    text: str
    author: str | None = None
    """None for an entry that is not committed, or that a shallow clone cannot trace."""
    date: str | None = None
    days: int | None = None
    stale: bool = False
    confirmed: bool = False
    shallow: bool = False
    """Whether the history ends too soon, so that the entry may be older than `date`."""


@dataclass(frozen=True)
class _Commit:
    id: str
    author: str
    time: int


def ages(place: Place) -> list[Age]:
    layer = layers.require(place, layers.PROJECT)
    if not place.repository:
        raise MemratoError(
            "Authors and dates come from git, "
            "and this project is not in a git repository."
        )
    commits = _commits_by_line(place)
    shallow_commits = files.read_text(place.repository.common / "shallow").split()
    found = []
    for entry in layer.read().entries:
        latest = _latest_commit(entry, commits)
        found.append(_age(entry, latest, shallow_commits, place.config["stale_days"]))
    return found


def stale(place: Place, found: list[Age]) -> list[Age]:
    """The stale entries, oldest first, but for those in the person's pull request."""
    waiting = {
        comparable(item.change.target)
        for item in outbox.load(place).at("merged", "sent", "unsent")
    }
    due = [age for age in found if age.stale and comparable(age.text) not in waiting]
    return sorted(due, key=lambda age: age.date or "")


def _latest_commit(entry: Block, commits: dict[int, _Commit]) -> _Commit | None:
    """None if any of the entry's lines is not committed."""
    lines = range(entry.start + 1, entry.end + 1)
    if not all(line in commits for line in lines):
        return None
    return max((commits[line] for line in lines), key=lambda commit: commit.time)


def _age(
    entry: Block, commit: _Commit | None, shallow_commits: list[str], stale_days: int
) -> Age:
    if not commit:
        return Age(entry.start + 1, entry.section, entry.text)
    when = datetime.fromtimestamp(commit.time).astimezone()
    days = max((clock.now() - when).days, 0)
    shallow = commit.id in shallow_commits
    return Age(
        entry.start + 1,
        entry.section,
        entry.text,
        author=None if shallow else commit.author,
        date=f"{when:%Y-%m-%d}",
        days=days,
        stale=days > stale_days,
        confirmed=bool(confirmation.day(entry.raw)),
        shallow=shallow,
    )


def _commits_by_line(place: Place) -> dict[int, _Commit]:
    """The commit that last changed each line, apart from moves and white space."""
    top = layers_in_git.repo_of(place).folder
    path = layers_in_git.path_of(place, layers.PROJECT)
    text = layers.require(place, layers.PROJECT).text()
    if not (text and git.run(top, "cat-file", "-e", f"HEAD:{path}").ok):
        return {}
    # The text is piped in, since a sparse checkout may not have the file.
    blame = ("blame", "--porcelain", "-w", "-M10", "--contents", "-")
    result = git.run(top, *blame, "--", path, stdin=text, timeout=120)
    report = result.out
    if not result.ok:
        # `blame.ignoreRevsFile` is often set globally, to a file that is not here.
        report = git.output(
            top, *blame, "--no-ignore-revs-file", "--", path, stdin=text
        )
    commits: dict[str, _Commit] = {}
    lines = {}
    for name, line, author, time in _LINE.findall(report):
        if time:
            commits[name] = _Commit(name, one_line(author), int(time))
        if name.strip("0"):
            lines[int(line)] = commits[name]
    return lines
