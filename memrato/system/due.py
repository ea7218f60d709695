"""Whether something that recurs is due. Hooks import this.

A stamp is an empty file whose modification time says when the thing was last done.
Losing one only makes that thing due early. Keep it in `place.state` for one project,
or in `folders.data()` for the machine.
"""

import os
import time

from memrato.system import files
from memrato.system.files import StrPath


def has_passed(seconds: float, since: float) -> bool:
    """Also true of a moment in the future, so a clock set back delays nothing."""
    return not 0 <= time.time() - since < seconds


def modified(path: StrPath) -> float:
    """Return when a stamp, file or folder last changed, or 0 if it is missing."""
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0


def is_due(stamp: StrPath, seconds: float) -> bool:
    return has_passed(seconds, modified(stamp))


def mark_done(stamp: StrPath) -> None:
    files.write(stamp, b"", private=True, durable=False)


def take_turn(stamp: StrPath, seconds: float) -> bool:
    """Return whether it is due, and if so mark it as done."""
    if not is_due(stamp, seconds):
        return False
    mark_done(stamp)
    return True
