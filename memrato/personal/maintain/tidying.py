"""One run: ask the model for a plan, check it, and carry it out as one commit."""

import os
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal

from memrato.personal.maintain import catalogue, history, journal, plan, request, schedule, undoing
from memrato.personal.maintain.journal import Journal
from memrato.personal.maintain.organising import Organised, organise
from memrato.personal.maintain.plan import Action
from memrato.personal.maintain.request import Request
from memrato.personal.maintain.side import Side
from memrato.personal.sync import committing, repository, syncing, targets, unattended
from memrato.personal.sync.clone import Clone, has_repository
from memrato.system import clock
from memrato.system.errors import MemratoError
from memrato.system.locks import Lock
from memrato.system.model import call
from memrato.system.model.exchange import Model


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


def tidy(side: Side, *, dry_run: bool = False, force: bool = False, scheduled: bool = False) -> Tidied:
    """`force` passes the throttle, the coordinator and a failed sync, and nothing else."""
    with Lock(side.state, wait=0):
        if not dry_run:
            undoing.recover(side)
        if reason := _without_model(side):
            return Tidied("not run", reason)
        if not dry_run and (force or schedule.is_coordinator(side.settings)):
            _sync_first(side, force)
        if not (force or dry_run) and (reason := _held_off(side)):
            return Tidied("not run", reason)
        _check_repository(side)
        cards = catalogue.read(side.store)
        open_cards = catalogue.open_to_upkeep(side, cards)
        withheld = sum(card.role == "inbox" and name not in open_cards for name, card in cards.items())
        undone = history.undone_actions(side)
        asked = Request(side, open_cards, undone)
        actions = [] if asked.is_empty else _ask(side, asked)
        plan.check(actions, side.store, asked.limit)
        if scheduled:  # Otherwise the next night could bring back what the person has just undone.
            taken_back = {(action.action, action.source, action.section) for action in undone}
            actions = [each for each in actions if (each.action, each.source, each.section) not in taken_back]
        if dry_run or not open_cards:
            found = organise(side, asked, actions)
            status: Literal["planned", "unchanged"] = "planned" if found.edits else "unchanged"
            return Tidied(status, actions=found.actions, skipped=found.skipped, withheld=withheld)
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
    if model_for(side).backend != "rules":
        return ""
    return "Tidying needs a model: install Claude Code or set ANTHROPIC_API_KEY, and check `model.backend`."


def _is_synced(side: Side) -> bool:
    return targets.has_remote(side.store) and targets.was_asked_for(side.store)


def _sync_first(side: Side, force: bool) -> None:
    if _is_synced(side) and (outcome := syncing.sync_store(side.store)).failed and not force:
        raise NotSynced(
            f"Upkeep waits for a sync, so that no note is filed twice. {outcome.message} "
            "`maintain --force` goes on without."
        )


def _held_off(side: Side) -> str:
    if not schedule.is_coordinator(side.settings):
        return f"Upkeep runs on {side.settings['maintain.coordinator']}. Pass --force to run it here."
    if last := history.last_run(side):
        when, hours = history.time_of(last), side.settings["maintain.min_hours"]
        if abs((clock.now() - when).total_seconds()) < hours * 3600:
            return (
                f"The last run was at {when:%Y-%m-%d %H:%M}, under {hours:g} hours ago. Pass --force to run."
            )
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
    clone, run = repository.prepare(side.store), history.new_run()
    folders = {str(folder) for edit in found.edits for folder in PurePosixPath(edit.name).parents}
    new_folders = sorted(folder for folder in folders if not os.path.isdir(clone.folder / folder))
    lines = [history.ledger_line(run, action) for action in found.actions]
    try:
        with clone.writing():
            committing.commit(clone, undoing.SAVE_MESSAGE)
            journal.begin(side, Journal(run, found.edits, new_folders, lines))
            for edit in found.edits:
                journal.replace(clone.folder, edit)
            commit = committing.commit(clone, history.message(run, found.actions)).head
    finally:
        # Whether it was committed decides between recording it and taking it back, as after a kill.
        undoing.recover(side)
    return run, commit
