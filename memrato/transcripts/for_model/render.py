"""Write redacted turns for a prompt, in one of three forms.

`tagged_turn` gives every word, for distilling. `exchanges` gives the person's messages
with a little context, for studies. `dialogue` adds every tool call, for summaries.
"""

from collections.abc import Iterable
from typing import NamedTuple

from memrato.model.exchange import escaped
from memrato.text.strings import one_line, shorten
from memrato.transcripts.session import Turn

CUT = "[...]"
_CALL_LENGTH = 160
_FAILURE_LENGTH = 120
_PERSON_LENGTH = 900
_AGENT_LENGTH = 400
_MOST_FAILURES = 3


class PromptTags:
    """The tags that a prompt is made of, which no text in it may close or forge."""

    def __init__(self, *names: str) -> None:
        self._names = names

    def escape(self, text: str) -> str:
        return escaped(text, *self._names)

    def element(self, tag: str, text: str) -> str:
        """Return `<tag>text</tag>` as a line, or nothing if there is no text."""
        if not text:
            return ""
        return f"<{tag}>{self.escape(text)}</{tag}>\n"


class ShownExchange(NamedTuple):
    """A message of the person's, after what the agent last said and failed at."""

    message: str
    """Empty if the session ended before the person answered."""
    text: str
    """All of it, in tags."""


def tagged_turn(
    tags: PromptTags, speaker: str, text: str, failures: Iterable[str]
) -> str:
    lines = [tags.element("person" if speaker == "user" else "agent", text)]
    lines += [tags.element("failed", failure) for failure in failures]
    return "".join(lines)


def failed_commands(turn: Turn) -> tuple[str, ...]:
    """Return a line for each command that failed, with its error."""
    return tuple(
        f"{_brief(call.command)} → {_brief(call.error)}"
        for call in turn.tools
        if call.failed and call.command
    )


def exchanges(tags: PromptTags, turns: list[Turn]) -> list[ShownExchange]:
    found = []
    reply = ""
    failures: list[str] = []
    for turn in turns:
        if turn.speaker == "agent":
            reply = turn.text or reply
            failures += [
                f"{call.name} {call.command or call.path}"
                for call in turn.tools
                if call.failed
            ]
        elif turn.text:
            found.append(_exchange(tags, failures, reply, turn.text))
            reply, failures = "", []
    if reply or failures:
        found.append(_exchange(tags, failures, reply, message=""))
    return found


def dialogue(turns: list[Turn]) -> str:
    """Return the turns as `Person:` and `Agent:` paragraphs, not yet escaped."""
    return "\n\n".join(map(_paragraph, turns))


def _exchange(
    tags: PromptTags, failures: list[str], reply: str, message: str
) -> ShownExchange:
    lines = [
        tags.element("failed", _brief(failure, _FAILURE_LENGTH))
        for failure in failures[:_MOST_FAILURES]
    ]
    lines.append(tags.element("agent", without_middle(reply, _AGENT_LENGTH)))
    lines.append(tags.element("person", without_middle(message, _PERSON_LENGTH)))
    return ShownExchange(message[:_PERSON_LENGTH], "".join(dict.fromkeys(lines)))


def _paragraph(turn: Turn) -> str:
    speaker = "Person" if turn.speaker == "user" else "Agent"
    calls = []
    for call in turn.tools:
        argument = _brief(call.command or call.path)
        if argument:
            label = f"{call.name} failed" if call.failed else call.name
            calls.append(f"[{label}] {argument}")
    return "\n".join([f"{speaker}: {turn.text}", *dict.fromkeys(calls)])


def _brief(text: str, length: int = _CALL_LENGTH) -> str:
    return shorten(one_line(text), length)


def without_middle(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    return f"{text[: length // 2]} {CUT} {text[-length // 2 :]}"
