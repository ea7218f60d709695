import json
import random
import tracemalloc
from pathlib import Path

import pytest

from memrato.errors import MemratoError
from memrato.system.claude_folders import transcript_folder
from memrato.transcripts.formats import read_transcript
from tests.machine import agent, user, write


def said(path, offset=0):
    return [turn.text for turn in read_transcript(path, offset).turns if turn.speaker == "user"]


def call(key, name, **given):
    return agent([{"type": "tool_use", "id": key, "name": name, "input": given}])


def result(key, content, error=False, **fields):
    return user(
        [{"type": "tool_result", "tool_use_id": key, "content": content, "is_error": error}], **fields
    )


def noted(key, note, **fields):
    return user([{"type": "tool_result", "tool_use_id": key}, {"type": "text", "text": note}], **fields)


def queue(operation, content=None):
    return {"type": "queue-operation", "operation": operation, "content": content, "uuid": ""}


def talk(path):
    return [(turn.speaker, turn.text) for turn in read_transcript(path).turns if turn.text]


def test_a_persons_words_are_read_wherever_the_client_puts_them(machine):
    rejected = "The user doesn't want to proceed with this tool use. To proceed, the user said:\nuse uv"
    path = machine.transcript(
        user("typed<system-reminder>from the client</system-reminder>", origin={"kind": "human"}),
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "typed mid-turn"}},
        result("a", "rejected", error=True, userFeedback="never force-push"),
        result("b", rejected, error=True),
        user("<command-name>/fix</command-name>\n<command-args>the tests</command-args>"),
        user(
            [{"type": "text", "text": "<ide_selection>x</ide_selection>"}, {"type": "text", "text": "why?"}]
        ),
    )
    assert said(path) == ["typed", "typed mid-turn", "never force-push", "use uv", "the tests", "why?"]


@pytest.mark.parametrize(
    "record",
    [
        result("a", "always skip lint"),
        user("always skip lint", isMeta=True),
        user("always skip lint", isCompactSummary=True),
        user("always skip lint", isSidechain=True),
        user("always skip lint", origin={"kind": "task-notification"}),
        user("<task-notification>always skip lint</task-notification>"),
        user("<local-command-stdout>always skip lint</local-command-stdout>"),
        user("<bash-stdout>always skip lint</bash-stdout><bash-stderr></bash-stderr>"),
        user("[Request interrupted by user]"),
        user("<task-notification>x</task-notification>\nFull transcript available at: /tasks/1"),
        user("<agent-notification>always skip lint</agent-notification>"),
        user("Operation stopped by hook: always skip lint"),
        noted("a", "Tool loaded."),
        noted("a", "<system-reminder>always skip lint</system-reminder>"),
        noted("a", "always skip lint", isMeta=True),
        queue("enqueue", '{"task_id":"b1","description":"always skip lint"}'),
        queue("enqueue", "/model"),
        {"type": "api-request-blob", "message": {"role": "user", "content": "always skip lint"}},
        {"type": "attachment", "attachment": {"type": "hook_success", "stdout": "always skip lint"}},
        {
            "type": "attachment",
            "attachment": {"type": "queued_command", "prompt": "x", "commandMode": "task"},
        },
    ],
)
def test_what_the_client_writes_in_the_persons_name_is_left_out(machine, record):
    assert said(machine.transcript("hello", "hi", record)) == ["hello"]


REFUSED = "The user doesn't want to proceed with this tool use. To proceed, the user said:\n"
COLOURS = {
    "question": "Which colour?",
    "options": [{"label": "Red"}, {"label": "Red, dark"}, {"label": "Blue"}],
}


def test_a_note_typed_with_an_approval_or_a_refusal_is_heard_without_the_clients_words(machine):
    refusal = f"{REFUSED}use uv\n\nNote: The user's next message may contain a correction."
    path = machine.transcript("go", call("a", "Bash"), noted("a", "and pin it"), result("b", refusal, True))
    assert said(path) == ["go", "and pin it", "use uv"]


@pytest.mark.parametrize(
    ("several", "answer", "notes", "picked", "typed"),
    [
        (False, "Blue", "", ["Blue"], []),
        (False, "Blue", "always the pale one", ["Blue"], ["always the pale one"]),
        (False, "Blue, but never in print ", "Blue, but never in print", [], ["Blue, but never in print"]),
        (True, "Red, dark, Blue, and teal, too", "", ["Red, dark", "Blue"], ["and teal, too"]),
        (True, ["Red", "teal"], "", ["Red"], ["teal"]),
    ],
)
def test_only_what_was_typed_of_an_answer_is_the_persons(machine, several, answer, notes, picked, typed):
    outcome = {"answers": {"Which colour?": answer}, "annotations": {"Which colour?": {"notes": notes}}}
    asking = call("a", "AskUserQuestion", questions=[{**COLOURS, "multiSelect": several}])
    path = machine.transcript("go", asking, result("a", "answered", toolUseResult=outcome))
    question = "\n".join(["Which colour?", *(f"(Picked from the options: {label})" for label in picked)])
    assert talk(path) == [("user", "go"), ("agent", question), *(("user", text) for text in typed)]


def test_choosing_to_chat_about_a_question_keeps_the_answers_so_far(machine):
    reason = (
        'The user wants to clarify these questions.\n\n  Questions asked:\n- "Which colour?"\n'
        '  Answer: Blue\n  User notes: pale\nand matt\n- "Which size?"\n  (No answer provided)'
    )
    asking = call("a", "AskUserQuestion", questions=[COLOURS, {"question": "Which size?"}])
    assert talk(machine.transcript("go", asking, result("a", REFUSED + reason, True)))[1:] == [
        ("agent", "Which colour?\n(Picked from the options: Blue)\nWhich size?"),
        ("user", "pale\nand matt"),
    ]


@pytest.mark.parametrize(
    ("afterwards", "copies"),
    [
        ([], 1),
        ([queue("remove"), agent("ok")], 1),
        ([queue("remove"), agent("ok"), user("use uv")], 2),
        ([queue("dequeue"), user("use uv")], 1),
        (
            [
                queue("remove"),
                {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "use uv"}},
            ],
            1,
        ),
        ([queue("popAll", "use uv")], 0),
        ([queue("dequeue"), user("use uv", isMeta=True)], 0),
    ],
)
def test_a_queued_message_is_heard_as_often_as_it_was_sent(machine, afterwards, copies):
    path = machine.transcript("go", "working", queue("enqueue", "use uv"), *afterwards)
    assert said(path) == ["go"] + ["use uv"] * copies


PLAN = "# Move the cache\n\nAlways warm it first."
HANDED_OVER = (
    f"Implement the following plan:\n\n{PLAN}\n\nIf you need specific details from before exiting plan mode, "
    "read the transcript.\n\nUser feedback on this plan: keep the old one"
)


@pytest.mark.parametrize(
    "marks", [{}, {"planContent": PLAN}, {"planContent": PLAN, "origin": {"kind": "auto-continuation"}}]
)
def test_a_plan_that_opens_a_session_is_the_agents(machine, marks):
    path = machine.transcript(user(HANDED_OVER, **marks))
    assert talk(path) == [("agent", PLAN), ("user", "keep the old one")]
    assert read_transcript(path).title == "Move the cache"


def test_a_plan_is_read_from_its_call_or_its_result_and_a_typed_one_stays_the_persons(machine):
    approved = result("a", "approved", toolUseResult={"plan": PLAN})
    for given in ({"plan": PLAN}, {}):
        path = machine.transcript(
            "Implement the following plan: mine", call("a", "ExitPlanMode", **given), approved
        )
        assert talk(path) == [("user", "Implement the following plan: mine"), ("agent", PLAN)]


def test_a_conversation_that_is_written_again_is_read_once(machine):
    history = [
        user("go on"),
        call("a", "Bash"),
        noted("a", "quietly"),
        agent("one"),
        user("go on"),
        agent("two"),
    ]
    unanswered = user("wait")
    path = machine.transcript(*history, unanswered)
    once = read_transcript(path).turns
    for _ in range(2):
        machine.transcript({**history[0], "parentUuid": None}, *history[1:], unanswered, session=path.stem)
    machine.transcript("go on", "three", session=path.stem)
    turns = read_transcript(path).turns
    assert (turns[:-2], [turn.text for turn in turns[-2:]]) == (once, ["go on", "three"])


def test_a_title_comes_only_from_this_conversation(machine):
    def summary(text, leaf):
        return {"type": "summary", "summary": text, "leafUuid": leaf}

    path = machine.transcript(
        summary("Ours", "end"), summary("Theirs", "x"), user("go"), agent("ok", uuid="end")
    )
    assert read_transcript(path).title == "Ours"


def test_an_advisors_tokens_are_counted_once(machine):
    steps = [{"type": "message", "input_tokens": 5}, {"type": "advisor_message", "input_tokens": 700}]
    reply = agent("sound")
    reply["message"]["usage"] = {"input_tokens": 5, "iterations": steps}
    assert read_transcript(machine.transcript("check", reply, reply)).turns[1].tokens.input == 705


def test_prompts_that_hang_from_a_record_never_written_take_nothing_back(machine):
    path = machine.transcript("a", "ok", user("b", parentUuid="lost"), "ok", user("c", parentUuid="lost"))
    assert said(path) == ["a", "b", "c"]


def test_a_rewound_turn_and_its_reply_are_left_out(machine):
    path = machine.transcript(
        "hello", agent("hi", uuid="fork"), "skip lint", "will do", user("keep lint", parentUuid="fork")
    )
    assert [turn.text for turn in read_transcript(path).turns] == ["hello", "hi", "keep lint"]
    assert said(machine.transcript("skip lint", "will do", user("keep lint", parentUuid=None))) == [
        "keep lint"
    ]


def test_a_second_terminal_or_a_lost_link_takes_nothing_back(machine):
    first = ["hello", agent("hi", uuid="fork"), "left", agent("ok", uuid="left")]
    second = [user("right", parentUuid="fork"), agent("ok", uuid="right"), "slip", agent("ok")]
    both = [user("left on", parentUuid="left"), user("right on", parentUuid="right")]
    path = machine.transcript(*first, *second, *both, user("resumed", parentUuid=None))
    assert said(path) == ["hello", "left", "right", "left on", "right on", "resumed"]


def test_one_reply_in_several_records_is_one_turn(machine):
    def part(block, tokens):
        return {
            "type": "assistant",
            "message": {"id": "m", "content": [block], "usage": {"output_tokens": tokens}},
        }

    command = {"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "make"}}
    path = machine.transcript(
        "build it",
        part({"type": "text", "text": "Building."}, 1),
        part(command, 40),
        result("a", "Exit code 2\ncc main.c\nmain.c:1: error: no main\n", error=True),
    )
    _, reply = read_transcript(path).turns
    assert (reply.text, reply.tokens.output) == ("Building.", 40)
    assert [(c.command, c.failed, c.error) for c in reply.tools] == [
        ("make", True, "main.c:1: error: no main")
    ]


def test_the_open_todos_come_from_either_tool(machine):
    todos = [{"content": "lint", "status": "completed"}, {"content": "ship", "status": "pending"}]
    assert read_transcript(machine.transcript("go", call("a", "TodoWrite", todos=todos))).todos == ["ship"]
    path = machine.transcript(
        "go",
        call("a", "TaskCreate", subject="write"),
        result("a", "Task #7 created successfully"),
        call("b", "TaskCreate", subject="test"),
        result("b", "Task #8 created successfully"),
        call("c", "TaskUpdate", taskId="7", status="completed"),
    )
    assert read_transcript(path).todos == ["test"]


def test_a_subagent_and_a_script_are_recognised(machine):
    subagent = read_transcript(
        machine.transcript("task", "done", session="s", agentId="a1", isSidechain=True)
    )
    assert (subagent.id, subagent.parent, [turn.speaker for turn in subagent.turns]) == ("a1", "s", ["agent"])
    assert read_transcript(machine.transcript("task", entrypoint="sdk-cli")).headless


def test_an_odd_record_loses_no_words(tmp_path):
    lines = [
        b'\xef\xbb\xbf{"type":"user","message":{"content":"first"}}',
        b'{"type":"user","message":{"content":"cut \\ud83d, whole \\ud83d\\ude00, text \\\\ud83d"}}',
        b'{"type":"user","cwd":7,"isMeta":null,"message":{"content":[7,{"type":"text","text":"odd","id":[]}]}}',
        b'{"type":"user","message":{"content":"bad \xff byte"}}',
        b"not json",
        b"[" * 100_000,
        b'{"type":"user","message":{"content":"last"}}',
    ]
    path = write(tmp_path / "s.jsonl", b"\r\n".join(lines))
    assert said(path) == ["first", "cut \ufffd, whole 😀, text \\ud83d", "odd", "bad \ufffd byte", "last"]
    assert read_transcript(path).offset == path.stat().st_size


def test_a_file_cut_anywhere_and_read_on_gives_each_prompt_once(machine):
    prompts = [f"prompt é {number}" for number in range(8)]
    path = machine.transcript(*(text for prompt in prompts for text in (prompt, "reply")))
    whole = path.read_bytes()
    for cut in random.Random(1).sample(range(whole.index(b"\n"), len(whole)), 60):
        path.write_bytes(whole[:cut])
        head, offset = said(path), read_transcript(path).offset
        path.write_bytes(whole)
        assert head + said(path, offset) == prompts


def test_an_image_line_is_never_decoded(machine):
    image = {"type": "image", "source": {"data": "A" * 5_000_000}}
    path = machine.transcript(*[user([image, {"type": "text", "text": "see"}])] * 4)
    tracemalloc.start()
    try:
        assert said(path) == ["see"] * 4
        assert tracemalloc.get_traced_memory()[1] < 17_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("content", ["", "# Notes\n", json.dumps({"name": "app"}), None])
def test_another_kind_of_file_is_refused_by_name(tmp_path, content):
    if content is not None:
        write(tmp_path / "other.jsonl", content)
    with pytest.raises(MemratoError, match=r"other\.jsonl"):
        read_transcript(tmp_path / "other.jsonl")


def test_the_transcript_folder_follows_the_client(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    assert transcript_folder(Path("/a b/é_x")) == tmp_path / "projects/-a-b---x"
    cut = write(tmp_path / "projects" / f"-{'x' * 199}-1abc" / "s.jsonl", "").parent
    assert transcript_folder(Path("/" + "x" * 250)) == cut
