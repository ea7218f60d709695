"""Conversations from any client, read into one shape."""
