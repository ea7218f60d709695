"""Use a released memrato in a scratch home, and save all that it stored as that release's snapshot.

    python -m tests.formats.record PATH/TO/bin/memrato tests/formats/RELEASE

When a release stores something new, add a step here, and a test in test_released_formats.py.
"""

import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from memrato.system.locks import Lock
from tests.formats import snapshots
from tests.insights.histories import finding, model_finds
from tests.machine import read, write
from tests.mock_api import MockApi
from tests.samples import proposing, suggestion
from tests.share.team import Person, give_hub
from tests.teamwork import Team
from tests.upkeep.upkept import filing

MEMORY = "# Project memory\n\n## Stack\n\n- Deploys run on Vercel\n- Payments go through `pay.py`\n"
OWN_SETTINGS = '{\n  "hooks": {}\n}\n'
_HOST = "import socket\nsocket.gethostname = lambda: 'laptop'\n"
_KILL_BEFORE_BRANCH_MOVES = """#!/bin/sh
case " $* " in *" update-ref "*) if [ -e {journal} ]; then kill -9 $PPID; exit 1; fi;; esac
exec {git} "$@"
"""
# It fails, so no service starts. memrato then removes the unit, so the stand-in keeps a copy.
_SYSTEMCTL = """
import pathlib, shutil, sys
if "enable" in sys.argv:
    shutil.copy(pathlib.Path.home() / ".config/systemd/user/memrato.service", pathlib.Path.home() / "unit")
    sys.exit(1)
"""


def session(machine, number, *turns, **options):
    """Its id starts with its number, eight times."""
    return machine.transcript(*turns, session=f"{str(number) * 8}-0000-4000-8000-000000000000", **options)


def propose(machine, text, *options, **keywords):
    machine.run("propose", text, *options, **keywords)
    return next(each["id"] for each in machine.pending(**keywords) if each["text"] == text)


def set_up_project(machine):
    write(machine.cwd / ".claude/settings.json", OWN_SETTINGS)
    clients = [f"--client={name}" for name in ("claude", "codex", "gemini", "cursor", "aider")]
    machine.run("init", "--mcp", *clients)
    machine.run("config", "set", "model.daily_calls", "20")
    machine.run("config", "set", "budget_tokens", "5000", "--shared", "repo")
    machine.run("add", "My database listens on port 5433", "--layer", "local")
    machine.run("add", "Ledger Service: abacus", "--layer", "glossary")


def have_sessions(machine):
    said = "we moved off vercel last week, it's all on fly now"
    moved = suggestion("Deploys run on Fly.io", said, action="replace", target="Deploys run on Vercel")
    machine.api.answer(proposing(moved))
    machine.end(session(machine, 1, said, "Noted."))

    machine.api.answer(proposing())
    expired = session(machine, 2, "why does the ledger service drop refunds?", "It rounds them to zero.")
    forgotten = session(machine, 3, "draft my letter about the walrus", "Here it is.")
    machine.end(expired)
    machine.end(forgotten)
    digest = {"summary": "Traced the lost pennies.", "learned": ["Truncation was to blame."]}
    machine.api.answer({**digest, "built": [], "abandoned": [], "open": [], "aliases": []})
    machine.run("summarize", "22222222", "--yes")
    expired.unlink()
    machine.run("index", "--forget", "33333333", "--yes")


def watch_sessions(machine):
    """In a folder of their own, so that the project's worker leaves them alone."""
    folder = machine.home / "thesis"
    folder.mkdir()
    machine.run("watch", "start", "what slows me down?", cwd=folder)
    said = "no, cite with biblatex, as I said"
    transcript = session(machine, 4, said, "Changed.", cwd=folder)
    model_finds(machine.api, finding("You keep correcting citations.", "44444444", quote=said))
    machine.run("watch", "finish", "--yes", cwd=folder)
    transcript.unlink()
    machine.run("watch", "start", "which chapter takes longest?", cwd=folder)


def move_project(machine):
    machine.cwd = machine.cwd.rename(machine.home / "shop")
    machine.run("search", "refunds")


def use_a_worktree(machine):
    worktree = machine.home / "hotfix"
    machine.git("worktree", "add", "-q", "--detach", worktree)
    machine.start(cwd=worktree)
    machine.settle()
    machine.git("worktree", "remove", worktree)


def leave_sessions_waiting(machine):
    """One failed at the model, and one is still the end hook's payload."""
    machine.api.reply = {"status": 401, "text": "the key has expired"}
    machine.end(session(machine, 5, "always run the migrations before the seeds here", "I will."))
    untried = session(machine, 6, "hotfixes must always branch from the release tag", "Understood.")
    with Lock(machine.cwd / ".git/memrato/root/jobs"):  # As if a worker were busy, so that none starts.
        machine.end(untried)


def decide(machine):
    machine.run("review", "--reject", propose(machine, "Indent with tabs"))
    machine.run("review", "--pr", "--accept", propose(machine, "Money is stored in cents"))
    machine.run(
        "propose", "Staging resets every night", env={"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s-1"}
    )


def outgrow_an_entry(machine):
    machine.git("rm", "-q", "pay.py", "app.py")
    machine.git("commit", "-qm", "Drop the payments")
    machine.run("check", code=1)


def share(machine, teammate):
    """The teammate's mailbox is on a stand-in for GitHub."""
    hub = machine.home / "forge/hub"
    shutil.rmtree(teammate.home / "app")  # `Person` makes its own.
    sender = Person(teammate, "teammate", hub)
    teammate.git("remote", "add", "origin", "https://github.com/team/app.git")
    give_hub(machine, "author", hub)
    sender.knows("Invoices are numbered per tenant and per year")
    sender.run("share", "send", "--to", "author", "--yes")
    machine.run("share", "pull", "--layer", "local")
    machine.run(
        "review", "--accept", *(each["id"] for each in machine.pending() if "Invoices" in each["text"])
    )
    machine.run("share", "contacts", "add", "Robin", "teammate", "robin@example.com")
    machine.run("share", "send", "--file", machine.home / "to-teammate.json", "--as", "Alex", "--yes")
    return sender


def leave_a_share_waiting(sender):
    sender.edits("per year", "per month")
    sender.run("share", "send", "--to", "author", "--yes")


def set_up_personal_memory(machine):
    machine.cwd = machine.home
    machine.git("init", "-q", "--bare", "forge/memory.git")
    write(machine.home / ".claude/settings.json", OWN_SETTINGS)
    machine.run("init", "--global", "--remote", machine.home / "forge/memory.git")
    machine.run("add", "Answer briefly")
    machine.run("config", "set", "stale_days", "400", "--shared", "home")
    machine.run("review", "--reject", propose(machine, "Use emoji in commits"))
    propose(machine, "Prefer metric units")
    machine.api.answer(proposing())
    machine.end(session(machine, 8, "always give me temperatures in celsius, never fahrenheit", "I will."))
    editor = write(machine.folder / "editor", '#!/bin/sh\nsleep 1\necho "File recipes by cuisine." > "$1"\n')
    editor.chmod(0o755)
    machine.run("maintain", "--edit-prompt", env={"EDITOR": editor})


def tidy_on_schedule(machine):
    machine.run("inbox", "Feed the sourdough on Sundays")
    [note] = (machine.home / ".memory/inbox").glob("*.md")
    machine.api.answer({"actions": [filing(f"inbox/{note.name}", "resources/baking.md")]})
    machine.run("maintain")
    machine.run("sync")
    machine.run("config", "set", "maintain.daily_at", "03:00")
    machine.start()
    machine.settle()


def set_up_scope(machine):
    """One folder has left it, which seals that folder's session. One is gone, and the person was told."""
    folders = [machine.home / name for name in ("acme", "acme-old", "acme-gone")]
    for folder in folders:
        folder.mkdir()
    machine.run("scope", "add", "acme", *folders)
    machine.run("add", "Acme bills by the quarter", "--layer", "scope", cwd=folders[0])
    transcript = session(machine, 7, "plan the narwhal merger", "Planned.", cwd=folders[1])
    machine.run("index", transcript)
    transcript.unlink()
    machine.run("scope", "remove", "acme", folders[1])
    folders[2].rmdir()
    machine.start()
    machine.settle()


def killed(machine, journal, *arguments, **options):
    """Run a command that dies after it wrote `journal`, a glob in the home, and before it moves a branch."""
    git = machine.bin / "git"
    real = git.readlink()
    git.unlink()
    write(git, _KILL_BEFORE_BRANCH_MOVES.format(git=real, journal=machine.home / journal)).chmod(0o755)
    machine.run(*arguments, code=-9, **options)
    git.unlink()
    git.symlink_to(real)


def interrupt_upkeep(machine):
    folder = machine.home / "acme"
    machine.run("inbox", "The Acme standup is at nine", cwd=folder)
    [note] = (machine.home / ".memory/scopes/acme/inbox").glob("*.md")
    machine.api.answer({"actions": [filing(f"inbox/{note.name}", "resources/meetings.md")]})
    killed(machine, ".local/share/memrato/places/*/upkeep/unfinished.json", "maintain", cwd=folder)


def interrupt_sync(machine, teammate):
    remote = machine.home / "forge/handbook.git"
    machine.git("init", "-q", "--bare", remote)
    theirs = teammate.repo("handbook", init=False)

    def publish(name, text):
        write(theirs / name, text)
        teammate.commit()
        teammate.git("push", "-q", remote, "HEAD")

    publish("oncall.md", "# On call\n\nThe pager rotates on Mondays.\n")
    machine.run("store", "add", "handbook", machine.home / "handbook", "--git", remote)
    machine.run("sync", "handbook")
    publish("leave.md", "# Leave\n\nAsk two weeks ahead.\n")
    killed(machine, "handbook/.git/*/plan.json", "sync", "handbook")


def install_service(machine):
    machine.program("systemctl", _SYSTEMCTL)
    machine.run("service", "install", code=1)
    (machine.home / "unit").rename(machine.home / ".config/systemd/user/memrato.service")


def record(program, snapshot, scratch, api):
    machines = {}
    for user in ("author", "teammate"):
        machine = machines[user] = snapshots.new_machine(scratch, api, user)
        machine.memrato = program
        (machine.bin / "memrato").unlink()
        (machine.bin / "memrato").symlink_to(program)
        machine.env["PYTHONPATH"] = write(machine.folder / "host/sitecustomize.py", _HOST).parent
        machine.env["GIT_TEMPLATE_DIR"] = ""
    author, teammate = machines["author"], machines["teammate"]
    team = Team(author.home / "forge", machines.get, MEMORY)
    write(teammate.cwd / "pay.py", "print('paid')\n")
    team.publish(MEMORY)
    author.git("pull", "-q")

    set_up_project(author)
    have_sessions(author)
    move_project(author)
    use_a_worktree(author)
    decide(author)
    outgrow_an_entry(author)
    sender = share(author, teammate)
    leave_sessions_waiting(author)
    set_up_personal_memory(author)
    tidy_on_schedule(author)
    watch_sessions(author)
    set_up_scope(author)
    leave_a_share_waiting(sender)
    interrupt_upkeep(author)
    interrupt_sync(author, teammate)
    install_service(author)
    author.settle()
    python = read(program).splitlines()[0].removeprefix("#!").split()[0]
    snapshots.save(author, snapshot, python)


def main(program, snapshot):
    if Path(snapshot).exists():
        sys.exit(f"{snapshot} exists. Name a new folder, or delete that one.")
    with tempfile.TemporaryDirectory() as scratch, closing(MockApi()) as api:
        record(Path(program).resolve(), Path(snapshot), Path(scratch).resolve(), api)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
