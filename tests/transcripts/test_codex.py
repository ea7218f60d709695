import json
import sys

import pytest

from memrato.transcripts.formats import read_transcript
from tests.machine import write
from tests.transcripts.records import calls, counted, event, item, prompt, reply, rollout, stamp, talk, totals

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

TALK = [
    *(prompt("explain the scheduler"), reply("It polls."), counted(1000, 1000)),
    *(prompt("and the retries?"), reply("Three times."), counted(3000, 2000)),
]
MORE = [prompt("always retry five times in this repository"), reply("Changed."), counted(3500, 500)]


def call(name, arguments):
    return item("function_call", name=name, call_id=name, arguments=json.dumps(arguments))


def script(source, key="s"):
    return item("custom_tool_call", name="exec", call_id=key, input=source)


def printed(*texts, key="s"):
    return item("custom_tool_call_output", call_id=key, output=[{"text": text} for text in texts])


def ran(command, code, key="exec-1"):
    ended = {"type": "CommandExecution", "id": key, "command": ["/bin/bash", "-lc", command]}
    return event("item_completed", item={**ended, "exit_code": code, "aggregated_output": "no such table"})


def test_what_was_typed_in_an_answer_is_the_persons_and_the_rest_the_agents(machine):
    questions = [
        {"id": "db", "question": "Which store?", "options": [{"label": "SQLite"}]},
        {"id": "host", "question": "Which host?", "options": [{"label": "Fly"}]},
        {"id": "pin", "question": "The PIN?", "isSecret": True},
    ]
    answers = {
        "pin": {"answers": ["user_note: 4711"]},
        "host": {"answers": ["None of the above", "user_note: our own rack"]},
        "db": {"answers": ["SQLite", "user_note: in WAL mode"]},
    }
    output = item(
        "function_call_output", call_id="request_user_input", output=json.dumps({"answers": answers})
    )
    path = rollout(machine, [call("request_user_input", {"questions": questions}), output])
    assert talk(read_transcript(path)) == [
        ("agent", "Which store?\n(Picked from the options: SQLite)\nWhich host?\nThe PIN?"),
        ("user", "in WAL mode\n\nour own rack"),
    ]


def test_answers_that_the_agent_did_not_wait_for(machine):
    asked = call("request_user_input_async", {"questions": [{"title": "Ship?", "options": ["Now"]}]})
    answers = json.dumps(
        [{"question": "Ship?", "answer": "Now"}, {"question": "Where?", "answer": "staging"}]
    )
    message = f"<send_user_message_question_reply>\n{answers}\n</send_user_message_question_reply>"
    path = rollout(machine, [asked, prompt(message), event("user_message", message=message)])
    assert talk(read_transcript(path)) == [
        ("agent", "Ship?\n(Picked from the options: Now)\nWhere?"),
        ("user", "staging"),
    ]


def test_a_plan_is_read_once_with_the_words_before_it(machine):
    text = "Here.\n<proposed_plan>\nUse a queue\n</proposed_plan>"
    path = rollout(machine, [event("agent_message", message="Here.\n"), reply(text)])
    assert talk(read_transcript(path)) == [("agent", text)]


def test_commands_and_edits_made_from_a_script(machine):
    edit = {
        "type": "FileChange",
        "id": "exec-3",
        "changes": {"/b.py": {}, "/a.py": {}},
        "status": "completed",
    }
    records = [
        script('await tools.exec_command({cmd: "make \\"x\\""}); await tools.exec_command({cmd: `ls ${d}`})'),
        *(ran('make "x"', 2), ran("ls src", 0, "exec-2"), event("item_completed", item=edit)),
        printed("Script completed"),
        *(call("exec_command", {"cmd": "pytest"}), ran("pytest", 1, "exec_command")),
    ]
    session = read_transcript(rollout(machine, records))
    assert calls(session) == [
        *(('make "x"', True), ("ls src", False)),
        *(("/a.py", False), ("/b.py", False), ("pytest", True)),
    ]
    assert session.turns[0].tools[0].error == "no such table"


def test_a_script_tells_of_its_commands_where_no_event_does(machine):
    records = [
        script("text(await tools.exec_command({cmd: 'make'}))"),
        printed("Script completed", json.dumps({"exit_code": 2, "output": "no rule"})),
        *(script("throw 1", "t"), printed("Script failed", "Error: 1", key="t")),
    ]
    assert calls(read_transcript(rollout(machine, records))) == [("make", True), ("", True)]


@pytest.mark.parametrize("origin", ["kept", "deleted after indexing", "never seen"])
def test_a_forks_replay_is_counted_once(machine, origin):
    machine.repo()
    first = rollout(machine, TALK)
    if origin == "deleted after indexing":
        machine.run("index")
    if origin != "kept":
        first.unlink()
    rollout(machine, [{**r, "timestamp": stamp(600)} for r in TALK] + MORE, "c2", 600, forked_from_id="c1")
    assert totals(machine, "input_tokens", "user_turns") == (3500, 3)


def test_only_a_forks_own_turns_are_distilled_even_if_they_follow_at_once(machine):
    machine.repo()
    older, fork, newer = (f"01a2d4e5-{time}-7000-8000-000000000000" for time in ("1000", "2000", "2001"))
    records = [event("task_started", turn_id=older), *TALK, event("task_started", turn_id=newer), *MORE]
    path = rollout(machine, [{**r, "timestamp": stamp(0)} for r in records], fork, forked_from_id="c1")
    shown = machine.run("distill", "--dry-run", path)
    assert "retry five times" in shown.stdout and "explain the scheduler" not in shown.stdout
    assert "goes to no model" in shown.stderr


def test_a_subagent_does_not_repeat_what_it_inherited(machine):
    records = [{**record, "ordinal": at} for at, record in enumerate([*TALK, reply("Found it.")], 1)]
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "c1"}}}
    path = rollout(machine, records, "c2", source=source, subagent_history_start_ordinal=7)
    assert talk(read_transcript(path)) == [("agent", "Found it.")]


@pytest.mark.parametrize("is_indexed_between", [True, False])
def test_a_revert_goes_on_in_a_new_file(machine, is_indexed_between):
    machine.repo()
    kept = b"".join(rollout(machine, TALK).read_bytes().splitlines(True)[:4])
    if is_indexed_between:
        machine.run("index")
    base = {"thread_id": "c1", "end_byte_offset": len(kept)}
    rollout(machine, [counted(1000, 1000), *MORE], start=600, name="c1_r2", history_base=base)
    assert totals(machine, "sessions", "input_tokens", "user_turns") == (1, 3500, 2)
    shown = machine.run("show", "c1").stdout
    assert "scheduler" in shown and "five times" in shown and "the retries" not in shown


def test_the_file_after_a_revert_joins_its_session_once_that_is_there(machine):
    machine.repo()
    base = {"thread_id": "c1", "end_byte_offset": 1 << 20}
    first = rollout(machine, TALK)
    machine.run("index")
    first.unlink()
    rollout(machine, MORE, start=600, name="c1_r2", history_base=base)
    assert totals(machine, "sessions") == (2,)
    rollout(machine, TALK)
    machine.run("index", "--rebuild")
    assert totals(machine, "sessions", "input_tokens", "user_turns") == (1, 3500, 3)


def test_an_index_between_any_two_lines_changes_no_total(machine):
    machine.repo()
    slow = [script('tools.exec_command({cmd: "make"})'), printed("Script completed"), reply("Waiting.")]
    records = [*TALK[:5], counted(1000, 1000), TALK[5], *slow, ran("make", 2), *MORE]
    for length in range(3, len(records) + 1):
        rollout(machine, records[:length])
        machine.run("index")
    stats = machine.json("stats", schema="stats")
    machine.run("index", "--rebuild")
    assert stats["input_tokens"] == 3500 and stats == machine.json("stats", schema="stats")


def test_a_session_stays_one_when_it_is_compressed_and_resumed(machine):
    machine.repo()
    plain = rollout(machine, TALK[:3])
    machine.run("index")
    packed = write(plain.with_suffix(".jsonl.zst"), zstd.compress(rollout(machine, TALK).read_bytes()))
    plain.unlink()
    assert totals(machine, "sessions", "input_tokens") == (1, 3000)
    packed.unlink()
    rollout(machine, TALK + MORE)
    assert totals(machine, "sessions", "input_tokens") == (1, 3500)


@pytest.mark.parametrize("ending", [b"", b"not compressed"])
def test_a_damaged_compressed_file_is_named(machine, ending):
    machine.repo()
    plain = rollout(machine, TALK)
    write(plain.with_suffix(".jsonl.zst"), ending or zstd.compress(plain.read_bytes())[:-20])
    plain.unlink()
    assert "c1.jsonl.zst: the line at byte 0 cannot be decompressed" in machine.run("index").stderr
