import json

import pytest

from memrato.transcripts.formats import read_transcript
from tests.transcripts.records import calls, chat, talk, totals


def person(key, text, **fields):
    return {"id": key, "type": "user", "content": [{"text": text}], **fields}


def model(key, text="", *made):
    return {"id": key, "type": "gemini", "content": text, "tokens": {"input": 10}, "toolCalls": list(made)}


def copied(key, text):
    return {"id": key, "type": "gemini", "content": [{"text": text}]}


def call(name, output, **given):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {"name": name, "args": given, "status": "success", "result": result, "resultDisplay": [[]]}


TALK = [person("1", "add a cache"), model("2", "Added."), person("3", "yes"), model("4", "Done.")]
SUMMARY = [
    person("s", "<state_snapshot>\nA cache was added\n</state_snapshot>"),
    copied("a", "Got it. Thanks for the additional context!"),
]
COMPRESSED = [*SUMMARY, person("3b", "yes"), copied("4b", "Done.")]
REWRITES = {
    "set": [{"$set": {"messages": COMPRESSED}}],
    "appended, then set": [*COMPRESSED, {"$set": {"messages": COMPRESSED}}],
    "appended, then patched": [*COMPRESSED, {"$patch": {"removeIds": list("1234")}}],
    "set with the same ids": [{"$set": {"messages": SUMMARY + TALK[2:]}}],
}


@pytest.mark.parametrize(
    ("output", "error"),
    [
        (
            "<untrusted_context>\nOutput: no rule\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>",
            "no rule",
        ),
        ("Command: make\nOutput: no rule\nError: (none)\nExit Code: 1\nSignal: (none)", "no rule"),
        ("Output: killed\nSignal: 9\nProcess Group PGID: 7", "killed"),
        ("Command: make\nOutput: ok\nError: (none)\nExit Code: 0\nSignal: (none)", ""),
        ("Output: an old log\nExit Code: 2\nand more of it\nProcess Group PGID: 7", ""),
    ],
)
def test_a_command_has_failed_if_its_result_says_so(machine, output, error):
    session = read_transcript(
        chat(machine, [model("1", "", call("run_shell_command", output, command="make"))])
    )
    assert (calls(session), session.turns[0].tools[0].error) == ([("make", bool(error))], error)


def test_answers_and_feedback_on_a_plan_are_the_persons_words(machine):
    questions = [
        {"question": "Which stores?", "multiSelect": True, "options": [{"label": "SQLite"}]},
        {"question": "Why?"},
    ]
    answers = json.dumps({"answers": {"0": "SQLite, the replica too", "1": "it is small"}})
    feedback = "Plan rejected. User feedback: no new tables\n\nThe plan is stored at: plan.md"
    records = [
        model("1", "First:", call("ask_user", answers, questions=questions)),
        model("2", "", call("exit_plan_mode", feedback)),
    ]
    assert talk(read_transcript(chat(machine, records))) == [
        ("agent", "First:\n\nWhich stores?\n(Picked from the options: SQLite)\nWhy?"),
        ("user", "the replica too\n\nit is small"),
        ("user", "no new tables"),
    ]


@pytest.mark.parametrize("rewrite", REWRITES)
def test_a_compressed_history_is_read_once(machine, rewrite):
    machine.repo()
    records = [*TALK, *REWRITES[rewrite], person("5", "yes"), model("6", "Done.")]
    chat(machine, records[: len(TALK) + len(REWRITES[rewrite]) - 1])
    machine.run("index")
    path = chat(machine, records)
    assert [text for _, text in talk(read_transcript(path))] == [
        "add a cache",
        "Added.",
        *["yes", "Done."] * 2,
    ]
    assert totals(machine, "user_turns", "input_tokens", "compactions") == (3, 30, 1)


def test_a_rewind_to_a_copy_takes_back_its_original(machine):
    records = [*TALK, *REWRITES["set"], {"$rewindTo": "3b"}, person("5", "no")]
    assert [text for _, text in talk(read_transcript(chat(machine, records)))] == [
        "add a cache",
        "Added.",
        "no",
    ]


def test_what_the_client_writes_is_not_the_persons(machine):
    typed = "I ran the following shell command:\n```sh\nenv\n```\n\nThis produced the following result:\nA=1"
    records = [
        person("1", "go"),
        person("2", "Please continue.", displayContent=[{"text": "go"}]),
        person("3", "System: Potential loop detected. Details: none"),
        person("4", typed),
        person(
            "5", "User steering update:\n<user_input>\nskip the docs\n</user_input>\nInternal instruction"
        ),
    ]
    session = read_transcript(chat(machine, records))
    assert (talk(session), calls(session)) == ([("user", "go"), ("user", "skip the docs")], [("env", False)])
