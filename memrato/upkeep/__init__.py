"""Upkeep of a store: a report that needs no model, and tidying that can be undone."""
