"""Running one function in a process of its own, so that the resident one stays small and cannot hang."""

import os
import pkgutil
import subprocess
import sys
import time
from pathlib import Path

from memrato.system import notices

_MOST_SECONDS = 3600


class Child:
    def __init__(self, task: str, function: str, *arguments: str) -> None:
        """`task` names it in a report of failure, and `function` is `module:name`."""
        self._deadline = time.monotonic() + _MOST_SECONDS
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, task, function, *arguments],
            cwd=os.path.dirname(
                sys.executable
            ),  # Where no `json.py` can stand in for the real one.
            stdin=subprocess.DEVNULL,
        )

    def is_running(self) -> bool:
        if time.monotonic() > self._deadline:
            self._process.kill()
        return self._process.poll() is None

    def wait(self, seconds: float) -> None:
        """Ends it if it takes longer. Whatever it was doing is made to survive that."""
        try:
            self._process.wait(max(seconds, 0))
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def main(task: str, function: str, *arguments: str) -> None:
    os.chdir(Path.home())
    try:
        pkgutil.resolve_name(function)(*arguments)
    except KeyboardInterrupt:
        return
    except Exception as error:
        notices.report_failure(task, error)
    else:
        notices.clear_failure(task)


if __name__ == "__main__":
    main(*sys.argv[1:])
