import contextlib
import signal
import sys
from datetime import datetime

import click

from memrato.background.service import installation, presence, units
from memrato.cli import options, terminal
from memrato.clients.agent_session import in_agent_session
from memrato.notes.stores import PERSONAL, Store
from memrato.sync import problems, targets
from memrato.system import folders, log


@click.group()
def service() -> None:
    """Keep one small process running, which pushes each write, pulls regularly and runs scheduled upkeep.

    It is optional: without it, your sessions' hooks start the sync.

    \b
    Example:
      memrato service install
      memrato service status
    """


@service.command()
def install() -> None:
    """Start the service now and at every login, with systemd or launchd.

    \b
    Example:
      memrato service install
    """
    settings = targets.here().config
    with terminal.spinner("Starting the service"):
        pid = installation.install()
    terminal.say(f"Installed {folders.abbreviate(units.for_this_system().path)}.")
    terminal.say(f"The service is running, as process {pid}.", "good")
    _say_plan(targets.with_remote(settings), settings["sync.pull_seconds"])


@service.command()
def uninstall() -> None:
    """Stop the service and remove it. Your notes stay.

    \b
    Example:
      memrato service uninstall
    """
    terminal.say(
        "Removed the service."
        if installation.uninstall()
        else "The service is not installed."
    )
    if pid := presence.running_pid():
        terminal.warn(f"`memrato service run` is still running, as process {pid}.")


@service.command()
@options.json
def status(as_json: bool) -> None:
    """Say whether the service runs, when each store was synced, and what fails. Exits 1 if it does not run.

    \b
    Example:
      memrato service status --json
    """
    place, pid, installed = (
        targets.here(),
        presence.running_pid(),
        installation.is_installed(),
    )
    seen = [
        store
        for store in targets.with_remote(place.config)
        if store.name == PERSONAL
        or store.scope == place.scope
        or not in_agent_session()
    ]
    synced = {store.name: _last_sync(store) for store in seen}
    others = [] if in_agent_session() else problems.of_machine()
    failures = sorted(set(others).union(*map(problems.of, seen)))
    if as_json:
        state = {
            "installed": installed,
            "running": bool(pid),
            "pid": pid,
            "log": log.path(),
        }
        stores = [
            {"name": name, "last_sync": moment} for name, moment in synced.items()
        ]
        seconds = place.config["sync.pull_seconds"]
        terminal.print_json(
            {**state, "pull_seconds": seconds, "stores": stores, "problems": failures}
        )
    else:
        terminal.say(_state(pid, installed), "good" if pid else "plain")
        for name, moment in synced.items():
            when = (
                f"last synced {moment[:16].replace('T', ' ')}"
                if moment
                else "not synced yet"
            )
            terminal.say(f"  {name}: {when}")
        for failure in failures:
            _complain(failure)
    sys.exit(0 if pid else 1)


@service.command()
def run() -> None:
    """Run the service in this terminal, until Ctrl-C.

    \b
    Example:
      memrato service run
    """
    from memrato.background import tasks
    from memrato.background.service import loop

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        loop.run(tasks.of_service(), _say_plan, _complain)


def _complain(message: str) -> None:
    terminal.say(f"! {message}", "warning")


def _say_plan(stores: list[Store], seconds: int) -> None:
    if stores:
        names = ", ".join(store.name for store in stores)
        terminal.say(f"Syncing {names}: after each write, and every {seconds} s.")
    else:
        terminal.say(
            "No store has a remote yet. `memrato init --global --remote URL` sets one."
        )


def _state(pid: int | None, installed: bool) -> str:
    if pid:
        return f"The service is running, as process {pid}{'' if installed else ', but is not installed'}."
    if installed:
        return f"The service is installed, but not running. `{units.for_this_system().diagnose}` says why."
    return "The service is not installed. `memrato service install` starts it."


def _last_sync(store: Store) -> str | None:
    moment = targets.record(store).get("synced")
    return (
        datetime.fromtimestamp(moment).astimezone().isoformat(timespec="seconds")
        if moment
        else None
    )
