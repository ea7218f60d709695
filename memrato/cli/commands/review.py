from contextlib import AbstractContextManager, nullcontext

import click

from memrato import project
from memrato.cli import options, terminal
from memrato.cli.dialogues import review_dialogue
from memrato.cli.views import proposal_view
from memrato.errors import MemratoError
from memrato.project import Place
from memrato.proposals import outbox, queue
from memrato.proposals.decide import Route
from memrato.proposals.examine import Examiner
from memrato.proposals.proposal import Proposal
from memrato.proposals.review import ContraryDecisions, decide_by_id
from memrato.system import folders, notices
from memrato.text.strings import counted, one_line


def _complete_id(
    _context: click.Context, _parameter: click.Parameter, start: str
) -> list[str]:
    pending = queue.pending(project.locate())
    return [proposal.id for proposal in pending if proposal.id.startswith(start)]


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...", shell_complete=_complete_id)
@click.option(
    "--list", "listing", is_flag=True, help="Print the proposals, and decide nothing."
)
@click.option(
    "--accept",
    multiple=True,
    metavar="ID...",
    shell_complete=_complete_id,
    help="Accept these, without asking.",
)
@click.option(
    "--reject",
    multiple=True,
    metavar="ID...",
    shell_complete=_complete_id,
    help="Reject these, without asking.",
)
@click.option(
    "--pr", is_flag=True, help="Send accepted team entries as a pull request."
)
@click.option(
    "--with-evidence", is_flag=True, help="Quote your sessions in the pull request."
)
@click.option(
    "--commit", is_flag=True, help="Commit accepted team entries, and nothing else."
)
@click.option(
    "--stale",
    is_flag=True,
    help="Go through old entries instead: confirm, edit or retire.",
)
@options.json
def review(
    ids: tuple[str, ...],
    listing: bool,
    accept: tuple[str, ...],
    reject: tuple[str, ...],
    pr: bool,
    with_evidence: bool,
    commit: bool,
    stale: bool,
    as_json: bool,
) -> None:
    """Accept or reject what was proposed, one proposal at a time.

    Only what you accept is written. A rejected proposal is not made again. With --pr
    your branch, index and files stay as they are, and a later run adds to the same pull
    request.

    \b
    Examples:
      memrato review
      memrato review --pr
      memrato review --stale --commit
      memrato review --list --json
      memrato review --accept 3fa4c1d2 9b07e55a
    """
    only_prints = listing or as_json
    _check_ids(ids, accept, reject)
    _check_modes(only_prints, bool(accept or reject), stale, pr or commit)
    route = _route(pr, commit, with_evidence)
    place = project.locate()
    if only_prints:
        _list(place, as_json)
        return
    with _delivery(place, route, with_evidence) as route:
        if stale:
            _ask_about_stale(place, route)
        elif accept or reject:
            # The ids that follow the first belong to the one option that was given.
            accept = accept + ids if accept else ()
            reject = reject + ids if reject else ()
            _decide_by_id(place, accept, reject, route)
        else:
            _ask_about_each(place, route)


def _check_ids(
    ids: tuple[str, ...], accept: tuple[str, ...], reject: tuple[str, ...]
) -> None:
    if ids and bool(accept) == bool(reject):
        raise click.UsageError(
            "Put --accept or --reject before the ids; with both, before each id."
        )


def _check_modes(only_prints: bool, by_id: bool, stale: bool, delivers: bool) -> None:
    if only_prints and stale:
        raise click.UsageError(
            "`memrato status --blame` lists the stale entries, and takes --json."
        )
    if only_prints and (by_id or delivers):
        raise click.UsageError(
            "--list and --json only print. Give the other options without them."
        )
    if stale and by_id:
        raise click.UsageError(
            "--stale asks about entries, which have no ids. "
            "Leave out --accept and --reject."
        )


def _route(pr: bool, commit: bool, with_evidence: bool) -> Route:
    if pr and commit:
        raise click.UsageError("Give either --pr or --commit.")
    if with_evidence and not pr:
        raise click.UsageError("--with-evidence goes with --pr.")
    if pr:
        return "pr"
    return "commit" if commit else "file"


def _ask_about_stale(place: Place, route: Route) -> None:
    # Imported late, as are the pull requests below: a plain review starts faster.
    from memrato.cli.dialogues import review_stale

    review_stale.walk(place, route)


def _ask_about_each(place: Place, route: Route) -> None:
    pending = _pending(place)
    if not pending:
        _say_nothing_waits(place)
        return
    review_dialogue.ask_about(place, pending, route)


def _say_nothing_waits(place: Place) -> None:
    terminal.say("Nothing to review.")
    if not (place.project or place.is_before_init):
        terminal.hint(
            "This folder is in no project. "
            "A project's proposals are reviewed inside it."
        )
        return
    waiting = len(queue.pending(place.outside))
    if waiting:
        terminal.hint(
            f"{counted(waiting, 'proposal')} from outside any project: "
            f"run `memrato review` in {folders.abbreviate(place.personal_folder)}."
        )


def _list(place: Place, as_json: bool) -> None:
    pending = _pending(place)
    examiner = Examiner(place, pending)
    if as_json:
        terminal.print_json(
            [proposal_view.as_json(examiner.examine(each)) for each in pending]
        )
        return
    for proposal in pending:
        proposal_view.show(examiner.examine(proposal), proposal.id)
    if not pending:
        _say_nothing_waits(place)


def _delivery(
    place: Place, route: Route, with_evidence: bool
) -> AbstractContextManager[Route]:
    if route == "file":
        return nullcontext(route)
    from memrato.cli.dialogues import review_delivery

    return review_delivery.by(place, route, with_evidence)


def _pending(place: Place) -> list[Proposal]:
    _wait_for_distilling(place)
    _follow_pull_request(place)
    return queue.pending(place)


def _follow_pull_request(place: Place) -> None:
    """A pull request that was closed puts its proposals back in the queue."""
    try:
        if not outbox.load(place).is_away:
            return
        from memrato.pull_requests import pr_status

        with terminal.spinner(
            "Looking at your memory pull request (Ctrl-C to review without it)"
        ):
            news = pr_status.catch_up(place)
    except KeyboardInterrupt:
        return
    except MemratoError as error:
        terminal.warn(f"Your memory pull request was not looked at. {error}")
        return
    for line in news:
        click.echo(terminal.styled(line, "accent"), err=True)


def _wait_for_distilling(place: Place) -> None:
    # Imported late: they would add a tenth to `--accept`, which waits for nothing.
    from memrato.background import sessions
    from memrato.learning import jobs

    try:
        with terminal.spinner(
            "Distilling the last session (Ctrl-C to review without it)"
        ):
            sessions.finish_recent(place)
    except KeyboardInterrupt:
        terminal.warn("Stopped waiting. That session's proposals will come later.")
    except MemratoError as error:
        terminal.warn(str(error))
    held = jobs.why_held(job.held for job in jobs.waiting(place))
    for problem in [*notices.failures(place.state), *held]:
        terminal.warn(problem)


def _decide_by_id(
    place: Place, accept: tuple[str, ...], reject: tuple[str, ...], route: Route
) -> None:
    try:
        decisions = decide_by_id(place, accept, reject, route)
    except ContraryDecisions as error:
        raise click.UsageError(str(error)) from error
    for decision in decisions:
        edit = decision.edit
        fate = f"Accepted for {edit.layer.label}" if edit else "Rejected"
        entry = one_line(decision.proposal.change.markdown)
        terminal.say(f"{fate}: {entry}", "faint")
    review_dialogue.summarise(place, decisions)
