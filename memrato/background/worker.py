"""The detached process that does a project's background work, and exits when none is left.

It serves only the project that started it, and runs with the environment of the session that did.
"""

import os
import sys

from memrato.system import files
from memrato.system.locks import Busy, Lock


def main(client: str, jobs: str, *folders: str) -> None:
    """`folders` are the session's own, then the main checkout, in case the first is deleted meanwhile."""
    seen: set[str] = set()
    while True:
        # Taken before the slow imports, so that a second worker leaves at once.
        with Lock(jobs, wait=0.05):
            from pathlib import Path

            from memrato import project
            from memrato.background import tasks

            folder = next(filter(os.path.isdir, folders), folders[-1])
            place = project.locate(Path(folder), despite_problems=True)
            if place.config.problems:
                break  # We cannot know what the person allows to be sent. The start hook tells them.
            tasks.for_sessions(place, seen)
        if seen.issuperset(files.names(jobs)):
            break
    # These may wait for a network, so they do not hold up the next session's job, or a review.
    with Lock(place.state / "chores", wait=0):
        tasks.regular(place, client)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Busy:
        pass  # Another worker is at it.
    except Exception as error:
        from memrato.system import log

        log.failure(error)
