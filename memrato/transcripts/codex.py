"""Codex's rollout files: who said what in them."""

import re
from pathlib import Path

from memrato.transcripts import codex_calls, codex_history
from memrato.transcripts.codex_questions import LATE_ANSWERS, Questions
from memrato.transcripts.codex_records import CodexUsage, Counts, Line, Payload, joined
from memrato.transcripts.questions import Exchange
from memrato.transcripts.records import COMPRESSED, Lines
from memrato.transcripts.session import (
    Reply,
    Session,
    Speaker,
    Tokens,
    ToolCall,
    Turn,
    derived_id,
)
from memrato.transcripts.signs import Signs
from memrato.transcripts.typed_words import own_words

_IDE_REQUEST = "## My request for Codex:"


def recognises(signs: Signs) -> bool:
    return bool(signs.type and signs.payload)


def read(path: Path, offset: int = 0) -> Session:
    # All lines are read: the model and the last token count come from earlier ones.
    session = Session(id=Path(path.name.removesuffix(COMPRESSED)).stem, client="codex")
    rollouts = codex_history.rollouts(path)
    _describe(session, rollouts[-1].header.payload or Payload())
    reader = _CodexReader(session)
    for rollout in rollouts:
        reader.add_rollout(rollout)
    reader.identify_replies()
    if session.parent:
        # A subagent's replay is only context, which its parent holds.
        session.passed_over |= session.replayed
        session.turns = [
            turn for turn in session.turns if turn.id not in session.replayed
        ]
    session.reaches_back = bool(session.rewound) or reader.calls.changed_earlier_reply
    session.turns = [turn for turn in session.turns if turn.offset >= offset]
    return session


def _describe(session: Session, meta: Payload) -> None:
    source = bytes(meta.source).decode(errors="replace")
    parent = re.search(r'"parent_thread_id":\s*"([^"]+)"', source)
    session.id, session.cwd = meta.id or session.id, meta.cwd
    session.branch = meta.git.branch if meta.git else ""
    session.landmarks.append(session.id)
    session.parent = parent[1] if parent else ""
    session.headless = source == '"exec"' or '"subagent"' in source


def _is_same_message(shown: str, sent: str) -> bool:
    """The screen's copy lacks the elements that end a message, such as a plan."""
    return sent.startswith(shown) and sent.removeprefix(shown).lstrip()[:1] in ("", "<")


def _without_context(message: Payload) -> str:
    """The client sends its own context in the user's role, always inside an element."""
    parts = [
        part
        for part in message.content or []
        if not part.text.startswith("<") or LATE_ANSWERS.match(part.text)
    ]
    return joined(parts)


class _CodexReader:
    """Fills a session from its rollouts.

    Codex writes most messages twice: as an event for the screen, and as an item for the
    model.
    """

    def __init__(self, session: Session) -> None:
        self.session = session
        self.calls = codex_calls.Calls()
        self._ids: set[str] = set()
        self._prompt_offsets: list[int] = []
        self._unanswered_prompt = ""
        self._questions = Questions()
        self._total: CodexUsage | None = None
        self._offset = 0
        self._time = self._model = ""
        self._turn_id = self._prompts_hash = ""
        self._replies_and_prompts: list[tuple[Turn, str]] = []
        self._is_replay = False
        self._awaits_first_reply = False

    def add_rollout(self, rollout: codex_history.Rollout) -> None:
        """Offsets run on from file to file."""
        session = self.session
        meta = rollout.header.payload or Payload()
        replay = codex_history.Replay(rollout.header)
        self._total = None
        self._awaits_first_reply = bool(meta.history_base)
        if meta.forked_from_id and not meta.history_base:
            session.landmarks.append(meta.forked_from_id)
        lines = Lines(rollout.path, Line)
        for start, line in lines:
            if line.payload:
                self._offset, self._time = session.offset + start, line.timestamp
                self._is_replay = replay.holds(line, line.payload)
                self._add(line.type, line.payload)
        if rollout.reverted_from is not None:
            self._take_back(session.offset + rollout.reverted_from)
        session.offset += lines.offset
        session.problem = lines.problem

    def identify_replies(self) -> None:
        """Give each reply an id from what it answers and how it begins.

        Its time would not do, since a fork changes every time stamp.
        """
        for turn, prompts in self._replies_and_prompts:
            first_call = [(call.command, call.path) for call in turn.tools[:1]]
            key = derived_id(prompts, turn.text or first_call)
            turn.replies = (Reply(key, len(turn.tools), turn.tokens),)

    def _add(self, kind: str, payload: Payload) -> None:
        self._model = payload.model or self._model
        if kind == "compacted" and not self._is_replay:
            self.session.compactions.append(self._offset)
        elif kind == "session_meta" and self._is_replay:
            self.session.landmarks.append(payload.id)
        elif kind == "event_msg":
            self._add_event(payload.item or payload)
        elif kind == "response_item":
            self._add_item(payload)

    def _add_event(self, event: Payload) -> None:
        kind = event.type
        if kind in ("user_message", "UserMessage"):
            self._add_prompt(event.message or joined(event.content))
        elif kind in ("agent_message", "AgentMessage"):
            self._add_words_of_agent(event.message.strip() or joined(event.content))
        elif kind in ("exec_command_end", "CommandExecution"):
            self._add_calls(self.calls.from_command_event(event))
        elif kind in ("patch_apply_end", "FileChange"):
            self._add_calls(self.calls.from_edit_event(event))
        else:
            self._add_state_change(event)

    def _add_state_change(self, event: Payload) -> None:
        if event.type == "task_started":
            self._turn_id = event.turn_id or ""
        elif event.type == "token_count" and event.info:
            self._count_tokens(event.info)
        elif event.type == "thread_rolled_back" and event.num_turns > 0:
            is_partial = event.num_turns <= len(self._prompt_offsets)
            self._take_back(self._prompt_offsets[-event.num_turns] if is_partial else 0)
        elif event.type == "thread_name_updated" and not self._is_replay:
            self.session.title = event.thread_name

    def _add_item(self, item: Payload) -> None:
        if item.type == "message" and item.role == "user":
            self._add_prompt(_without_context(item))
        elif item.type == "message" and item.role == "assistant":
            self._add_words_of_agent(joined(item.content))
        elif item.type.endswith("_call"):
            self._add_request(item)
        else:
            self._add_output(item)

    def _add_output(self, item: Payload) -> None:
        answered = self._questions.answered_in_output(item)
        if answered:
            self._add_exchange(answered)
        elif item.type.endswith("_call_output"):
            self._add_calls(self.calls.from_output(item))

    def _add_prompt(self, message: str) -> None:
        text = own_words(message.rpartition(_IDE_REQUEST)[2])
        if LATE_ANSWERS.search(text):
            self.session.passed_over.add(self._id_for("user", text))
        if not text or self.session.parent or text == self._unanswered_prompt:
            return
        answered = self._questions.answered_in_message(text)
        if answered:
            self._add_exchange(answered)
        else:
            self._append("user", text)
        self._prompt_offsets.append(self._offset)
        self._unanswered_prompt = text
        self._prompts_hash = derived_id(self._prompts_hash, text)

    def _add_exchange(self, answered: Exchange) -> None:
        self._add_words_of_agent(answered.agent)
        typed = "\n\n".join(filter(None, answered.typed)).strip()
        if typed and not self.session.parent:
            self._append("user", typed)

    def _add_words_of_agent(self, text: str) -> None:
        last = self._last_reply()
        if last and last.text and _is_same_message(last.text, text):
            if text != last.text:
                self.session.passed_over.add(self._id_for("agent", text))
            last.text = text
        elif text:
            self._append("agent", text)

    def _add_request(self, item: Payload) -> None:
        given = codex_calls.arguments(item)
        self._questions.note_request(item)
        if item.name == "update_plan":
            self.session.todos = [
                step.step for step in given.plan if step.status != "completed"
            ]
        self._reply().tools += self.calls.from_request(item, given)

    def _add_calls(self, calls: list[ToolCall]) -> None:
        if calls:
            self._reply().tools += calls

    def _last_reply(self) -> Turn | None:
        """The last turn, if it is the agent's and no replay has ended since."""
        turns = self.session.turns
        if not turns or turns[-1].speaker != "agent":
            return None
        was_replayed = turns[-1].id in self.session.replayed
        return turns[-1] if was_replayed == self._is_replay else None

    def _reply(self) -> Turn:
        return self._last_reply() or self._append("agent")

    def _id_for(self, speaker: Speaker, text: str) -> str:
        return derived_id(self._time or (self.session.id, self._offset), speaker, text)

    def _append(self, speaker: Speaker, text: str = "") -> Turn:
        session = self.session
        key = self._id_for(speaker, text)
        if key in self._ids:  # Many lines can share one millisecond.
            key = derived_id(key, self._offset)
        self._ids.add(key)
        turn = Turn(key, speaker, text, self._time, offset=self._offset)
        follows_prompt = session.turns and session.turns[-1].speaker == "user"
        if self._is_replay:
            session.replayed.add(turn.id)
        elif speaker == "agent" and follows_prompt:
            # A prompt given with the fork is written with the replay, but is its own.
            session.replayed.discard(session.turns[-1].id)
        if speaker == "agent":
            turn.model, self._awaits_first_reply = self._model, False
            self._replies_and_prompts.append((turn, self._turn_id + self._prompts_hash))
        self._unanswered_prompt = ""
        self.calls.begin_reply()
        session.turns.append(turn)
        return turn

    def _count_tokens(self, counts: Counts) -> None:
        usage = counts.last_token_usage
        # Codex repeats its last count, even at the start of a file that goes on.
        if not usage or counts.total_token_usage == self._total:
            return
        self._total = counts.total_token_usage
        if not self._awaits_first_reply:
            cached = usage.cached_input_tokens
            reply = self._reply()
            reply.tokens = reply.tokens.plus(
                Tokens(usage.input_tokens - cached, usage.output_tokens, cached)
            )

    def _take_back(self, offset: int) -> None:
        session = self.session
        session.rewound += [turn for turn in session.turns if turn.offset >= offset]
        session.turns = [turn for turn in session.turns if turn.offset < offset]
        self._prompt_offsets = [
            start for start in self._prompt_offsets if start < offset
        ]
        self._unanswered_prompt = ""
