"""Markdown, read by line so that an edit keeps every other byte."""
