"""The sync that hooks start."""

from memrato import config
from memrato.sync import targets


def sync_if_due() -> None:
    """Sync each store that has a remote, at most once in `sync.pull_seconds`."""
    settings = config.load()
    due = [
        store
        for store in targets.with_remote(settings)
        if targets.was_asked_for(store)
        and targets.is_due(store, settings["sync.pull_seconds"])
    ]
    # With a broken config we cannot know which folders belong to a scope.
    if due and not settings.problems_outside_home:
        # Imported late, since mostly nothing is due, and it loads all of sync.
        from memrato.sync import unattended

        unattended.sync(due, wait=0)
