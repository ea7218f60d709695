"""What the service does every few minutes, besides syncing.

Each task runs in a child process and imports what it needs there, which keeps the resident one small.
"""

from collections.abc import Callable


def upkeep() -> None:
    from memrato.upkeep import schedule

    schedule.scheduled_upkeep()


def shares() -> None:
    from memrato.share import poll

    poll.check_for_shares(notify=True)


def watches() -> None:
    from memrato.insights.watch.background import advance_watches

    advance_watches()


TASKS: list[Callable[[], object]] = [upkeep, shares, watches]
