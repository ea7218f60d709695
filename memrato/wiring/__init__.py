"""Putting memrato into each client's settings, and taking it out again."""
