"""Bringing in what other tools have stored."""
