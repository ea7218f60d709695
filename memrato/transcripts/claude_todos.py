"""Claude Code's to-do list, rebuilt from the calls of the tools that change it."""

import re

from memrato.transcripts.claude_records import (
    ClaudeTodo,
    ContentBlock,
    ToolInput,
    result_text,
)

TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate")
_CLOSED = ("completed", "deleted", "cancelled")


class TodoList:
    def __init__(self) -> None:
        self._todos: dict[str, ClaudeTodo] = {}
        # A new task gets its number only in the result of the call that creates it.
        self._unnumbered_by_call: dict[str, ClaudeTodo] = {}

    def still_open(self) -> list[str]:
        todos = self._todos.values()
        return [t.content for t in todos if t.content and t.status not in _CLOSED]

    def add_call(self, call: ContentBlock, given: ToolInput) -> None:
        if call.name == "TodoWrite":
            numbered = enumerate(given.todos or [])
            self._todos = {f"todo {number}": todo for number, todo in numbered}
        elif call.name == "TaskCreate":
            self._unnumbered_by_call[call.id] = ClaudeTodo(given.subject)
        elif call.name == "TaskUpdate" and str(given.task_id) in self._todos:
            todo = self._todos[str(given.task_id)]
            todo.content = given.subject or todo.content
            todo.status = given.status or todo.status

    def awaits(self, result: ContentBlock) -> bool:
        return result.tool_use_id in self._unnumbered_by_call

    def add_result(self, result: ContentBlock) -> None:
        number = re.search(r"#(\w+)", result_text(result))
        key = number[1] if number else str(len(self._todos) + 1)
        self._todos[key] = self._unnumbered_by_call.pop(result.tool_use_id)
