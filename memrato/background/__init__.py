"""Work that nobody waits for: the worker, its tasks, and the optional service."""
