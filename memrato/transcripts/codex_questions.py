"""Codex's questions to the person, and the answers."""

import re

from msgspec import Struct

from memrato.transcripts.codex_records import Payload, joined
from memrato.transcripts.questions import Exchange, Option, Question, exchange
from memrato.transcripts.records import decode

# If the agent did not wait, the answers come as a message that repeats the questions.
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
            request = decode(item.arguments.encode(), _Request) or _Request()
            self._by_call[item.call_id] = request.questions
        elif item.name == "request_user_input_async":
            late = decode(item.arguments.encode(), _LateRequest) or _LateRequest()
            for question in late.questions:
                self._late_options[question.title] = list(map(Option, question.options))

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
        given = {}
        for text in lists:
            output = decode(b'{"answers":%b}' % text.encode(), _LateOutput)
            for each in output.answers if output else []:
                given[each.question] = [each.answer]
        asked = [Question(title, self._late_options.get(title, [])) for title in given]
        answered = exchange(asked, given)
        typed_beside = LATE_ANSWERS.sub("", message)
        return Exchange(answered.agent, (*answered.typed, typed_beside))
