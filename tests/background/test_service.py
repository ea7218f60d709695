import contextlib
import os
import plistlib
import shutil
import signal
import sys

import pytest

from memrato.system.locks import Lock
from tests.machine import read, wait_until, write
from tests.remotes import Remote

# Does what the real one would with the unit's command, and no more.
SYSTEMCTL = """
import os, shlex, subprocess, sys
from pathlib import Path

home = Path.home()
with open(home / "calls", "a") as calls:
    print(*sys.argv[1:], file=calls)
if "enable" in sys.argv:
    unit = (home / ".config/systemd/user/memrato.service").read_text()
    command = shlex.split(unit.split("ExecStart=")[1].splitlines()[0])
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    (home / "pid").write_text(str(child.pid))
if "disable" in sys.argv and (home / "pid").exists():
    os.kill(int((home / "pid").read_text()), 15)
    (home / "pid").unlink()
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs systemd's layout")


@contextlib.contextmanager
def running(machine):
    with machine.popen("service", "run") as service:
        try:
            service.stdout.readline()
            yield service
        finally:
            service.terminate()
        assert (service.wait(), service.stderr.read()) == (0, "")


@pytest.fixture
def systemctl(machine):
    machine.program("systemctl", SYSTEMCTL)
    yield machine.home / "calls"
    if (machine.home / "pid").exists():
        os.kill(int(read(machine.home / "pid")), signal.SIGTERM)


def status(machine, code):
    return machine.json("service", "status", schema="service-status", code=code)


def unit(machine, kind, env):
    code = f"from memrato.background.service import units; print(units.{kind}().content, end='')"
    return machine.execute(sys.executable, "-c", code, env=env).stdout


def test_a_write_is_pushed_unasked_and_reaches_the_other_home_at_its_next_pull(machine, new_machine):
    laptop, remote = new_machine("laptop"), Remote(machine)
    store, other = remote.connect(machine), remote.connect(laptop)
    machine.configure(sync={"pull_seconds": 3600})
    laptop.configure(sync={"pull_seconds": 1})
    with running(machine), running(laptop):
        wait_until(lambda: status(machine, 0)["stores"][0]["last_sync"])
        write(store / "new/folder/a.md", "- A\n")
        wait_until((other / "new/folder/a.md").exists)
        assert "already running" in machine.run("service", "run", code=1).stderr
    assert status(machine, 1)["running"] is False


def test_a_store_that_is_added_later_is_picked_up(machine):
    team = Remote(machine)
    with running(machine) as service:
        machine.run("store", "add", "team", "team", "--git", team.path)
        assert service.stdout.readline() == "Syncing team: after each write, and every 60 s.\n"
        write(machine.home / "team/a.md", "- A\n")
        wait_until(lambda: team.names() == ["a.md"])


def test_tasks_run_in_children_and_a_failure_is_reported(machine):
    chores = "import os\ndef tidy_up():\n    open('ran', 'w').write(str(os.getpid()))\n    raise KeyError\n"
    write(machine.home / "lib/chores.py", chores)
    stop = "threading.Timer(0.3, _thread.interrupt_main).start()"
    code = (
        "import _thread, os, threading, chores; from memrato.background.service import loop; "
        f"print(os.getpid()); loop.run([chores.tidy_up], lambda *plan: {stop}, id)"
    )
    result = machine.execute(sys.executable, "-c", code, env={"PYTHONPATH": machine.home / "lib"}, code=None)
    assert int(read(machine.home / "ran")) != int(result.stdout)
    assert "Tidy up failed" in read(next(machine.home.rglob("failures/*")))


@on_linux
def test_install_verifies_that_it_runs_and_uninstall_stops_it(machine, systemctl):
    assert "not installed" in machine.run("service", "status", code=1).stdout
    for _ in range(2):
        assert "is running" in machine.run("service", "install").stdout
    assert status(machine, 0)["pid"] == int(read(machine.home / "pid"))
    assert machine.run("service", "uninstall").stdout == "Removed the service.\n"
    assert status(machine, 1)["installed"] is False
    assert read(systemctl).splitlines()[:2] == ["--user daemon-reload", "--user enable --now memrato.service"]


@on_linux
def test_a_failed_install_leaves_nothing(machine):
    machine.program("systemctl", "import sys; sys.exit('Failed to connect to bus')")
    assert "Failed to connect to bus" in machine.run("service", "install", code=1).stderr
    assert not list(machine.home.rglob("memrato.service"))


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_accepts_the_unit(machine):
    text = unit(machine, "systemd", {"MEMRATO_HOME": '/my 100%x "notes"\\\nUser=nobody'})
    assert "\nUser=" not in text
    assert machine.env["ANTHROPIC_API_KEY"] not in text
    path = write(machine.home / "memrato.service", text)
    env = {"XDG_RUNTIME_DIR": machine.folder / "tmp"}
    result = machine.execute(shutil.which("systemd-analyze"), "--user", "verify", path, env=env)
    assert "memrato.service" not in result.stdout + result.stderr


def test_the_launchd_file_parses(machine):
    agent = plistlib.loads(unit(machine, "launchd", {"MEMRATO_HOME": "/R&D <notes>"}).encode())
    assert agent["EnvironmentVariables"] == {"PATH": str(machine.bin), "MEMRATO_HOME": "/R&D <notes>"}
    assert "Ctrl-C" in machine.execute(*agent["ProgramArguments"], "--help").stdout


def test_a_failure_is_printed_where_the_service_runs(machine):
    (remote := Remote(machine)).connect(machine)
    remote.path.rename(remote.path.with_name("away"))
    with running(machine) as service:
        assert "Syncing personal failed" in service.stdout.readline()
        assert "does not answer" in status(machine, 0)["problems"][0]


def test_a_service_that_is_starting_is_not_taken_for_the_last_one(machine):
    with running(machine):
        (record,) = machine.home.rglob("service/process.json")
    with Lock(record.parent):
        assert status(machine, 1)["pid"] is None
