"""Turning finished sessions into proposals."""
