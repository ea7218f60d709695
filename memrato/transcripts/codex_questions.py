"""Codex's questions to the person, and the answers."""

import re

from msgspec import Struct

from memrato.transcripts.codex_records import Payload, joined
from memrato.transcripts.questions import Exchange, Option, Question, exchange
from memrato.transcripts.records import decode

# The answers to questions that the agent did not wait for come later, as a message that repeats them.
LATE_ANSWERS = re.compile(
    r"<send_user_message_question_reply>(.*?)</send_user_message_question_reply>", re.S
)
_NO_OPTION_PICKED = "None of the above"
_TYPED_NOTE = "user_note: "


class _Request(Struct):
    questions: list[Question] = []


class _Answers(Struct):
    answers: list[str] = []


class _Output(Struct):
    answers: dict[str, _Answers] = {}


class _LateQuestion(Struct):
    title: str = ""
    options: list[str] = []


class _LateRequest(Struct):
    questions: list[_LateQuestion] = []


class _LateAnswer(Struct):
    question: str = ""
    answer: str = ""


class _LateOutput(Struct):
    answers: list[_LateAnswer] = []


class Questions:
    def __init__(self) -> None:
        self._by_call: dict[str, list[Question]] = {}
        self._late_options: dict[str, list[Option]] = {}

    def note_request(self, item: Payload) -> None:
        if not isinstance(item.arguments, str):
            return
        if item.name == "request_user_input":
            self._by_call[item.call_id] = (
                decode(item.arguments.encode(), _Request) or _Request()
            ).questions
        elif item.name == "request_user_input_async":
            for late in (
                decode(item.arguments.encode(), _LateRequest) or _LateRequest()
            ).questions:
                self._late_options[late.title] = [
                    Option(label) for label in late.options
                ]

    def answered_in_output(self, item: Payload) -> Exchange | None:
        if item.call_id not in self._by_call:
            return None
        answers = (decode(joined(item.output).encode(), _Output) or _Output()).answers
        asked = self._by_call.pop(item.call_id)
        known = {question.id for question in asked}
        asked += [Question(key, id=key) for key in answers if key not in known]
        given: dict[str, list[str]] = {}
        for question in asked:
            parts = answers.get(question.id, _Answers()).answers
            given[question.question] = [
                p.removeprefix(_TYPED_NOTE) for p in parts if p != _NO_OPTION_PICKED
            ]
        return exchange(asked, given)

    def answered_in_message(self, message: str) -> Exchange | None:
        lists = LATE_ANSWERS.findall(message)
        if not lists:
            return None
        outputs = [
            decode(b'{"answers":%b}' % text.encode(), _LateOutput) for text in lists
        ]
        given = {
            each.question: [each.answer]
            for output in outputs
            if output
            for each in output.answers
        }
        answered = exchange(
            [Question(title, self._late_options.get(title, [])) for title in given],
            given,
        )
        return Exchange(
            answered.agent, (*answered.typed, LATE_ANSWERS.sub("", message))
        )
