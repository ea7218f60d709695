import shutil
import sys
from collections.abc import Iterator
from dataclasses import asdict

import click

from memrato import project
from memrato.accounts import backends
from memrato.cli import options, terminal
from memrato.cli.dialogues import second_copies
from memrato.cli.views import wiring_view
from memrato.doctor import data_checks, wiring_checks
from memrato.doctor.diagnosis import Diagnosis
from memrato.errors import MemratoError
from memrato.injection import tokens
from memrato.project import Place, consent
from memrato.pull_requests import merge_driver
from memrato.status import overview
from memrato.system import git, log
from memrato.wiring import claude_start_hooks
from memrato.wiring.site import Site

_OLDEST_GIT = (2, 30)
_MARKS: dict[str, tuple[str, terminal.Tone]] = {
    "ok": ("✓", "good"),
    "warning": ("!", "warning"),
    "problem": ("✗", "bad"),
}


@click.command()
@options.json
def doctor(as_json: bool) -> None:
    """Run the wired hooks as your agent does, check the set-up, and say how to fix what is wrong.

    Exits 1 if there is a problem; warnings alone exit 0.

    \b
    Example:
      memrato doctor
    """
    place = project.locate(despite_problems=True)
    if not as_json and claude_start_hooks.wired_parts(place):
        second_copies.offer_to_remove(Site(place, place.project))
    with terminal.spinner("Checking"):
        findings = list(_findings(place))
    healthy = all(finding.status != "problem" for finding in findings)
    if as_json:
        terminal.print_json({"ok": healthy, "findings": list(map(asdict, findings))})
    else:
        for finding in findings:
            click.echo(
                f"{terminal.styled(*_MARKS[finding.status])} {terminal.styled(finding.detail)}"
            )
            if finding.remedy:
                terminal.say(f"  {finding.remedy}", "accent")
    sys.exit(0 if healthy else 1)


def _findings(place: Place) -> Iterator[Diagnosis]:
    for problem in place.config.problems:
        yield Diagnosis(
            "config", "problem", problem, "Nothing is distilled until this is fixed."
        )
    yield _vocabulary()  # First, since it changes what fits the budget.
    yield from wiring_checks.diagnose(place)
    if consent.opted_in_since(place):
        yield _backend(place)
    standing = overview.of(place)
    for line in standing.kept_here:
        yield Diagnosis("sync", "ok", line)
    for problem in standing.problems:
        yield Diagnosis("memory", "problem", problem, f"The log is {log.path()}")
    if place.project and place.repository and not merge_driver.is_installed(place):
        yield Diagnosis(
            "git",
            "warning",
            "git merges the memory line by line here.",
            "Run `memrato init`.",
        )
    if git.version() < _OLDEST_GIT:
        yield Diagnosis(
            "git",
            "warning",
            "git is missing, or older than 2.30.",
            "Install a newer one.",
        )
    for problem, remedy in data_checks.findings(place):
        yield Diagnosis("personal", "problem", problem, remedy)


def _vocabulary() -> Diagnosis:
    try:
        tokens.fetch_vocabulary()
    except MemratoError as error:
        remedy = "Run this online without MEMRATO_OFFLINE, or set TIKTOKEN_CACHE_DIR to a folder that has it."
        return Diagnosis("tokens", "warning", f"Tokens are estimated. {error}", remedy)
    return Diagnosis("tokens", "ok", "Tokens are counted with tiktoken.")


def _backend(place: Place) -> Diagnosis:
    model = backends.usual_model(place)
    otherwise = "or run `memrato config set model.backend auto`."
    if model.backend == "claude" and not shutil.which("claude"):
        return Diagnosis(
            "backend",
            "problem",
            "The backend `claude` is not on PATH.",
            f"Install it, {otherwise}",
        )
    if model.backend == "api" and not model.account.suits_the_api:
        return Diagnosis(
            "backend",
            "problem",
            "The backend `api` has no key.",
            f"Set ANTHROPIC_API_KEY, {otherwise}",
        )
    return Diagnosis("backend", "ok", wiring_view.what_leaves(model))
