"""What a person said in a Claude Code dialog: a permission, a question or a plan."""

import re

from memrato.transcripts.claude_records import ClaudeRecord, DialogOutcome
from memrato.transcripts.questions import Exchange, Question, exchange

_REJECTION = re.compile(
    r"(?:The user doesn't want to proceed with this tool use"
    r"|Permission for this tool use was denied)\."
    r".*?[Tt]he user said:\s(.*)",
    re.DOTALL,
)
_CLIENT_POSTSCRIPT = "\n\nNote: The user's next message may contain"
# Choosing to chat about a question rejects it, with a reason that the client writes.
_CHAT_OPENINGS = (
    "The user wants to clarify these questions.",
    "The user has indicated they have provided",
)
_CHAT_ANSWER = re.compile(
    r'^  (?:Answer|User notes): (.*?)(?=^  User notes: |^- "|\Z)', re.DOTALL | re.M
)

_PLAN_OPENING = "Implement the following plan:"
_PLAN_POSTSCRIPT = "\n\nIf you need specific details from before exiting plan mode"
_PLAN_FEEDBACK = "\n\nUser feedback on this plan:"


def rejection(record: ClaudeRecord, output: str, questions: list[Question]) -> Exchange:
    """What was typed to refuse a call, which may have asked `questions`."""
    quoted = _REJECTION.match(output)
    reason = record.user_feedback or (quoted[1] if quoted else "")
    reason = reason.partition(_CLIENT_POSTSCRIPT)[0]
    if not reason.startswith(_CHAT_OPENINGS):
        return Exchange(exchange(questions, {}).agent if reason else "", (reason,))
    given = {}
    for question in questions:
        below = reason.partition(f'- "{question.question}"\n')[2].partition('\n- "')[0]
        given[question.question] = _CHAT_ANSWER.findall(below)
    return exchange(questions, given)


def answers(questions: list[Question], outcome: DialogOutcome) -> Exchange:
    given = {
        question: [answer] if isinstance(answer, str) else answer
        for question, answer in outcome.answers.items()
    }
    for question, annotation in outcome.annotations.items():
        given.setdefault(question, []).append(annotation.notes)
    asked = {question.question: question for question in questions or outcome.questions}
    unlisted = [Question(question) for question in given if question not in asked]
    return exchange([*asked.values(), *unlisted], given)


def approved_plan(record: ClaudeRecord, text: str) -> Exchange | None:
    """The agent's plan, which "clear context" sends as the person's first prompt."""
    reads_as_plan = text.startswith(_PLAN_OPENING) and _PLAN_POSTSCRIPT in text
    if not record.plan_content and not reads_as_plan:
        return None
    plan, _, postscript = text.removeprefix(_PLAN_OPENING).partition(_PLAN_POSTSCRIPT)
    feedback = (postscript or plan).partition(_PLAN_FEEDBACK)[2]
    return Exchange((record.plan_content or plan).strip(), (feedback,))
