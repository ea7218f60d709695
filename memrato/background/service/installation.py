"""Installing the service, checking that it runs, and removing it."""

import time
from collections.abc import Callable

from memrato.background.service import presence, units
from memrato.background.service.units import Unit
from memrato.errors import MemratoError
from memrato.system import files, folders, process
from memrato.text.strings import one_line

_PATIENCE_SECONDS = 10
_STEADY_SECONDS = 1
_WITHOUT = (
    "Nothing is installed. Hooks still sync, "
    "and `memrato service run` works in any terminal."
)


def is_installed() -> bool:
    return units.for_this_system().path.exists()


def install() -> int:
    """Return the service's process id. If it will not run, nothing stays installed."""
    unit = units.for_this_system()
    if unit.path.exists():
        _stop(unit)
    pid = presence.running_pid()
    if pid:
        raise MemratoError(
            f"`memrato service run` is already running, as process {pid}. "
            "Stop it first."
        )
    files.make_private_folder(folders.logs())
    files.write(unit.path, unit.content)
    try:
        return _start(unit)
    except MemratoError:
        uninstall()
        raise


def uninstall() -> bool:
    """False if it was not installed."""
    unit = units.for_this_system()
    if not unit.path.exists():
        return False
    _stop(unit)
    files.remove(unit.path)
    for command in unit.forget:
        process.run(command)
    return True


def _start(unit: Unit) -> int:
    for command in unit.start:
        result = process.run(command)
        if not result.ok:
            cause = one_line(result.err).rstrip(".")
            raise MemratoError(f"`{' '.join(command)}` failed: {cause}. {_WITHOUT}")
    _wait_until(presence.running_pid)
    pid = presence.running_pid()
    time.sleep(_STEADY_SECONDS)
    if not pid or pid != presence.running_pid():
        raise MemratoError(
            f"The service did not stay running; `{unit.diagnose}` says why. {_WITHOUT}"
        )
    return pid


def _stop(unit: Unit) -> None:
    """It is no failure if it was not running."""
    if process.run(unit.stop).ok:
        _wait_until(lambda: not presence.running_pid())


def _wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
