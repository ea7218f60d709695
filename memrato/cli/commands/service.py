import contextlib
import signal
import sys

import click

from memrato.background.service import health, installation, presence, units
from memrato.background.service.health import ServiceHealth
from memrato.cli import options, terminal
from memrato.notes.stores import Store
from memrato.sync import targets
from memrato.system import folders


@click.group()
def service() -> None:
    """Keep one small process running, which pushes each write, pulls regularly and runs
    scheduled upkeep.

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
    if installation.uninstall():
        terminal.say("Removed the service.")
    else:
        terminal.say("The service is not installed.")
    pid = presence.running_pid()
    if pid:
        terminal.warn(f"`memrato service run` is still running, as process {pid}.")


@service.command()
@options.json
def status(as_json: bool) -> None:
    """Say whether the service runs, when each store was synced, and what fails. Exits 1
    if it does not run.

    \b
    Example:
      memrato service status --json
    """
    found = health.of(targets.here())
    if as_json:
        terminal.print_json(found.as_json())
    else:
        _show_health(found)
    sys.exit(0 if found.pid else 1)


@service.command()
def run() -> None:
    """Run the service in this terminal, until Ctrl-C.

    \b
    Example:
      memrato service run
    """
    # Imported late: they load the file watcher and sync, which only this command runs.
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


def _show_health(found: ServiceHealth) -> None:
    terminal.say(_state(found.pid, found.installed), "good" if found.pid else "plain")
    for name, time in found.last_syncs.items():
        if time:
            terminal.say(f"  {name}: last synced {terminal.to_the_minute(time)}")
        else:
            terminal.say(f"  {name}: not synced yet")
    for problem in found.problems:
        _complain(problem)


def _state(pid: int | None, installed: bool) -> str:
    if pid and installed:
        return f"The service is running, as process {pid}."
    if pid:
        return f"The service is running, as process {pid}, but is not installed."
    if installed:
        command = units.for_this_system().diagnose
        return f"The service is installed, but not running. `{command}` says why."
    return "The service is not installed. `memrato service install` starts it."
