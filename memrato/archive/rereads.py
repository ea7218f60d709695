"""Reconcile a session that was read again with what the archive holds of it."""

from memrato.transcripts.session import Session, Turn, epoch_seconds


def lost_turns(archived: list[Turn], session: Session) -> list[Turn]:
    """The archived turns that the file no longer holds."""
    held = {turn.id for turn in session.turns + session.rewound} | session.passed_over
    return [turn for turn in archived if turn.id not in held]


def joined(archived: list[Turn], read: list[Turn], session: Session) -> list[Turn]:
    """The turns just read, with what their file has lost since they were archived."""
    earlier = {turn.id: turn for turn in archived}
    lost = {turn.id for turn in lost_turns(archived, session)}
    read_ids = {turn.id for turn in read}
    lost_after: dict[str, list[Turn]] = {"": []}
    run = lost_after[""]
    for turn in archived:
        if turn.id in lost:
            run.append(turn)
        elif turn.id in read_ids:
            run = lost_after[turn.id] = []

    cut_short = _cut_short(archived, read, session)
    turns = []
    waiting = lost_after[""]
    for turn in read:
        if turn.id in earlier:
            turns += [*waiting, earlier[turn.id] if turn.id in cut_short else turn]
            waiting = lost_after[turn.id]
            continue
        while waiting and epoch_seconds(waiting[0].time) <= epoch_seconds(turn.time):
            turns.append(waiting.pop(0))
        turns.append(turn)
    return turns + waiting


def _cut_short(archived: list[Turn], read: list[Turn], session: Session) -> set[str]:
    """The ids of the turns whose last calls the file has lost. Calls may also have moved to the next turn."""
    calls_by_reply = {reply.id: reply.calls for turn in read for reply in turn.replies}
    positions = {turn.id: number for number, turn in enumerate(read)}
    found = set()
    for turn in archived:
        number = positions.get(turn.id)
        if number is None or len(turn.tools) <= len(read[number].tools):
            continue
        if turn.replies:
            replies = [
                reply for reply in turn.replies if reply.id not in session.passed_over
            ]
            have_moved = all(
                calls_by_reply.get(reply.id, 0) >= reply.calls for reply in replies
            )
        else:
            first_missing = turn.tools[len(read[number].tools)]
            following = next(
                (later.tools[0] for later in read[number + 1 :] if later.tools), None
            )
            have_moved = following is not None and following.name == first_missing.name
        if not have_moved:
            found.add(turn.id)
    return found


def goes_on(archived: list[Turn], turns: list[Turn]) -> bool:
    """Whether a shorter file was cut and continued. An older copy may hold turns that were rewound since."""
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
    """How many of `turns` a digest covers, so that turns found by a newer reader do not make it due again."""
    if not 0 < digested <= len(archived):
        return digested
    if digested == len(archived):
        return max(1, sum(epoch_seconds(turn.time) <= ended for turn in turns))
    ids = [turn.id for turn in turns]
    first_left_out = archived[digested].id
    return max(1, ids.index(first_left_out)) if first_left_out in ids else digested
