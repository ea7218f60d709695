"""Three homes edit and rename the notes of one store at random, go offline, and have their syncs killed."""

import os
import random
import re
import shutil
import signal
import subprocess
import time
from collections import Counter

from tests.machine import MEMRATO, read, write
from tests.remotes import Remote, tree

NOTES = ("global.md", "projects/api.md", "projects/web.md", "daily/2027-01-01.md", "areas/health.md")
# Each kind of edit, with its weight.
_KINDS = {
    "add": 40,
    "reword": 20,
    "remove": 6,
    "move": 5,
    "create": 8,
    "delete": 2,
    "hide": 14,
    "rename": 8,
    "rename folder": 3,
}
_SPAN = re.compile(r" ?<private>.*?</private>")
# Stands in for git. At the chosen call it kills the sync, before or after git, and may leave git's lock.
_GIT = """#!/bin/sh
[ -n "$KILL_AT" ] || exec {git} "$@"
echo >> "$TMPDIR/calls"
[ "$(awk 'END {{print NR}}' "$TMPDIR/calls")" = "$KILL_AT" ] || exec {git} "$@"
[ "$KILL_HOW" = before ] || {git} "$@"
if [ "$KILL_HOW" = locked ] && [ -e "$GIT_DIR/memrato-sync/writing" ]; then
    {touch} -t 202001010000 "$GIT_DIR/index.lock"
fi
kill -9 $PPID
"""


def make_killable(machine):
    (machine.bin / "git").unlink()
    script = _GIT.format(git=shutil.which("git"), touch=shutil.which("touch"))
    write(machine.bin / "git", script).chmod(0o755)


def sync_killed_at(machine, call, how):
    """False if the sync ended before it made that many git calls."""
    write(machine.folder / "tmp/calls", "")
    return machine.run("sync", env={"KILL_AT": call, "KILL_HOW": how}, code=None).returncode < 0


def _public(files):
    """The words of each file that should be the same in every home."""
    texts = {name: re.sub(r"(?m)^-?\s*$", "", _SPAN.sub("", text)) for name, text in files.items()}
    return {
        name: text.split() for name, text in texts.items() if text.strip() and not name.startswith("local/")
    }


class Soak:
    """Every line carries a word of its own, which must survive unless someone replaced or removed it.

    So does every private span, whose word must stay on the machine that wrote it, and reach no other.
    """

    def __init__(self, machines, seed):
        self.machines, self.chance = machines, random.Random(seed)
        self.remote = Remote(machines[0])
        self.stores = {machine: self.remote.connect(machine) for machine in machines}
        self.alive, self.offline, self.counts = set(), set(), Counter()
        self.private = {store: set() for store in self.stores.values()}
        for machine in machines:
            make_killable(machine)

    def run(self, edits):
        for number in range(edits):
            machine = self.chance.choice(self.machines)
            self._edit(self.stores[machine], f"w{number:04}x")
            if self.chance.random() < 0.1:
                self._set_offline(machine, machine not in self.offline and self.chance.random() < 0.6)
            if self.chance.random() < 0.7:
                self._sync(machine, f"w{number:04}y")
        for machine in self.machines:
            self._set_offline(machine, False)
        for machine in self.machines * 2:
            machine.run("sync")

    def check(self):
        first, *others = (_public(tree(store)) for store in self.stores.values())
        assert all(other == first for other in others), "the homes differ"
        assert {
            name: self.remote.text(name).split() for name in self.remote.names() if name in first
        } == first
        assert [name for name in self.remote.names() if name not in first and self.remote.text(name)] == []
        text = "".join(text for store in self.stores.values() for text in tree(store).values())
        assert [word for word in sorted(self.alive) if word not in text] == []
        assert not re.search(r"<<<<<<<|private|p\d{4}x", self.remote.everything())
        for machine, store in self.stores.items():
            spans = "".join(_SPAN.findall("".join(tree(store).values())))
            assert set(re.findall(r"p\d{4}x", spans)) == self.private[store]
            unsent = machine.git("ls-files", "--modified", "--others", "--exclude-standard", cwd=store)
            assert all("<private>" in read(store / name) for name in unsent.splitlines())
            machine.git("fsck", "--no-dangling", cwd=store)
        self.counts["lines alive"] = len(self.alive)
        self.counts["private spans"] = sum(map(len, self.private.values()))
        self.counts["conflict copies"] = sum(name.startswith("conflicts/") for name in first)

    def _note(self, store):
        """One of the notes, under whichever name it has here by now."""
        name = self.chance.choice(NOTES)
        stem = name.rpartition("/")[2].removesuffix(".md")
        found = [path for path in store.rglob(f"{stem}*.md") if "conflicts" not in path.parts]
        return min(found, default=store / name)

    def _edit(self, store, word):
        path = self._note(store)
        lines = read(path).splitlines(keepends=True) if path.exists() else ["# Notes\n", "\n"]
        entries = [index for index, line in enumerate(lines) if line.startswith("- w")]
        kind = self.chance.choices(list(_KINDS), list(_KINDS.values()))[0]
        line = f"- {word} {' '.join(self.chance.sample(('tea', 'run', 'api', 'db', 'ui', 'ci', 'pr'), 3))}\n"
        if kind == "create":
            path, lines = store / f"inbox/{self.chance.randrange(1000)}-{word}.md", [line]
        elif kind == "add" or not entries:
            lines.insert(self.chance.choice([*entries, len(lines)]), line)
        elif kind.startswith("rename"):
            self._rename(store, path, word, whole_folder=kind == "rename folder")
            return
        elif kind == "hide":
            self._hide(store, lines, self.chance.choice(entries), word.replace("w", "p"))
        elif kind == "move":
            moved = lines.pop(self.chance.choice(entries))
            lines.insert(self.chance.choice(entries), moved)
        elif kind == "delete":
            self._forget(store, lines)
            path.unlink()
            return
        else:
            index = self.chance.choice(entries[:3])
            self._forget(store, [lines[index]])
            lines[index] = line if kind == "reword" else ""
        write(path, "".join(lines))
        if line in lines:
            self.alive.add(word)

    def _rename(self, store, path, word, whole_folder):
        if whole_folder and path.parent != store:
            path.parent.rename(store / f"folder-{word}")
        else:
            path.rename(path.with_name(f"{path.stem}-{word}.md"))
        self.counts["renames"] += 1

    def _hide(self, store, lines, index, word):
        span = f"<private>{word}</private>"
        lines[index] = self.chance.choice([f"{lines[index].rstrip()} {span}\n", f"{lines[index]}- {span}\n"])
        self.private[store].add(word)

    def _forget(self, store, lines):
        text = "".join(lines)
        self.alive -= set(re.findall(r"w\d{4}[xy]", text))
        # An earlier collision may have left a second copy of a span.
        everything = "".join(tree(store).values())
        words = re.findall(r"p\d{4}x", text)
        self.private[store] -= {word for word in words if everything.count(word) == text.count(word)}

    def _set_offline(self, machine, offline):
        url = self.remote.path.with_name("nowhere") if offline else self.remote.path
        machine.git("config", "-f", self.stores[machine] / ".git/config", "remote.origin.url", url)
        self.offline = self.offline | {machine} if offline else self.offline - {machine}

    def _sync(self, machine, word):
        way = self.chance.choices(("whole", "at a call", "at a time", "while writing"), (50, 25, 15, 10))[0]
        if way == "whole":
            machine.run("sync", code=int(machine in self.offline))
            self.counts["offline syncs" if machine in self.offline else "whole syncs"] += 1
        elif way == "at a call":
            how = self.chance.choice(("before", "after", "locked"))
            self.counts["kills"] += sync_killed_at(machine, self.chance.randint(1, 45), how)
        else:
            self._interfere(machine, word if way == "while writing" else None)

    def _interfere(self, machine, word):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "stdin": subprocess.DEVNULL}
        path, delay = self._note(self.stores[machine]), self.chance.uniform(0.05, 0.6)
        with subprocess.Popen(
            [MEMRATO, "sync"], cwd=machine.home, env=machine.environment(), **quiet
        ) as child:
            time.sleep(delay)
            if not word:
                child.send_signal(signal.SIGKILL)
            elif os.path.exists(path):
                with path.open("a") as file:
                    file.write(f"- {word} written meanwhile\n")
                self.alive.add(word)
                self.counts["writes during a sync"] += child.poll() is None
        self.counts["kills"] += child.returncode < 0
