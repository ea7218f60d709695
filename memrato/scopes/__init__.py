"""Scopes: groups of projects that are kept apart."""
