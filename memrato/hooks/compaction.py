"""Surviving compaction: advice to the summariser before it, and a checkpoint of the task after it."""

from memrato.hooks.cached_output import Answer

ADVICE = (
    "In the summary, keep each decision with its reason, the approaches that were rejected and why, "
    "the person's corrections, and the next steps. Leave out the project memory: it is restored afterwards.\n"
)


def checkpoint(answer: Answer, part: int, payload: bytes) -> str:
    """It rides in the part with the most room, which is usually an unused one."""
    from memrato.hooks import payloads

    fields = payloads.parse(payload) if b'"compact"' in payload else {}
    if (
        fields.get("source") != "compact"
        or not answer.parts
        or part != answer.roomiest_part
    ):
        return ""
    from pathlib import Path

    from memrato.errors import MemratoError
    from memrato.hooks import checkpoints
    from memrato.system import log
    from memrato.transcripts import formats

    try:
        session = formats.read_transcript(Path(fields.get("transcript_path", "")))
    except MemratoError as error:
        log.write(f"No checkpoint after compaction: {error}")
        return ""
    return checkpoints.describe(session, answer.room)
