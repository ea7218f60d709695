"""Making a folder's answer, with the same code as `memrato inject`."""

import contextlib
from pathlib import Path

from memrato import project
from memrato.accounts import account_log
from memrato.archive import session_scope
from memrato.errors import MemratoError
from memrato.hooks import cached_output, dialects
from memrato.hooks.cached_output import Answer
from memrato.injection import injection, stale_marks
from memrato.injection.injection import Injection
from memrato.learning import discovery, jobs
from memrato.model import client_settings, fingerprint
from memrato.project import Place, consent
from memrato.proposals import queue
from memrato.system import cache, folders, notices
from memrato.system.hashes import short_hash
from memrato.system.state import NewerFormat
from memrato.text.strings import counted, one_line
from memrato.wiring import claude_start_hooks, limits


def prepare(folder: str, client: str) -> Answer:
    place = project.locate(Path(folder), despite_problems=True)
    capacity = limits.of(client, place)
    memory = injection.build(place, capacity)
    problems = [*place.config.problems, *memory.problems]
    opted_in = consent.covers(place)
    doubts: list[str] = []
    transcript_folders: set[Path] = set()
    try:
        if opted_in or place.scope:
            project.note_folder(place)
        doubts = _doubts(place)
        if opted_in:
            transcript_folders = discovery.transcript_folders(place)
    except NewerFormat as error:
        problems.append(str(error))  # The memory does not depend on those files.
    faults = _as_lines(problems)
    message = "\n".join([*faults, *_as_lines([*doubts, *_queue_news(place)])])
    with contextlib.suppress(
        MemratoError, OSError
    ):  # A read-only disk must not keep memory from a session.
        notices.clear_failure(cached_output.TASK)
        _warn_of_moved_scopes(place)
        if opted_in:
            discovery.remember_folder(place)
        elif place.project:
            _invite_once(place)
    sizes = [capacity.size(part) for part in memory.parts] + [0] * (
        capacity.parts - len(memory.parts)
    )
    user, own = client_settings.of_user(), client_settings.of_project(place.folder)
    return Answer(
        client=client,
        folder=str(place.folder),
        main=str(place.identity),
        state=str(place.state),
        jobs=str(jobs.folder(place)) if opted_in else "",
        parts=memory.parts,
        message=message,
        faults=faults,
        starts_twice=client == "claude"
        and claude_start_hooks.runs_a_start_hook_twice(place),
        replies=_replies(client, memory.parts, message),
        version=_save_version(memory, faults),
        left_out=len(memory.left_out),
        roomiest_part=sizes.index(min(sizes)) + 1,
        room=capacity.cap - min(sizes),
        mailboxes=list(map(str, notices.mailboxes(place.state))),
        transcript_folders=list(map(str, transcript_folders)),
        account_log=str(account_log.path()),
        project_key=account_log.project_key(str(place.identity)),
        account_settings=user.fingerprint | own.fingerprint,
        project_variables=list(filter(fingerprint.is_account_variable, own.variables)),
    )


def _as_lines(messages: list[str]) -> list[str]:
    return [f"memrato: {one_line(message)}" for message in messages]


def _replies(
    client: str, parts: list[str], message: str
) -> dict[tuple[str, int], bytes]:
    replies = {}
    for number, text in enumerate(parts or [""], 1):
        replies["start", number] = dialects.reply(
            client, "start", text, message if number == 1 else ""
        )
        replies["subagent", number] = dialects.reply(client, "subagent", text)
    return replies


def _doubts(place: Place) -> list[str]:
    doubt = place.doubt or session_scope.doubt_about(str(place.folder), place.config)
    return [doubt] if doubt else []


def _queue_news(place: Place) -> list[str]:
    pending = queue.count(place)
    if pending.problem:
        return [pending.problem]
    if pending.number:
        return [f"{counted(pending.number, 'proposal')} waiting. Run `memrato review`."]
    return []


def _invite_once(place: Place) -> None:
    notices.post_once(
        "This project's memory is loaded, but your sessions add nothing to it until you run `memrato init`.",
        place.state,
    )


def _warn_of_moved_scopes(place: Place) -> None:
    """A folder that was renamed has left its scope, and this may be its first session outside."""
    for folder in place.config.scope_folders:
        if not (place.scope or folder.is_relative_to(place.home) or folder.exists()):
            gone = f"{folders.abbreviate(folder)} is bound to a scope, and is gone."
            notices.post_once(
                f"{gone} If it moved, it is outside the scope until you run `memrato scope add`."
            )


def _save_version(memory: Injection, faults: list[str]) -> str:
    """For the prompt hook: each entry's text, its context, and whether the start hooks give it."""
    entries = []
    for pieces, given in ((memory.given, True), (memory.left_out, False)):
        for piece in pieces:
            # An entry is the same one with or without its stale mark, so the mark goes with the context.
            text, mark = stale_marks.split(piece.line)
            entries.append(
                (text, "; ".join(filter(None, (piece.whereabouts, mark))), given)
            )
    version = short_hash(repr((entries, faults)))
    cache.save("entries", version, entries)
    cache.save("faults", version, faults)
    return version
