from datetime import datetime, timezone

from tests.machine import read, write
from tests.scopes.scoped import AGENT, folder

DRAFT = {"done": ["api: Moved the queue to SQS"], "decided": [], "open": ["api: Retries are untested"]}
NOON = "2026-03-04T12:00:00Z"


def test_a_days_note_is_drafted_from_the_scopes_sessions_and_written_on_a_yes(machine, api):
    machine.configure(scopes={"acme": {"folders": [str(work := folder(machine, "work"))]}})
    session = machine.transcript("Move the queue to SQS", "Moved.", cwd=work, timestamp=NOON).stem
    machine.transcript("The day after", "Yes.", cwd=work, session=session, timestamp="2026-03-05T12:00:00Z")
    machine.transcript("Feed the wombat", "Fed.", timestamp=NOON)
    note = write(machine.home / ".memory/scopes/acme/daily/2026-03-04.md", "# Wednesday\r\n\r\nRain.\r\n")
    write(note, read(note) + "\r\n<private>\r\n\r\n- Biopsy\r\n\r\n</private>\r\n")
    api.answer(DRAFT)
    command = ("summarize", "--day", "2026-03-04")

    assert "refused" in machine.run(*command, "--yes", cwd=work, env=AGENT, code=1).stderr
    assert "one model call" in machine.run(*command, "--dry-run", cwd=work).stdout
    assert api.requests == []
    assert "Retries are untested" in machine.run(*command, cwd=work, code=1).stdout
    assert "SQS" not in read(note)

    machine.run(*command, "--scope", "acme", stdin="y\n")

    assert read(note).startswith("# Wednesday\r\n\r\nRain.\r\n")
    assert "## Done\r\n" in read(note)
    assert "- api: Moved the queue to SQS\r\n" in read(note)
    assert ("Move the queue" in api.sent, "day after" in api.sent, "wombat" in api.sent) == (
        True,
        False,
        False,
    )
    assert "Biopsy" not in api.sent
    assert "Nothing to add" in machine.run(*command, cwd=work).stdout
    assert not (machine.home / ".memory/daily").exists()


def test_without_a_model_it_lists_the_sessions(machine, api):
    machine.configure(model={"backend": "rules"})
    machine.env["TZ"] = "UTC"
    assert "no session" in machine.run("summarize", "--day", code=1).stderr
    assert "not a day" in machine.run("summarize", "--day", "soon", code=1).stderr
    machine.transcript("Fix the feed", "Done.", cwd=folder(machine, "blog"))

    machine.run("summarize", "--day", "--yes")

    assert "- blog: Fix the feed" in read(machine.home / f".memory/daily/{datetime.now(timezone.utc):%F}.md")
    assert api.requests == []
