"""What memrato puts into a client's JSON settings, and how it takes exactly that out again."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memrato.errors import MemratoError
from memrato.system import files, jsonfiles
from memrato.text import json_edits
from memrato.text.json_edits import Route
from memrato.wiring import commands

Marks = dict[str, str]
"""What a file had before that could pass for ours: each empty container's text, and equal rules."""

MCP_SERVER = {("mcpServers", "memrato"): {"command": "memrato", "args": ["mcp"]}}


@dataclass(frozen=True)
class Settings:
    path: Path
    purpose: str
    hooks: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    rules: dict[tuple[str, ...], list[str]] = field(default_factory=dict)
    members: dict[tuple[str, str], Any] = field(default_factory=dict)
    grouped: bool = True
    """Whether an event lists groups of hooks, or the hooks themselves."""
    base: dict[str, Any] = field(default_factory=dict)
    """What the client requires of any such file."""
    personal: bool = False
    """It is one person's file in a repository, so nothing is added to it while git tracks it."""

    def wire(self, text: str) -> str:
        if self._parse(text) == {} and "{" not in text:
            text += json.dumps(self.base, indent=2) + "\n"
        wanted = [hook["command"] for hooks in self.hooks.values() for hook in hooks]
        present = set(self.wired(text))
        for event, hooks in self.hooks.items():
            if missing := [
                hook for hook in hooks if (event, hook["command"]) not in present
            ]:
                text = self._extend(
                    text,
                    ("hooks", event),
                    [{"hooks": missing}] if self.grouped else missing,
                )
        for route, rules in self.rules.items():
            held = json_edits.find(self._parse(text), route)
            if absent := [
                rule for rule in rules if not (isinstance(held, list) and rule in held)
            ]:
                text = self._extend(text, route, absent)
        for (group, name), value in self.members.items():
            if (held := json_edits.find(self._parse(text), (group, name))) is None:
                text = self._extend(text, (group,), {name: value})
            elif held != value:
                raise MemratoError(
                    f"{self.path}: {group} has another {name!r}. Remove it and try again."
                )
        # The Go memrato's hooks, and parts that a smaller budget no longer needs.
        while surplus := [
            route for route, command in self._hooks(text) if command not in wanted
        ]:
            text = self._remove(text, surplus[-1], {})
        return text

    def unwire(self, text: str, marks: Marks) -> str | None:
        """None if nothing is left of a file that `init` made."""
        before = text
        while hooks := list(self._hooks(text)):
            text = self._remove(text, hooks[-1][0], marks)
        for route, name in reversed(list(self._others(text))):
            if name not in marks:
                text = self._remove(text, route, marks)
        return (
            marks.get(_name(()))
            if text != before and self._parse(text) in ({}, self.base)
            else text
        )

    def marks(self, text: str) -> Marks:
        value = self._parse(text)
        if value in ({}, self.base):
            return {_name(()): text}
        routes: list[Route] = [
            *(("hooks", event) for event in self.hooks),
            *self.rules,
            *self.members,
        ]
        containers = {
            route[:length] for route in routes for length in range(1, len(route) + 1)
        }
        empty = [
            route for route in containers if json_edits.find(value, route) in ({}, [])
        ]
        held = {name: "" for _, name in self._others(text)}
        return held | {_name(route): json_edits.source(text, route) for route in empty}

    def wired(self, text: str) -> list[tuple[str, str]]:
        """The event and command of each hook of ours."""
        return [(str(route[1]), command) for route, command in self._hooks(text)]

    def wired_now(self) -> list[tuple[str, str]]:
        text = files.read_text(self.path)
        return self.wired(text) if "memrato" in text else []

    def _parse(self, text: str) -> dict[str, Any]:
        return jsonfiles.parse_object(text, self.path)

    def _hooks(self, text: str) -> Iterator[tuple[Route, str]]:
        settings = self._parse(text)
        for event in self.hooks:
            routes = _items(settings, ("hooks", event))
            if self.grouped:
                routes = [
                    route
                    for group in routes
                    for route in _items(settings, (*group, "hooks"))
                ]
            for route in routes:
                command = json_edits.find(settings, (*route, "command"))
                if commands.parse(command) or commands.is_from_go(command):
                    yield route, command

    def _others(self, text: str) -> Iterator[tuple[Route, str]]:
        """Our rules and members, each with a name that does not depend on its position."""
        settings = self._parse(text)
        for where, rules in self.rules.items():
            for route in _items(settings, where):
                if (rule := json_edits.find(settings, route)) in rules:
                    yield route, _name((*where, rule))
        for member, value in self.members.items():
            if json_edits.find(settings, member) == value:
                yield member, _name(member)

    def _extend(self, text: str, route: Route, new: dict[str, Any] | list[Any]) -> str:
        settings = self._parse(text)
        parent = json_edits.find(settings, route[:-1])
        if route and not (isinstance(parent, dict) and route[-1] in parent):
            return self._extend(text, route[:-1], {str(route[-1]): new})
        if not isinstance(json_edits.find(settings, route), type(new)):
            kind = (
                "an object, in braces"
                if isinstance(new, dict)
                else "a list, in brackets"
            )
            raise MemratoError(
                f"{self.path}: {'.'.join(map(str, route))} must be {kind}. Fix it and try again."
            )
        return json_edits.add(text, route, new)

    def _remove(self, text: str, route: Route, marks: Marks) -> str:
        """Along with each container that is there only for it."""
        parent = route[:-1]
        if not parent or len(json_edits.find(self._parse(text), parent)) > 1:
            return json_edits.remove(text, route)
        if _name(parent) in marks:
            return json_edits.replace(text, parent, marks[_name(parent)])
        is_group = len(parent) > 2  # Without its hooks, a matcher means nothing.
        return self._remove(text, parent[:3] if is_group else parent, marks)


def command_hooks(
    event: str, client: str = "", parts: int = 0, **options: int
) -> list[dict[str, Any]]:
    numbers = range(1, parts + 1) if parts else [0]
    return [
        {"type": "command", "command": commands.hook(event, n, client), **options}
        for n in numbers
    ]


def _items(settings: dict[str, Any], route: Route) -> list[Route]:
    found = json_edits.find(settings, route)
    return [(*route, at) for at in range(len(found))] if isinstance(found, list) else []


def _name(route: Route) -> str:
    return json.dumps(route)
