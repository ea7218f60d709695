import json
import os
import signal
import subprocess
import time

from tests.machine import MEMRATO, read, wait_until, write
from tests.mock_api import MockApi
from tests.samples import FACT, LEARNED, SAID, proposing, suggestion


def texts(machine, **options):
    return [proposal["text"] for proposal in machine.pending(**options)]


def test_what_one_session_learns_the_next_one_knows(machine, api):
    machine.repo()
    api.answer(LEARNED)
    transcript = machine.transcript(SAID, "Noted.")
    machine.end(transcript)
    given, told = machine.start()
    assert FACT not in given and "1 proposal waiting" in told
    [proposal] = machine.pending()
    assert (
        proposal["evidence"].items()
        >= {"quote": SAID, "speaker": "user", "session": transcript.stem[:8]}.items()
    )
    machine.run("review", stdin="y\n")
    assert FACT in machine.start()[0]
    assert len(api.requests) == 1


def test_the_worker_survives_the_killing_of_the_hooks_tree_and_review_waits_for_it(machine, api):
    machine.repo()
    api.answer(LEARNED, delay=1.5)
    payload = write(
        machine.home / "payload", json.dumps({"transcript_path": str(machine.transcript(SAID, "Ok"))})
    )
    command = ["sh", "-c", '"$0" hook end <"$1"; sleep 30', MEMRATO, payload]
    with subprocess.Popen(
        command, cwd=machine.cwd, env=machine.environment(), start_new_session=True
    ) as shell:
        wait_until(lambda: api.requests)
        os.killpg(shell.pid, signal.SIGKILL)
    assert FACT in machine.run("review", stdin="q\n").stdout
    assert len(api.requests) == 1


def test_a_subfolder_and_a_deleted_worktree_feed_the_main_checkouts_queue(machine, api):
    repo = machine.repo(memory="- Money is cents\n")
    machine.commit()
    write(repo / ".memory/local.md", "- My port is 5433\n")
    (subfolder := repo / "src/api").mkdir(parents=True)
    machine.git("worktree", "add", "-q", worktree := machine.home / "elsewhere")
    write(worktree / ".memory/project.md", "- Money is decimal\n")
    assert "cents" in machine.start(cwd=subfolder)[0]
    given, _ = machine.start(cwd=worktree)
    assert "decimal" in given and "5433" in given and "cents" not in given
    machine.settle()
    api.answer(LEARNED)
    transcript = machine.transcript(SAID, "Noted.", cwd=worktree)
    machine.git("worktree", "remove", "--force", worktree)
    machine.end(transcript, cwd=machine.home, env={"CLAUDE_PROJECT_DIR": worktree})
    assert FACT in read(repo / ".memory/proposed.md")


def test_a_session_whose_end_hook_never_fired_is_picked_up_once(machine, api):
    repo = machine.repo()
    api.answer(LEARNED)
    machine.start()
    machine.settle()
    machine.transcript(SAID, "Noted.")
    machine.transcript("this belongs to the repository next door", "Ok", cwd=machine.home / "app-other")
    machine.start()
    machine.settle()
    assert FACT in read(repo / ".memory/proposed.md")
    (repo / "src").mkdir()
    machine.transcript("and this was said in a subfolder", "Ok", cwd=repo / "src")
    assert texts(machine) == texts(machine) == [FACT]
    assert len(api.requests) == 2
    assert "subfolder" in api.sent and "next door" not in api.sent


def test_catching_up_leaves_open_sessions_and_those_from_before_init(machine, api):
    machine.repo(init=False)
    earlier = machine.transcript("said before memrato was set up", "Ok")
    os.utime(earlier, (time.time() - 86400,) * 2)
    machine.run("init")
    still_open = machine.transcript("said in a session that is still open", "Ok")
    write(machine.home / f".claude/sessions/{os.getpid()}.json", json.dumps({"sessionId": still_open.stem}))
    machine.pending()
    assert "Nothing to distill" in machine.run("distill", "--since", "2h").stdout
    assert api.requests == []
    assert "1 session to distill" in machine.run("distill", "--since", "30d").stdout
    assert "before memrato" in api.sent and "still open" not in api.sent


def test_a_missing_transcript_is_logged_as_skipped_and_not_retried(machine):
    machine.repo()
    machine.end(machine.home / "vanished.jsonl")
    status = machine.json("status", schema="status")
    assert (status["jobs"], status["problems"]) == (0, [])
    assert "Skipped session vanished" in read(next(machine.home.rglob("memrato.log")))


def test_one_repos_endpoint_never_gets_another_repos_job(machine, api):
    second = machine.repo("b")
    api.reply = {"status": 401}
    machine.end(machine.transcript("a secret plan of project b", "Ok"))
    machine.repo("a")
    redirected = MockApi()
    machine.start(env={"ANTHROPIC_BASE_URL": redirected.url})
    machine.end(machine.transcript(SAID, "Ok"), env={"ANTHROPIC_BASE_URL": redirected.url})
    redirected.close()
    assert SAID in redirected.sent and "project b" not in redirected.sent
    assert machine.json("status", schema="status", cwd=second)["jobs"] == 1


def test_a_claude_that_fires_our_end_hook_again_costs_one_call(machine):
    repo = machine.repo()
    own = machine.transcript("[memrato request]\n\nthe distiller's own session", "{}")
    transcript = machine.transcript(SAID, "Noted.")
    machine.program(
        "claude",
        f"""import json, subprocess
open({str(machine.home / "calls")!r}, "a").write("x")
for path in ({str(own)!r}, {str(transcript)!r}):
    subprocess.run([{str(MEMRATO)!r}, "hook", "end"], input=json.dumps({{"transcript_path": path}}).encode(),
                   cwd={str(repo)!r}, env={{"HOME": {str(machine.home)!r}}})
print(json.dumps({{"structured_output": {LEARNED!r}}}))
""",
    )
    machine.end(transcript)
    assert texts(machine) == [FACT]
    assert read(machine.home / "calls") == "x"


def test_twenty_sessions_that_end_together_lose_nothing_and_leave_no_process(machine, api):
    machine.repo()
    facts = [f"service {n} listens on port {8000 + n}" for n in range(20)]
    api.reply = lambda body: {
        "data": proposing(*(suggestion(f, f) for f in facts if f"<person>{f}" in str(body)))
    }
    hooks = [(machine.popen("hook", "end"), machine.transcript(fact, "Ok")) for fact in facts]
    for hook, transcript in hooks:
        hook.stdin.write(json.dumps({"transcript_path": str(transcript), "cwd": str(machine.cwd)}))
    for hook, _ in hooks:
        assert hook.communicate() == ("", "")
    machine.settle()
    distilled = [body for body in api.requests if "<conversation>" in str(body["messages"])]
    assert machine.json("status", schema="status")["pending"] == len(distilled) == 20


def test_the_go_tools_end_hook_works(machine, api):
    repo = machine.repo()
    api.answer(LEARNED)
    payload = json.dumps({"transcript_path": str(machine.transcript(SAID, "Ok")), "cwd": str(repo)})
    assert machine.run("distill", stdin=payload, cwd=machine.home).stdout == ""
    machine.settle()
    assert FACT in read(repo / ".memory/proposed.md")


def test_odd_paths_locales_and_a_json_py_in_the_repo_change_nothing(machine, api):
    machine.env |= {"LANG": "C", "PYTHONIOENCODING": "cp1252"}
    repo = machine.repo("Pat O'Test/é dir")
    write(repo / "json.py", "raise SystemExit('shadowed')")
    api.answer(proposing(suggestion("Đường → ✓ marks a route", "Đường → ✓ means done")))
    machine.end(machine.transcript("here Đường → ✓ means done", "Ok"))
    assert "Đường → ✓ marks" in read(repo / ".memory/proposed.md")
    assert "Đường → ✓ edited" in machine.run("review", stdin="e\nĐường → ✓ edited\n").stdout
    assert "Đường → ✓ edited" in machine.start()[0]
    assert "Đường → ✓ edited" in machine.run("inject").stdout
