"""Which turns the person took back, where each record names its parent."""

from memrato.transcripts.session import Session, Turn

Parents = dict[str, str | None]
"""The parent of each record, in the order of the file."""


def take_back(session: Session, prompts: list[Turn], parents: Parents) -> None:
    """Move the turns that were taken back to `session.rewound`.

    A prompt with the same parent as an earlier one replaces it, and all that followed
    from it.
    """
    replaced = _replaced(prompts, parents)
    if not replaced:
        return
    branches = _branches(replaced, {prompt.id for prompt in prompts}, parents)
    continued = _continued(session.turns, replaced, branches)
    gone = {key for key, roots in branches.items() if not continued.issuperset(roots)}
    session.rewound = [turn for turn in session.turns if turn.id in gone]
    session.turns = [turn for turn in session.turns if turn.id not in gone]


def _continued(
    turns: list[Turn], replaced: dict[str, int], branches: dict[str, tuple[str, ...]]
) -> set[str]:
    """The replaced prompts whose branch went on, as it does in a second terminal."""
    return {
        root
        for turn in turns
        for root in branches.get(turn.id, ())
        if turn.offset > replaced[root]
    }


def _replaced(prompts: list[Turn], parents: Parents) -> dict[str, int]:
    """The id of each prompt that has a later rival, with the rival's offset."""
    latest: dict[str | None, Turn] = {}
    replaced = {}
    for number, prompt in enumerate(prompts):
        parent = parents.get(prompt.id, "")
        earlier, latest[parent] = latest.get(parent), prompt
        # After a resume, each first prompt may name the same unwritten parent.
        if not earlier or (parent is not None and parent not in parents):
            continue
        # Having no parent may only mean a lost link, so such a prompt replaces no more
        # than the one just before it.
        is_just_before = earlier is prompts[number - 1]
        if parent or (is_just_before and earlier.id in parents.values()):
            replaced[earlier.id] = prompt.offset
    return replaced


def _branches(
    replaced: dict[str, int], prompts: set[str], parents: Parents
) -> dict[str, tuple[str, ...]]:
    """For each record, the replaced prompts that it follows from."""
    branches: dict[str, tuple[str, ...]] = {}
    roots: tuple[str, ...] = ()
    for record, parent in parents.items():
        # A record with no link, such as a compaction, follows the one before it.
        roots = branches.get(parent or "", () if record in prompts else roots)
        if record in replaced:
            roots = (*roots, record)
        branches[record] = roots
    return branches
