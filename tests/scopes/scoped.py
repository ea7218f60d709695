"""Steps that the tests of scopes share."""

import json
import os
import pty
import re
import select
import subprocess
import time

from tests.machine import MEMRATO, write

AGENT = {"CLAUDECODE": "1"}


def folder(machine, name):
    (machine.home / name).mkdir(parents=True, exist_ok=True)
    return machine.home / name


def project(machine, name, memory="# Memory\n"):
    """A repository with project memory. The current folder stays as it is."""
    machine.git("init", "-q", folder(machine, name))
    return write(machine.home / name / ".memory/project.md", memory).parent.parent


def found(machine, word, *options, **where):
    return json.loads(machine.run("search", word, "--all", "--json", *options, code=None, **where).stdout)


def type_at(machine, arguments, *exchanges):
    """Run memrato in a terminal. Each exchange is text to wait for, and what to type then."""
    keyboard, terminal = pty.openpty()
    # A session leader takes the first terminal that it opens for its own, which Ctrl-C needs.
    script = f'exec "$@" <>{os.ttyname(terminal)} >&0 2>&0'
    command = ["/bin/sh", "-c", script, "sh", MEMRATO, *map(str, arguments)]
    screen, waiting, deadline = "", list(exchanges), time.monotonic() + 60
    with subprocess.Popen(
        command, cwd=machine.cwd, env=machine.environment(), start_new_session=True
    ) as child:
        try:
            seen = 0
            while (ready := select.select([keyboard], [], [], 0.05)[0]) or child.poll() is None:
                assert time.monotonic() < deadline, screen
                screen += os.read(keyboard, 65536).decode(errors="replace") if ready else ""
                if waiting and waiting[0][0] in screen[seen:]:
                    seen = len(screen)
                    os.write(keyboard, waiting.pop(0)[1].encode())
        finally:
            child.kill()
            os.close(keyboard)
            os.close(terminal)
    assert not waiting, screen
    return child.returncode, re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\r", "", screen)
