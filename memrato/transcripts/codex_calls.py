"""Codex's tool calls, and how each ended.

A model calls a tool directly, or from JavaScript that it gives to the one tool `exec`. Either way, newer
versions also report each command and edit in an event of its own.
"""

import re
import shlex
from contextlib import suppress

import msgspec
from msgspec import Struct

from memrato.transcripts.codex_records import Arguments, Payload, joined
from memrato.transcripts.records import decode
from memrato.transcripts.session import TYPED_COMMAND, ToolCall
from memrato.transcripts.typed_words import error_line

_SHELL, _PATCH, _SCRIPT = "exec_command", "apply_patch", "exec"
_PATCHED_FILE = re.compile(
    r"^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$", re.MULTILINE
)
_EXIT_CODE = re.compile(
    r"^(?:Exit code:|Process exited with code) (-?\d+)", re.MULTILINE
)
_TOOL_IN_SCRIPT = re.compile(r"\btools\.(\w+)\(")
# Only a command that is one plain string: what the script puts together is known from its event alone.
_COMMAND_IN_SCRIPT = re.compile(
    r"""\bcmd["']?\s*:\s*(?:("(?:[^"\\]|\\.)*")|'([^'\\]*)'|`([^`\\$]*)`)\s*[,}]"""
)


class _Exit(Struct):
    exit_code: int = 0


class _Output(Struct):
    output: str = ""
    metadata: _Exit | None = None
    exit_code: int | None = None


def arguments(item: Payload) -> Arguments:
    if isinstance(item.arguments, Arguments):
        return item.arguments
    raw = item.arguments or item.input
    given = decode(raw.encode(), Arguments) if raw.lstrip().startswith("{") else None
    return item.action or given or Arguments(input=raw)


class Calls:
    """The methods that return calls return the new ones, which belong to the current reply."""

    def __init__(self) -> None:
        self._direct: dict[str, ToolCall] = {}
        self._scripts: dict[str, list[ToolCall]] = {}
        self._unreported: dict[str, list[ToolCall]] = {}
        self._current: list[ToolCall] = []
        self.changed_earlier_reply = False

    def begin_reply(self) -> None:
        self._current = []

    def from_request(self, item: Payload, given: Arguments) -> list[ToolCall]:
        if item.name == _SCRIPT and item.input:
            calls = self._scripts[item.call_id] = _in_script(item.input)
            for call in calls:
                self._unreported.setdefault(call.command, []).append(call)
        else:
            calls = _direct_calls(item, given)
            self._direct[item.call_id] = calls[0]
        self._current += calls
        return calls

    def from_output(self, item: Payload) -> list[ToolCall]:
        if item.call_id in self._scripts:
            return self._end_script(self._scripts[item.call_id], item)
        if call := self._direct.get(item.call_id):
            output = joined(item.output)
            result = (
                decode(output.encode(), _Output) if output.startswith("{") else None
            )
            code = _EXIT_CODE.search(output[:300])
            if result and result.metadata:
                self._end(call, result.metadata.exit_code != 0, result.output)
            elif code:
                self._end(call, code[1] != "0", output)
        return []

    def from_command_event(self, event: Payload) -> list[ToolCall]:
        command = _shell_line(event.command)
        call = self._direct.get(event.call_id or event.id)
        is_typed = bytes(event.source) == b'"user_shell"'
        if not call and not is_typed and self._unreported.get(command):
            call = self._unreported[command].pop(0)
        new = [] if call else [ToolCall(TYPED_COMMAND if is_typed else _SHELL, command)]
        self._current += new
        self._end(
            call or new[0],
            _has_failed(event) and not is_typed,
            event.aggregated_output or "",
        )
        return new

    def from_edit_event(self, event: Payload) -> list[ToolCall]:
        call = self._direct.get(event.call_id or event.id)
        new = (
            []
            if call
            else [ToolCall(_PATCH, path=path) for path in sorted(event.changes or {})]
        )
        self._current += new
        for each in [call] if call else new:
            self._end(each, _has_failed(event), event.stderr or "")
        return new

    def _end_script(self, calls: list[ToolCall], item: Payload) -> list[ToolCall]:
        """Where no event reports on commands, a script that prints each one's result still does."""
        parts = (
            [item.output]
            if isinstance(item.output, str)
            else [part.text for part in item.output]
        )
        commands = [call for call in calls if call.command]
        printed = [
            decode(part.encode(), _Output) for part in parts if part.startswith("{")
        ]
        results = [
            result for result in printed if result and result.exit_code is not None
        ]
        if len(results) == len(commands):
            for call, result in zip(commands, results, strict=True):
                if any(call is waiting for waiting in self._unreported[call.command]):
                    self._end(call, result.exit_code != 0, result.output)
        if not parts or not parts[0].startswith("Script failed"):
            return []
        is_bare = bool(calls) and calls[0].name == _SCRIPT
        new = [] if is_bare else [ToolCall(_SCRIPT)]
        self._current += new
        self._end((new or calls)[0], True, "\n".join(parts))
        return new

    def _end(self, call: ToolCall, has_failed: bool, output: str) -> None:
        if has_failed and not call.failed:
            call.failed, call.error = True, error_line(output)
            self.changed_earlier_reply |= not any(
                call is other for other in self._current
            )


def _has_failed(event: Payload) -> bool:
    return (
        bool(event.exit_code)
        or event.success is False
        or event.status in ("failed", "declined")
    )


def _shell_line(command: str | list[str]) -> str:
    if isinstance(command, str):
        return command
    is_for_shell = len(command) >= 3 and command[-2] in ("-c", "-lc", "-Command")
    if is_for_shell and all(flag.startswith("-") for flag in command[1:-2]):
        return command[-1]
    return shlex.join(command)


def _direct_calls(item: Payload, given: Arguments) -> list[ToolCall]:
    command = _shell_line(given.command) or given.cmd
    name = item.name or item.type.removesuffix("_call")
    patched = _PATCHED_FILE.findall(
        "\n".join([given.patch, given.input, command.replace("'***", "\n***")])
    )
    return [ToolCall(name, path=path.strip()) for path in patched] or [
        ToolCall(name, command)
    ]


def _in_script(script: str) -> list[ToolCall]:
    """Edits are left to their events, which every version writes."""
    tools = _TOOL_IN_SCRIPT.findall(script)
    if not tools:
        return [ToolCall(_SCRIPT)]
    calls = []
    for double_quoted, single_quoted, template in _COMMAND_IN_SCRIPT.findall(script):
        with suppress(ValueError):
            command = (
                msgspec.json.decode(double_quoted)
                if double_quoted
                else single_quoted or template
            )
            calls.append(ToolCall(_SHELL, command))
    return calls + [ToolCall(name) for name in tools if name not in (_SHELL, _PATCH)]
