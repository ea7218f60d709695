"""Reconcile a session that was read again with what the archive holds of it."""

from memrato.transcripts.session import Session, Turn, epoch_seconds


def lost_turns(archived: list[Turn], session: Session) -> list[Turn]:
    """Return the archived turns that the file no longer holds."""
    held = {turn.id for turn in session.turns + session.rewound} | session.passed_over
    return [turn for turn in archived if turn.id not in held]


def joined(archived: list[Turn], read: list[Turn], session: Session) -> list[Turn]:
    """Return the turns just read, with what the file lost since they were archived."""
    archived_by_id = {turn.id: turn for turn in archived}
    lost_after = _lost_after(archived, read, session)
    cut_short = _cut_short(archived, read, session)
    turns = []
    waiting = lost_after[None]
    for turn in read:
        if turn.id in archived_by_id:
            turns += waiting
            turns.append(archived_by_id[turn.id] if turn.id in cut_short else turn)
            waiting = lost_after[turn.id]
        else:
            # A new turn goes among the lost ones by its time.
            time = epoch_seconds(turn.time) if waiting else 0
            while waiting and epoch_seconds(waiting[0].time) <= time:
                turns.append(waiting.pop(0))
            turns.append(turn)
    return turns + waiting


def goes_on(archived: list[Turn], turns: list[Turn]) -> bool:
    """Whether a file that became shorter was cut and continued, and is no older copy.

    An unknown turn is not enough: an older copy may hold turns that were rewound since.
    """
    known = {turn.id for turn in archived}
    last = epoch_seconds(archived[-1].time)
    return any(
        turn.id not in known and epoch_seconds(turn.time) >= last for turn in turns
    )


def is_same_conversation(archived: list[Turn], session: Session) -> bool:
    held = {(turn.id, turn.time) for turn in session.turns + session.rewound}
    return any(
        (turn.id, turn.time) in held or turn.id in session.passed_over
        for turn in archived
    )


def digested_length(
    digested: int, archived: list[Turn], ended: float, turns: list[Turn]
) -> int:
    """Return how many of `turns` are covered by a digest of `digested` archived ones.

    Turns that only a newer reader finds must not make the digest due again.
    """
    if not 0 < digested <= len(archived):
        return digested
    if digested == len(archived):
        return max(1, sum(epoch_seconds(turn.time) <= ended for turn in turns))
    ids = [turn.id for turn in turns]
    first_left_out = archived[digested].id
    return max(1, ids.index(first_left_out)) if first_left_out in ids else digested


def _lost_after(
    archived: list[Turn], read: list[Turn], session: Session
) -> dict[str | None, list[Turn]]:
    """Group the lost turns by the id of the last turn before them that is not lost."""
    lost_ids = {turn.id for turn in lost_turns(archived, session)}
    read_ids = {turn.id for turn in read}
    previous = None
    groups: dict[str | None, list[Turn]] = {previous: []}
    for turn in archived:
        if turn.id in lost_ids:
            groups[previous].append(turn)
        elif turn.id in read_ids:
            previous = turn.id
            groups[previous] = []
    return groups


def _cut_short(archived: list[Turn], read: list[Turn], session: Session) -> set[str]:
    """Return the ids of the turns whose last calls the file has lost.

    A turn may also have fewer calls because they now count to the next turn.
    """
    calls_by_reply = {reply.id: reply.calls for turn in read for reply in turn.replies}
    positions = {turn.id: number for number, turn in enumerate(read)}
    found = set()
    for turn in archived:
        number = positions.get(turn.id)
        if number is None or len(turn.tools) <= len(read[number].tools):
            continue
        if turn.replies:
            have_moved = _has_all_calls(turn, calls_by_reply, session)
        else:
            first_missing = turn.tools[len(read[number].tools)]
            have_moved = first_missing.name == _first_tool(read[number + 1 :])
        if not have_moved:
            found.add(turn.id)
    return found


def _has_all_calls(
    archived: Turn, calls_by_reply: dict[str, int], session: Session
) -> bool:
    return all(
        calls_by_reply.get(reply.id, 0) >= reply.calls
        for reply in archived.replies
        if reply.id not in session.passed_over
    )


def _first_tool(turns: list[Turn]) -> str | None:
    return next((turn.tools[0].name for turn in turns if turn.tools), None)
