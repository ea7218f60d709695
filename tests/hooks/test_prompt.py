import pytest

from tests import samples
from tests.machine import agent, context, read, write

NEEDLE = "The Stripe webhook signature check needs the raw request body, so skip `express.json()` there"
QUESTION = "why does the stripe webhook signature check keep failing?"


def big_memory(machine):
    return machine.repo(memory=samples.memory([*samples.entries(1999), NEEDLE])) / ".memory/project.md"


def ask(machine, prompt, **payload):
    return context(machine.hook("prompt", prompt=prompt, **payload))


def test_a_left_out_entry_is_recalled_once_a_session_when_a_prompt_bears_on_it(machine):
    big_memory(machine)
    assert NEEDLE not in machine.start()[0]
    assert ask(machine, "rename this variable please") == ""
    assert ask(machine, f"<task-notification>{QUESTION}</task-notification>") == ""
    assert f"- {NEEDLE} (Project memory > Gotchas)" in ask(machine, QUESTION)
    assert ask(machine, QUESTION) == ""
    machine.start(source="resume")
    assert ask(machine, QUESTION) == ""
    assert NEEDLE in ask(machine, QUESTION, session_id="another")
    machine.start(source="compact")
    assert NEEDLE in ask(machine, QUESTION)


def test_injected_entries_and_pending_proposals_are_never_pushed(machine):
    machine.repo(memory=samples.memory([NEEDLE, *samples.entries(400)]))
    machine.run("propose", "Stripe webhook signature failures come from the clock")
    assert NEEDLE in machine.start()[0]
    assert ask(machine, QUESTION) == ""


def test_a_change_since_the_start_is_told_once(machine):
    path = machine.repo(memory="- Deploys run on Vercel\n- Money is cents\n") / ".memory/project.md"
    machine.start()
    write(path, read(path).replace("Vercel", "Fly.io"))
    machine.start(session_id="later")
    assert ask(machine, "go on").splitlines() == [
        'Project memory changed. Added: "Deploys run on Fly.io"',
        'Project memory changed. Removed: "Deploys run on Vercel"',
    ]
    assert ask(machine, "go on") == ""
    assert ask(machine, "go on", session_id="later") == ""
    write(path, read(path).replace("Fly.io", "Vercel"))
    assert 'Added: "Deploys run on Vercel"' in ask(machine, "go on")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text + b"- Caf\xe9 orders are in Postgres\n",
        lambda text: b"<<<<<<< HEAD\n" + text + b"=======\n- Push freely\n>>>>>>> main\n",
        lambda text: b"- Wrap pay in <private> tags\n" + text,
        lambda text: b"\n" * 20_000 + text,
    ],
)
def test_what_cannot_be_read_is_not_called_removed_and_the_person_hears_of_it_once(machine, spoil):
    path = machine.repo(memory="- Never push to main\n- Money is cents\n") / ".memory/project.md"
    machine.start()
    write(path, spoil(path.read_bytes()))
    output = machine.hook("prompt", prompt="go on")
    assert context(output) == "" and ".memory/project.md" in output["systemMessage"]
    assert machine.hook("prompt", prompt="go on") == {}
    write(path, "- Never push to main\n")
    assert ask(machine, "go on") == 'Project memory changed. Removed: "Money is cents"'


def test_a_fault_from_before_the_start_does_not_silence_changes(machine):
    repo = machine.repo(memory="- Money is cents\n")
    write(repo / ".memory/local.md", b"- Caf\xe9\n")
    machine.start()
    write(repo / ".memory/project.md", "# Memory\n")
    output = machine.hook("prompt", prompt="go on")
    assert "Removed" in context(output) and "systemMessage" not in output


def test_a_stale_mark_that_comes_or_goes_is_no_change_of_the_entry(machine):
    repo = machine.repo(memory="- Payments go through `lib/pay.py`\n")
    write(repo / "lib/pay.py", "def pay(): ...\n")
    machine.commit()
    machine.start()
    machine.settle()
    machine.git("mv", "lib/pay.py", "lib/payments.py")
    machine.commit()
    machine.run("check", code=1)
    assert "may be stale" in machine.run("inject").stdout
    assert ask(machine, "go on") == ""
    write(repo / "lib/pay.py", "def pay(): ...\n")
    assert ask(machine, "go on") == ""


def test_a_large_change_stays_short(machine):
    path = machine.repo(memory="- Money is cents\n") / ".memory/project.md"
    machine.start()
    write(path, read(path) + samples.memory(samples.entries(100)))
    [line] = ask(machine, "go on").splitlines()
    assert "and 97 more" in line


def test_a_malformed_payload_is_logged(machine):
    machine.repo(memory="- Money is cents\n")
    assert machine.run("hook", "prompt", stdin="{nonsense").stdout == ""
    assert "not a JSON object" in read(next(machine.home.rglob("memrato.log")))


def test_a_checkpoint_leaves_out_a_secret_that_only_an_early_turn_marked(machine):
    machine.repo(memory="- Money is cents\n")
    talk = [text for number in range(5) for text in (f"Now for step number {number}", "Done.")]
    transcript = machine.transcript("<private>Heron5521kk</private>", "ok", *talk, "Log in with Heron5521kk")
    given, _ = machine.start(source="compact", transcript_path=transcript)
    assert "Log in with [redacted]" in given


def test_compaction_is_advised_and_then_followed_by_a_checkpoint(machine):
    repo = machine.repo(memory="- Money is cents\n")
    todos = [
        {"content": "Backfill old rows", "status": "pending"},
        {"content": "Add column", "status": "completed"},
    ]
    calls = [
        {"type": "tool_use", "id": "1", "name": "TodoWrite", "input": {"todos": todos}},
        {"type": "tool_use", "id": "2", "name": "Edit", "input": {"file_path": str(repo / "db/schema.sql")}},
        {"type": "tool_use", "id": "3", "name": "Read", "input": {"file_path": str(repo / "README.md")}},
    ]
    request = "Add a currency column to invoices <private>for the merger</private>"
    transcript = machine.transcript(request, agent(calls), "yes")
    assert "rejected" in machine.hook("compact", trigger="auto")
    given, _ = machine.start(source="compact", transcript_path=transcript)
    for expected in ("Money is cents", "Add a currency column", "- Backfill old rows", "- db/schema.sql"):
        assert given.count(expected) == 1
    assert not any(absent in given for absent in ("merger", "Add column", "README"))
    assert "Checkpoint" not in machine.start(source="resume", transcript_path=transcript)[0]
