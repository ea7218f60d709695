"""Each prompt: entries that the budget left out and that it bears on, and changes to the memory."""

from __future__ import annotations

from memrato.hooks import cached_output, dialects, payloads, start_log
from memrato.hooks.cached_output import Answer
from memrato.system import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    Entries = list[tuple[str, str, bool]]

    class Told(TypedDict):
        """What one session knows."""

        start: bytes
        """When it last started, resumed or was compacted."""
        injected: list[str]
        """The versions of the memory that its start hooks gave it."""
        version: str
        """The last version that it heard of."""
        entries: list[str]
        """What this hook has given it."""
        removed: list[str]
        """What it has heard is gone."""
        faults: list[str]
        """What the person has heard cannot be read, since the start."""


_MOST_CHANGES = 3
_LONGEST_ENTRY = 700


def respond(answer: Answer, payload: bytes) -> bytes:
    fields = payloads.parse(payload)
    if not (fields.get("session_id") and "prompt" in fields):
        payloads.ignore("the prompt hook got no session_id or prompt")
        return b""
    key = f"{answer.folder} {fields['session_id']}"
    stored = cache.load("told", key)
    told = _since_last_start(answer, fields["session_id"], stored)
    context = ""
    if (
        answer.left_out
        or told["injected"] != [answer.version]
        or told["version"] != answer.version
    ):
        context = _news(answer, told, fields["prompt"])
    faults = _new_faults(answer, told)
    message = "\n".join(fault for fault in faults if fault not in told["faults"])
    told["faults"] = faults
    if told != stored and not cached_output.is_probe():
        cache.save("told", key, told)
    return dialects.reply(answer.client, "prompt", context, message)


def _since_last_start(answer: Answer, session: str, told: Told | None) -> Told:
    start, version, payload = start_log.latest(answer, session) or (
        b"",
        answer.version,
        b"",
    )
    if told and start in (told["start"], b""):
        return told.copy()
    if told and payloads.parse(payload).get("source") == "resume":
        # The earlier text is still in the conversation, so what has gone since must still be said.
        return {**told, "start": start, "injected": [*told["injected"], version]}
    return {
        "start": start,
        "injected": [version],
        "version": version,
        "entries": [],
        "removed": [],
        "faults": [],
    }


def _new_faults(answer: Answer, told: Told) -> list[str]:
    """What has kept memory from being read since the session last heard of it."""
    if answer.version == told["version"]:
        return []
    earlier = cache.load("faults", told["version"]) or []
    return [fault for fault in answer.faults if fault not in earlier]


def _news(answer: Answer, told: Told, prompt: str) -> str:
    from memrato.transcripts.typed_words import own_words

    if not (words := own_words(prompt)):
        return ""
    wanted = {answer.version, told["version"], *told["injected"]}
    versions: dict[str, Entries | None] = {
        version: cache.load("entries", version) for version in wanted
    }
    if (entries := versions[answer.version]) is None:
        return ""
    known = {
        text
        for version in told["injected"]
        for text, _, given in versions[version] or ()
        if given
    }
    known = known.union(told["entries"]).difference(told["removed"])
    before = versions[told["version"]]
    added: list[str] = []
    removed: list[str] = []
    # What cannot be read was not removed. Changes wait until the file is mended.
    if not _new_faults(answer, told):
        told["version"] = answer.version
        if before is not None and before is not entries:
            added, removed = _changes(before, entries, known)
    recalled = _relevant(
        answer.version, entries, words, known.union(added[:_MOST_CHANGES])
    )
    given = [*added[:_MOST_CHANGES], *recalled]
    told["entries"] = [*told["entries"], *given]
    told["removed"] = [
        text for text in (*told["removed"], *removed) if text not in given
    ]
    lines = [f"Project memory changed. Added: {_listed(added)}"] if added else []
    lines += [f"Project memory changed. Removed: {_listed(removed)}"] if removed else []
    lines += (
        ["From the project's memory (managed by memrato), bearing on this prompt:"]
        if recalled
        else []
    )
    lines += [
        f"- {_cut(text)}" + (where and f" ({where})")
        for text, where in recalled.items()
    ]
    return "\n".join(lines)


def _changes(
    before: Entries, now: Entries, known: set[str]
) -> tuple[list[str], list[str]]:
    """What was added that the session does not know, and removed that it does."""
    old, new = ({text for text, _, _ in entries} for entries in (before, now))
    added = [text for text, _, _ in now if text not in old and text not in known]
    return added, [text for text, _, _ in before if text not in new and text in known]


def _listed(texts: list[str]) -> str:
    shown = "; ".join(
        f'"{_cut(text, _LONGEST_ENTRY // 2)}"' for text in texts[:_MOST_CHANGES]
    )
    more = len(texts) - _MOST_CHANGES
    return shown + (
        f"; and {more} more (`memrato inject` prints the memory as it is now)"
        if more > 0
        else ""
    )


def _relevant(
    version: str, entries: Entries, prompt: str, known: set[str]
) -> dict[str, str]:
    """Each entry's text, with where it stands."""
    if all(text in known for text, _, _ in entries):
        return {}
    from memrato.injection import recall

    if not (index := cache.load("relevance", version)):
        index = recall.build_index([text for text, _, _ in entries])
        cache.save("relevance", version, index)
    found = (entries[position] for position in recall.relevant(index, prompt))
    return {text: where for text, where, _ in found if text not in known}


def _cut(text: str, length: int = _LONGEST_ENTRY) -> str:
    return text if len(text) <= length else text[:length] + "…"
