"""One run: ask the model for a plan, check it, and carry it out as one commit."""

import os
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Literal

from memrato.errors import MemratoError
from memrato.model import call
from memrato.model.exchange import Model
from memrato.sync import local_commit, repository, run_sync, targets, unattended
from memrato.sync.clone import Clone, has_repository
from memrato.system import clock
from memrato.system.locks import Lock
from memrato.upkeep import (
    catalog,
    journal,
    past_runs,
    plan,
    request,
    schedule,
    undo_run,
)
from memrato.upkeep.apply_plan import AppliedPlan, apply_plan
from memrato.upkeep.contexts import UpkeepContext
from memrato.upkeep.journal import Journal
from memrato.upkeep.plan import Action
from memrato.upkeep.request import PlanRequest

_NEEDS_MODEL = (
    "Tidying needs a model: install Claude Code or set ANTHROPIC_API_KEY, "
    "and check `model.backend`."
)


class NotSynced(MemratoError):
    """Another machine may have filed the same notes already."""


@dataclass(frozen=True)
class Tidied:
    status: Literal["tidied", "planned", "unchanged", "not run"]
    message: str = ""
    """Why it was not run."""
    run: str | None = None
    commit: str | None = None
    actions: list[Action] = field(default_factory=list)
    skipped: list[Action] = field(default_factory=list)
    withheld: int = 0
    """How many inbox notes only the person can file: local, private or secret ones."""


def tidy(
    context: UpkeepContext,
    *,
    dry_run: bool = False,
    force: bool = False,
    scheduled: bool = False,
) -> Tidied:
    """Make one run, unless there is a reason not to.

    `force` overrides `maintain.min_hours`, the coordinator and a failed sync.
    """
    with Lock(context.state, wait=0):
        if not dry_run:
            undo_run.recover(context)
        if model_for(context).uses_rules:
            return Tidied("not run", _NEEDS_MODEL)
        if not dry_run and (force or schedule.is_coordinator(context.settings)):
            _sync_first(context, force)
        reason = None if force or dry_run else _reason_to_wait(context)
        if reason:
            return Tidied("not run", reason)
        _check_repository(context)
        return _run(context, dry_run, scheduled)


def model_for(context: UpkeepContext) -> Model:
    backend, _ = context.settings.backend([], context.store.scope or None)
    return context.settings.model(backend)


def _run(context: UpkeepContext, dry_run: bool, scheduled: bool) -> Tidied:
    cards = catalog.read(context.store)
    open_cards = catalog.open_to_upkeep(context, cards)
    undone = past_runs.undone_actions(context)
    asked = PlanRequest(context, open_cards, undone)
    actions = [] if asked.is_empty else _ask(context, asked)
    plan.check(actions, context.store, asked.limit)
    if scheduled:
        # Otherwise the next night could bring back what the person has just undone.
        actions = _without(actions, undone)
    if dry_run or not open_cards:
        tidied = _preview(context, asked, actions)
    else:
        tidied = _carry_out(context, asked, actions)
    withheld = sum(
        card.role == "inbox" and name not in open_cards for name, card in cards.items()
    )
    return replace(tidied, withheld=withheld)


def _without(actions: list[Action], undone: list[Action]) -> list[Action]:
    taken_back = {(each.action, each.source, each.section) for each in undone}
    return [
        each
        for each in actions
        if (each.action, each.source, each.section) not in taken_back
    ]


def _preview(
    context: UpkeepContext, asked: PlanRequest, actions: list[Action]
) -> Tidied:
    applied = apply_plan(context, asked, actions)
    return Tidied(
        "planned" if applied.edits else "unchanged",
        actions=applied.actions,
        skipped=applied.skipped,
    )


def _carry_out(
    context: UpkeepContext, asked: PlanRequest, actions: list[Action]
) -> Tidied:
    with Lock(context.store.folder):
        applied = apply_plan(context, asked, actions)
        if not applied.edits:
            return Tidied("unchanged", skipped=applied.skipped)
        run, commit = _write(context, applied)
    if _is_synced(context):
        unattended.sync([context.store], wait=0)
    return Tidied(
        "tidied",
        run=run,
        commit=commit,
        actions=applied.actions,
        skipped=applied.skipped,
    )


def _is_synced(context: UpkeepContext) -> bool:
    return targets.has_remote(context.store) and targets.was_asked_for(context.store)


def _sync_first(context: UpkeepContext, force: bool) -> None:
    if not _is_synced(context):
        return
    outcome = run_sync.sync_store(context.store)
    if outcome.failed and not force:
        raise NotSynced(
            "Upkeep waits for a sync, so that no note is filed twice. "
            f"{outcome.message} `maintain --force` goes on without."
        )


def _reason_to_wait(context: UpkeepContext) -> str | None:
    if not schedule.is_coordinator(context.settings):
        coordinator = context.settings["maintain.coordinator"]
        return f"Upkeep runs on {coordinator}. Pass --force to run it here."
    last = past_runs.last_run(context)
    if not last:
        return None
    when, hours = past_runs.time_of(last), context.settings["maintain.min_hours"]
    if abs((clock.now() - when).total_seconds()) >= hours * 3600:
        return None
    return (
        f"The last run was at {when:%Y-%m-%d %H:%M}, under {hours:g} hours ago. "
        "Pass --force to run."
    )


def _check_repository(context: UpkeepContext) -> None:
    """Raise now if nothing could be committed, before a model call is paid for."""
    clone = Clone(context.store)
    if has_repository(context.store.folder):
        clone.branch()


def _ask(context: UpkeepContext, asked: PlanRequest) -> list[Action]:
    reply = call.ask(
        model_for(context),
        purpose="maintain",
        project=context.store.folder,
        system=request.instructions(context),
        prompt=asked.text(),
        schema=plan.SCHEMA,
    )
    return plan.parse(reply.data)


def _write(context: UpkeepContext, applied: AppliedPlan) -> tuple[str, str | None]:
    """Write and commit the edits. Return the run's id and its commit."""
    clone, run = repository.prepare(context.store), past_runs.new_run()
    folders = {
        str(folder)
        for edit in applied.edits
        for folder in PurePosixPath(edit.name).parents
    }
    new_folders = sorted(
        folder for folder in folders if not os.path.isdir(clone.folder / folder)
    )
    lines = [past_runs.ledger_line(run, action) for action in applied.actions]
    try:
        with clone.writing():
            local_commit.commit(clone, undo_run.SAVE_MESSAGE)
            journal.begin(context, Journal(run, applied.edits, new_folders, lines))
            for edit in applied.edits:
                journal.replace(clone.folder, edit)
            message = past_runs.message(run, applied.actions)
            commit = local_commit.commit(clone, message).head
    finally:
        # This records the run if it was committed, and otherwise takes it back.
        undo_run.recover(context)
    return run, commit
