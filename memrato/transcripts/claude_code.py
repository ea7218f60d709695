"""Claude Code's transcripts: who said what in them."""

import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from memrato.transcripts import claude_dialogs, claude_queue, rewinds
from memrato.transcripts.claude_records import (
    Block,
    Content,
    Message,
    Outcome,
    Record,
    Todo,
    ToolInput,
    Usage,
    texts,
)
from memrato.transcripts.claude_replays import Replays
from memrato.transcripts.questions import Exchange
from memrato.transcripts.records import Lines, decode
from memrato.transcripts.session import (
    COMPACTION,
    TYPED_COMMAND,
    Reply,
    Session,
    Tokens,
    ToolCall,
    Turn,
    derived_id,
)
from memrato.transcripts.typed_words import error_line, own_words

_TYPED_COMMAND = re.compile(r"<bash-input>(.*?)</bash-input>", re.S)
_TODO_TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate")
_TELLING_RESULTS = ("AskUserQuestion", "ExitPlanMode", "TaskCreate")
_SUBAGENT_TOOLS = ("Agent", "Task")
# The client writes this where a note typed with an approval would stand.
_CLIENT_NOTE = "Tool loaded."
# The work of these steps is left out of a reply's own usage.
_BILLED_APART = ("advisor_message", "compaction")
_NOTHING_SAID = Exchange()


def read(path: Path, offset: int = 0) -> Session:
    lines = Lines(path, Record, offset)
    session = from_records(lines, Session(id=path.stem, client="claude_code"))
    session.offset, session.problem = lines.offset, lines.problem
    return session


def from_records(records: Iterable[tuple[int, Record]], session: Session) -> Session:
    reading = _Reading(session)
    for offset, record in records:
        reading.add(offset, record)
    reading.finish()
    return session


def _is_open(todo: Todo) -> bool:
    return bool(todo.content) and todo.status not in (
        "completed",
        "deleted",
        "cancelled",
    )


def _result_text(block: Block) -> str:
    message = decode(b'{"content":%b}' % bytes(block.content), Message)
    return "\n".join(texts(message.content)) if message else ""


def _tokens(usage: Usage) -> Tokens:
    tokens = Tokens(
        usage.input_tokens,
        usage.output_tokens,
        usage.cache_read_input_tokens,
        usage.cache_creation_input_tokens,
    )
    for step in usage.iterations or ():
        if step.type in _BILLED_APART:
            tokens = tokens.plus(_tokens(step))
    return tokens


def _say(turn: Turn, text: str) -> None:
    if not turn.text:
        turn.text = text.strip()
    elif text.strip() not in turn.text:
        turn.text = f"{turn.text}\n\n{text}".strip()


class _Call(Struct, gc=False):
    call: ToolCall
    given: ToolInput
    turn: Turn


class _Reading:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._todos: dict[str, Todo] = {}
        self._new_tasks: dict[str, Todo] = {}
        self._prompts: list[Turn] = []
        self._parents: rewinds.Parents = {}
        self._replies: dict[str, Turn] = {}
        self._usage: dict[str, Usage] = {}
        self._calls: dict[str, _Call] = {}
        self._queue = claude_queue.Queue()
        self._replays = Replays()
        self._withdrawn: list[Turn] = []
        self._titles: list[Record] = []
        self._last_reply_offset = 0
        self._awaits_first_reply = True
        self._identified = False

    def add(self, offset: int, record: Record) -> None:
        parents, uuid, parent = self._parents, record.uuid, record.parent_uuid
        if uuid in parents:
            return
        if uuid:
            if parent not in parents and parent != "" and parents:
                self.session.reaches_back = True
            parents[uuid] = parent
        if record.timestamp > self.session.updated:
            self.session.updated = record.timestamp
        if record.type == "assistant" and record.message:
            self._add_reply(offset, record, record.message)
        elif record.type == "user" and record.message:
            if not self._is_plain_result(record, record.message.content):
                self._identify(record)
                self._add_user_record(offset, record, record.message.content)
        elif record.type == "attachment":
            self._add_queued_prompt(offset, record)
        elif record.type == "queue-operation":
            self._add_queue_operation(offset, record)
        elif record.type == "system" and record.subtype == "compact_boundary":
            self.session.compactions.append(offset)
            self.session.landmarks.append(
                COMPACTION + (record.uuid or f"{self.session.id} {offset}")
            )
            self._awaits_first_reply = True
        elif record.type in ("custom-title", "ai-title", "summary"):
            self._titles.append(record)

    def finish(self) -> None:
        session = self.session
        dropped = {turn.id for turn in self._withdrawn + self._replays.copies}
        session.turns = [turn for turn in session.turns if turn.id not in dropped]
        message_ids = {
            turn.id: message_id for message_id, turn in self._replies.items()
        }
        for turn in session.turns:
            if turn.id in self._usage:
                turn.tokens = _tokens(self._usage[turn.id])
            if turn.speaker == "agent":
                turn.replies = (
                    Reply(
                        message_ids.get(turn.id, turn.id), len(turn.tools), turn.tokens
                    ),
                )
        rewinds.take_back(
            session,
            [turn for turn in self._prompts if turn.id not in dropped],
            self._parents,
        )
        session.passed_over = self._parents.keys() - {
            turn.id for turn in session.turns + session.rewound
        }
        session.todos = [
            todo.content for todo in self._todos.values() if _is_open(todo)
        ]
        session.unsettled = min([self._last_reply_offset, *self._queue.offsets()])
        self._choose_title()

    def _choose_title(self) -> None:
        """The person's name for the session, or else the client's latest."""
        named = ""
        for record in self._titles:
            if record.leaf_uuid and record.leaf_uuid not in self._parents:
                # It sums up another conversation, unless the record that it names is outside this read.
                self.session.reaches_back, self.session.unsettled = True, 0
            else:
                named = record.custom_title or named
                self.session.title = (
                    named or record.summary or record.ai_title or self.session.title
                )

    def _identify(self, record: Record) -> None:
        session = self.session
        if not self._identified and record.agent_id and record.is_sidechain:
            session.id, session.parent = record.agent_id, record.session_id
        self._identified = True
        if not session.parent:
            # Older clients begin a resumed session's file with records under the earlier id.
            session.id = record.session_id or session.id
        session.cwd = session.cwd or record.cwd
        session.branch = record.git_branch or session.branch
        if record.entrypoint:
            session.headless = record.entrypoint.startswith("sdk-")

    def _add_reply(self, offset: int, record: Record, message: Message) -> None:
        if record.is_api_error_message or message.model == "<synthetic>":
            return
        turn = self._replies.get(message.id)
        self._replays.add_reply(message.id, is_known=turn is not None)
        if turn is None:
            turn = self._begin_reply(offset, record, message)
        # Every record of one reply repeats its usage so far, and a copy may have none.
        usage = message.usage
        if (
            usage
            and usage.output_tokens >= self._usage.get(turn.id, usage).output_tokens
        ):
            self._usage[turn.id] = usage
        content = message.content
        for block in [content] if isinstance(content, str) else content:
            if isinstance(block, str):
                _say(turn, block)
            elif block.type == "text":
                _say(turn, block.text)
            elif block.type == "tool_use":
                self._add_call(block, record, turn)
                if block.name in _SUBAGENT_TOOLS and message.id:
                    self.session.landmarks.append(message.id)

    def _begin_reply(self, offset: int, record: Record, message: Message) -> Turn:
        self._identify(record)
        turn = self._append(offset, record, Turn("", "agent", model=message.model))
        self._last_reply_offset = offset
        self._queue.settle()
        if message.id:
            self._replies[message.id] = turn
            if self._awaits_first_reply:
                self.session.landmarks.append(message.id)
        self._awaits_first_reply = False
        return turn

    def _add_call(self, block: Block, record: Record, turn: Turn) -> None:
        if block.id and block.id in self._calls and self._calls[block.id].turn is turn:
            return
        given = block.input or ToolInput()
        call = ToolCall(
            block.name, given.command, given.file_path or given.notebook_path
        )
        turn.tools.append(call)
        self._calls[block.id] = _Call(call, given, turn)
        if block.name == "ExitPlanMode":
            _say(turn, given.plan)
        elif (
            block.name in _TODO_TOOLS
            and bool(self.session.parent) == record.is_sidechain
        ):
            self._track_todos(block, given)

    def _track_todos(self, block: Block, given: ToolInput) -> None:
        if block.name == "TodoWrite":
            self._todos = {
                f"todo {number}": todo for number, todo in enumerate(given.todos or [])
            }
        elif block.name == "TaskCreate":
            self._new_tasks[block.id] = Todo(given.subject)
        elif block.name == "TaskUpdate" and (
            todo := self._todos.get(str(given.task_id))
        ):
            todo.content = given.subject or todo.content
            todo.status = given.status or todo.status

    def _add_user_record(self, offset: int, record: Record, content: Content) -> None:
        if results := _results(content):
            notes = texts(content) if len(content) > len(results) else []
            self._add_results(offset, record, results, notes)
            return
        parts = texts(content)
        text = "\n".join(parts)
        if record.is_sidechain:
            if self.session.parent and not self.session.turns:
                self.session.title = text
        elif typed := _TYPED_COMMAND.match(text):
            self._withdrawn += self._queue.recorded_as(typed[1])
            turn = Turn("", "agent", tools=[ToolCall(TYPED_COMMAND, typed[1].strip())])
            self._replays.add_turn(self._append(offset, record, turn), is_prompt=True)
        elif plan := claude_dialogs.approved_plan(record, text):
            self._add_plan(offset, record, plan)
        elif not record.is_compact_summary:
            self._withdrawn += self._queue.recorded_as(text)
            if _is_from_person(record) and (
                prompt := self._add_words(offset, record, parts, is_prompt=True)
            ):
                self._prompts.append(prompt)

    def _is_plain_result(self, record: Record, content: Content) -> bool:
        """Most records only say that a call succeeded, which changes nothing."""
        block = content[0] if len(content) == 1 else ""
        if isinstance(block, str) or block.is_error or record.user_feedback:
            return False
        made = self._calls.get(block.tool_use_id)
        return (
            block.type == "tool_result"
            and made is not None
            and made.call.name not in _TELLING_RESULTS
        )

    def _add_plan(self, offset: int, record: Record, plan: Exchange) -> None:
        if not self.session.turns:
            self.session.title = plan.agent.partition("\n")[0].lstrip("# ")
        turn = self._append(offset, record, Turn("", "agent", plan.agent))
        self._replays.add_turn(turn, is_prompt=True)
        self._prompts.append(turn)
        self._add_words(offset, self._beside(record, "feedback"), plan.typed)

    def _add_results(
        self, offset: int, record: Record, results: list[Block], notes: list[str]
    ) -> None:
        typed: list[str] = []
        for block in results:
            exchange = self._add_result(record, block)
            typed += exchange.typed
            if exchange.agent:
                turn = Turn("", "agent", exchange.agent)
                self._append(offset, self._beside(record, block.tool_use_id), turn)
                self._replays.add_turn(turn, is_prompt=False)
        if notes and _is_from_person(record):
            self._withdrawn += self._queue.recorded_as("\n".join(notes))
            typed += [note for note in notes if note != _CLIENT_NOTE]
        if typed:
            self._add_words(offset, record, dict.fromkeys(typed))

    def _add_result(self, record: Record, block: Block) -> Exchange:
        """Note how a call ended, and return what was said in its dialog."""
        made = self._calls.get(block.tool_use_id)
        self.session.reaches_back |= made is None
        questions = (made and made.given.questions) or []
        if block.is_error or record.user_feedback:
            output = _result_text(block)
            if made and block.is_error:
                made.call.failed, made.call.error = True, error_line(output)
            return claude_dialogs.rejection(record, output, questions)
        if task := self._new_tasks.pop(block.tool_use_id, None):
            number = re.search(r"#(\w+)", _result_text(block))
            self._todos[number[1] if number else str(len(self._todos) + 1)] = task
        elif made and made.call.name == "ExitPlanMode":
            # Some clients keep the plan in a file, and put it only in the result.
            _say(made.turn, _outcome(record).plan)
        elif made is None or made.call.name == "AskUserQuestion":
            return claude_dialogs.answers(questions, _outcome(record))
        return _NOTHING_SAID

    def _add_queued_prompt(self, offset: int, record: Record) -> None:
        queued = record.attachment
        if not queued or queued.type != "queued_command":
            return
        self._withdrawn += self._queue.recorded_as("\n".join(texts(queued.prompt)))
        record.origin, record.is_meta = queued.origin, queued.is_meta
        if queued.command_mode == "prompt" and _is_from_person(record):
            self._add_words(offset, record, texts(queued.prompt))

    def _add_queue_operation(self, offset: int, record: Record) -> None:
        content = "\n".join(texts(record.content or ""))
        if record.operation == "enqueue":
            # A script's opening prompt passes through the queue too, before the session has begun.
            if (
                self._identified
                and not self.session.parent
                and (words := claude_queue.words(content))
            ):
                record.uuid = derived_id(record.timestamp or offset, words)
                self._parents[record.uuid] = next(reversed(self._parents), "")
                turn = self._append(offset, record, Turn("", "user", words))
                self._queue.add(turn, content)
                self._replays.add_turn(turn, is_prompt=False)
        elif record.operation in ("popAll", "popOne") or record.reason == "pulled_back":
            self._withdrawn += self._queue.take_back(
                content, everything=record.operation == "popAll"
            )
        elif record.operation == "remove":
            self._queue.deliver(content)

    def _add_words(
        self,
        offset: int,
        record: Record,
        parts: Iterable[str],
        *,
        is_prompt: bool = False,
    ) -> Turn | None:
        text = "\n\n".join(filter(None, map(own_words, parts)))
        if not text:
            return None
        turn = self._append(offset, record, Turn("", "user", text))
        self._replays.add_turn(turn, is_prompt=is_prompt)
        return turn

    def _beside(self, record: Record, label: str) -> Record:
        """Stands for a second turn in one record, which needs an id of its own."""
        uuid = derived_id(record.uuid or record.timestamp, label)
        self._parents[uuid] = record.uuid
        return Record(uuid=uuid, timestamp=record.timestamp)

    def _append(self, offset: int, record: Record, turn: Turn) -> Turn:
        turn.id = record.uuid or derived_id(record.timestamp, offset, turn.text)
        turn.time, turn.offset = record.timestamp, offset
        self.session.turns.append(turn)
        return turn


def _is_from_person(record: Record) -> bool:
    is_human = record.origin is None or record.origin.kind == "human"
    return is_human and not (record.is_sidechain or record.is_meta)


def _outcome(record: Record) -> Outcome:
    return (
        record.tool_use_result and decode(record.tool_use_result, Outcome)
    ) or Outcome()


def _results(content: Content) -> list[Block]:
    if isinstance(content, str):
        return []
    return [
        block
        for block in content
        if not isinstance(block, str) and block.type == "tool_result"
    ]
