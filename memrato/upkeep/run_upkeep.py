"""One run: ask the model for a plan, check it, and carry it out as one commit."""

import os
from dataclasses import dataclass, field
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
from memrato.upkeep.apply_plan import Organised, organise
from memrato.upkeep.journal import Journal
from memrato.upkeep.plan import Action
from memrato.upkeep.request import Request
from memrato.upkeep.targets import Side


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
    """Inbox notes that are local or private or hold a secret, which only the person can file."""


def tidy(
    side: Side, *, dry_run: bool = False, force: bool = False, scheduled: bool = False
) -> Tidied:
    """`force` passes the throttle, the coordinator and a failed sync, and nothing else."""
    with Lock(side.state, wait=0):
        if not dry_run:
            undo_run.recover(side)
        if reason := _without_model(side):
            return Tidied("not run", reason)
        if not dry_run and (force or schedule.is_coordinator(side.settings)):
            _sync_first(side, force)
        if not (force or dry_run) and (reason := _held_off(side)):
            return Tidied("not run", reason)
        _check_repository(side)
        cards = catalog.read(side.store)
        open_cards = catalog.open_to_upkeep(side, cards)
        withheld = sum(
            card.role == "inbox" and name not in open_cards
            for name, card in cards.items()
        )
        undone = past_runs.undone_actions(side)
        asked = Request(side, open_cards, undone)
        actions = [] if asked.is_empty else _ask(side, asked)
        plan.check(actions, side.store, asked.limit)
        if (
            scheduled
        ):  # Otherwise the next night could bring back what the person has just undone.
            taken_back = {
                (action.action, action.source, action.section) for action in undone
            }
            actions = [
                each
                for each in actions
                if (each.action, each.source, each.section) not in taken_back
            ]
        if dry_run or not open_cards:
            found = organise(side, asked, actions)
            status: Literal["planned", "unchanged"] = (
                "planned" if found.edits else "unchanged"
            )
            return Tidied(
                status, actions=found.actions, skipped=found.skipped, withheld=withheld
            )
        with Lock(side.store.folder):
            found = organise(side, asked, actions)
            if not found.edits:
                return Tidied("unchanged", skipped=found.skipped, withheld=withheld)
            run, commit = _write(side, found)
        if _is_synced(side):
            unattended.sync([side.store], wait=0)
        return Tidied("tidied", "", run, commit, found.actions, found.skipped, withheld)


def model_for(side: Side) -> Model:
    backend, _ = side.settings.backend([], side.store.scope or None)
    return side.settings.model(backend)


def _without_model(side: Side) -> str:
    if not model_for(side).uses_rules:
        return ""
    return "Tidying needs a model: install Claude Code or set ANTHROPIC_API_KEY, and check `model.backend`."


def _is_synced(side: Side) -> bool:
    return targets.has_remote(side.store) and targets.was_asked_for(side.store)


def _sync_first(side: Side, force: bool) -> None:
    if (
        _is_synced(side)
        and (outcome := run_sync.sync_store(side.store)).failed
        and not force
    ):
        raise NotSynced(
            f"Upkeep waits for a sync, so that no note is filed twice. {outcome.message} "
            "`maintain --force` goes on without."
        )


def _held_off(side: Side) -> str:
    if not schedule.is_coordinator(side.settings):
        return f"Upkeep runs on {side.settings['maintain.coordinator']}. Pass --force to run it here."
    if last := past_runs.last_run(side):
        when, hours = past_runs.time_of(last), side.settings["maintain.min_hours"]
        if abs((clock.now() - when).total_seconds()) < hours * 3600:
            return f"The last run was at {when:%Y-%m-%d %H:%M}, under {hours:g} hours ago. Pass --force to run."
    return ""


def _check_repository(side: Side) -> None:
    """Before a call is spent on a plan that could not be committed."""
    clone = Clone(side.store)
    if has_repository(side.store.folder):
        clone.branch()


def _ask(side: Side, asked: Request) -> list[Action]:
    reply = call.ask(
        model_for(side),
        purpose="maintain",
        project=side.store.folder,
        system=request.instructions(side),
        prompt=asked.text(),
        schema=plan.SCHEMA,
    )
    return plan.parse(reply.data)


def _write(side: Side, found: Organised) -> tuple[str, str]:
    clone, run = repository.prepare(side.store), past_runs.new_run()
    folders = {
        str(folder)
        for edit in found.edits
        for folder in PurePosixPath(edit.name).parents
    }
    new_folders = sorted(
        folder for folder in folders if not os.path.isdir(clone.folder / folder)
    )
    lines = [past_runs.ledger_line(run, action) for action in found.actions]
    try:
        with clone.writing():
            local_commit.commit(clone, undo_run.SAVE_MESSAGE)
            journal.begin(side, Journal(run, found.edits, new_folders, lines))
            for edit in found.edits:
                journal.replace(clone.folder, edit)
            commit = local_commit.commit(
                clone, past_runs.message(run, found.actions)
            ).head
    finally:
        # Whether it was committed decides between recording it and taking it back, as after a kill.
        undo_run.recover(side)
    return run, commit
