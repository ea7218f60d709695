"""Files, locks, processes, git, the cache and the log."""
