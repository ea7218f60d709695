"""One function in a process of its own, so the service stays small and cannot hang."""

import os
import pkgutil
import subprocess
import sys
import time
from pathlib import Path

from memrato.system import notices

_MOST_SECONDS = 3600


class Child:
    def __init__(self, title: str, function: str, *arguments: str) -> None:
        """`title` names it in a report of failure, and `function` is `module:name`."""
        self._deadline = time.monotonic() + _MOST_SECONDS
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, title, function, *arguments],
            # Away from any `json.py` that could stand in for the real one.
            cwd=os.path.dirname(sys.executable),
            stdin=subprocess.DEVNULL,
        )

    def has_ended(self) -> bool:
        """It is killed once it has run for an hour."""
        if time.monotonic() > self._deadline:
            self._process.kill()
        return self._process.poll() is not None

    def wait(self, seconds: float) -> None:
        """Wait for it to end, and then kill it. All tasks are made to survive that."""
        try:
            self._process.wait(max(seconds, 0))
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def main(title: str, function: str, *arguments: str) -> None:
    os.chdir(Path.home())
    try:
        pkgutil.resolve_name(function)(*arguments)
    except KeyboardInterrupt:
        return
    except Exception as error:
        notices.report_failure(title, error)
    else:
        notices.clear_failure(title)


if __name__ == "__main__":
    main(*sys.argv[1:])
