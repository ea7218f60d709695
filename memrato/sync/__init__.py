"""Keeping stores in step with their git remotes."""
