"""Sharing a project's memory with a teammate, by file or by a private repository."""
