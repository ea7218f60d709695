"""The review queues that a report covers."""

import os
from collections.abc import Iterable
from pathlib import Path

from memrato.archive.access import Access
from memrato.project import Place, locate


def visible(access: Access, projects: Iterable[str]) -> list[Place]:
    """Return one place for each review queue that may be seen."""
    places = [access.place]
    if access.everywhere:
        places.append(access.place.outside)
        places += [
            locate(Path(project), despite_problems=True)
            for project in projects
            if os.path.isdir(project)
        ]
    by_queue = {
        place.queue_state: place
        for place in places
        if place.scope == access.place.scope
    }
    return list(by_queue.values())
