"""People who each have a home, an account and a clone of `app`."""

import sys
from pathlib import Path

from tests.machine import read, write
from tests.share.hub import Hub

_STAND_IN = f"import sys\nsys.path.insert(0, {str(Path(__file__).parent)!r})\nimport hub\nhub.main()\n"


class Person:
    def __init__(self, machine, handle, hub_folder):
        self.machine, self.handle, self.run = machine, handle, machine.run
        self.outbox = machine.folder / "share.json"
        machine.repo(memory="# Memory\n", init=False)
        give_hub(machine, handle, hub_folder)

    @property
    def memory(self):
        return read(self.machine.cwd / ".memory/project.md")

    def knows(self, *entries, file="project.md"):
        write(self.machine.cwd / ".memory" / file, "## Stack\n\n" + "".join(f"- {e}\n" for e in entries))

    def edits(self, old, new):
        assert old in self.memory
        write(self.machine.cwd / ".memory/project.md", self.memory.replace(old, new))

    def writes_share(self):
        self.run("share", "send", "--file", self.outbox, "--yes")
        return self.outbox

    def sends_to(self, other, **options):
        return self.run("share", "send", "--to", other.handle, "--yes", **options)

    def pulls(self, *arguments, **options):
        return self.machine.json("share", "pull", *arguments, schema="share-pull", **options)

    def shares_with(self, other, transport="file"):
        """Returns the other's whole queue."""
        if transport == "file":
            other.pulls("--file", self.writes_share())
        else:
            self.sends_to(other)
            other.pulls()
        return other.machine.pending()

    def accepts(self, proposals):
        self.run("review", "--accept", *(each["id"] for each in proposals))


def give_hub(machine, handle, hub_folder):
    """An account, and a `gh` that is logged in to it."""
    machine.env |= {"HUB_FOLDER": hub_folder, "HUB_USER": handle}
    write(machine.bin / "gh", f"#!{sys.executable} -S\n{_STAND_IN}").chmod(0o755)
    with Hub(hub_folder) as hub:
        hub.state["users"][handle] = None


def changes(proposals):
    return {(each["action"], each["target"], each["text"]) for each in proposals}


def snapshot(machine):
    """Every file in the home, but for caches."""
    paths = [path for path in machine.home.rglob("*") if path.is_file() and ".cache" not in path.parts]
    return {path: path.read_bytes() for path in paths}
