import sys

import click

from memrato import config
from memrato.cli import options, terminal
from memrato.notes.stores import PERSONAL, Store
from memrato.sync import exclusions, push_check, run_sync, targets, unattended
from memrato.sync.exchange import Outcome
from memrato.sync.exclusions import Held
from memrato.system import folders
from memrato.text.strings import counted, one_line

_MOST_QUIET = 5


@click.command()
@click.argument("name", metavar="[STORE]", required=False)
@click.option(
    "--accept-rewrite",
    is_flag=True,
    help="After a force-push to STORE, drop here what it took out.",
)
@options.json
def sync(name: str | None, accept_rewrite: bool, as_json: bool) -> None:
    """Commit, pull and push one store, or every store that has a git remote.

    Edits from two machines are merged entry by entry. Where they collide, this machine's version is kept
    under conflicts/. A file that is marked local, or holds a secret or conflict markers, stays here. So
    does a <private> span, while the rest of its note goes.

    \b
    Example:
      memrato sync
      memrato sync personal --json
    """
    if accept_rewrite and not name:
        raise click.UsageError("Name the store whose history was rewritten.")
    chosen = run_sync.chosen(targets.here(), name)
    with terminal.spinner("Syncing"):
        outcomes = dict(
            zip(
                chosen,
                run_sync.sync_all(chosen, accept_rewrite=accept_rewrite),
                strict=True,
            )
        )
    for store in chosen:
        if outcomes[store].status == "login needed" and sys.stdin.isatty():
            outcomes[store] = run_sync.sync_store(
                store, terminal=True, accept_rewrite=accept_rewrite
            )
        unattended.mark_seen(store, outcomes[store])
        if not as_json:
            _show(store, outcomes[store])
    if as_json:
        terminal.print_json([outcome.as_json() for outcome in outcomes.values()])
    for problem in config.load().problems:
        terminal.warn(problem)
    if any(
        outcome.failed or (name and outcome.status == "skipped")
        for outcome in outcomes.values()
    ):
        sys.exit(1)


def _show(store: Store, outcome: Outcome) -> None:
    if outcome.failed:
        kept = (
            " Your changes are committed here, and go with the next sync."
            if outcome.committed
            else ""
        )
        terminal.error(f"{store.name} was not synced. {outcome.message}{kept}")
    else:
        terminal.say(f"{store.name}: {_summary(store, outcome)}")
    _show_held(outcome.held)
    if outcome.withdrawn:
        names = ", ".join(
            f"{one_line(path)} ({reason})" for path, reason in outcome.withdrawn
        )
        terminal.say(f"  taken out of unpushed commits: {names}", "warning")
        terminal.say(
            f"  Those commits became one. The originals are under {push_check.UNSENT}/.",
            "faint",
        )
    for copy in outcome.conflicts:
        terminal.say(
            f"  conflict: {one_line(folders.abbreviate(store.folder / copy))}",
            "warning",
        )
    if outcome.conflicts:
        terminal.say(
            "  Edits collided. Copy what you need back into the note, then delete the copy.",
            "faint",
        )


def _summary(store: Store, outcome: Outcome) -> str:
    if outcome.status == "skipped":
        return f"skipped. {outcome.message}"
    if outcome.status == "no remote":
        done = (
            f"committed {counted(outcome.committed, 'file')}; "
            if outcome.committed
            else ""
        )
        return f"{done}no remote. Give it one with `{_remedy(store)}`."
    counts = {"pulled": outcome.pulled, "pushed": outcome.pushed}
    moved = [
        f"{verb} {counted(count, 'file')}" for verb, count in counts.items() if count
    ]
    return f"{', '.join(moved) or 'up to date'}."


def _remedy(store: Store) -> str:
    if store.name == PERSONAL:
        return "memrato init --global --remote URL"
    if store.name == store.scope:
        return f"memrato scope add {store.name} --remote URL"
    return f"memrato store remove {store.name}`, then `memrato store add {store.name} DIR --git URL"


def _show_held(held: list[Held]) -> None:
    quiet = [each for each in held if each.reason in exclusions.BY_CHOICE]
    for path, reason in [
        each for each in held if each.reason not in exclusions.BY_CHOICE
    ]:
        terminal.say(f"  held back: {one_line(path)} ({reason})", "warning")
    for path, reason in quiet[:_MOST_QUIET]:
        terminal.say(f"  held back: {one_line(path)} ({reason})", "faint")
    if more := quiet[_MOST_QUIET:]:
        terminal.say(
            f"  and {len(more):,} more that are local, private or no notes; --json lists them",
            "faint",
        )
