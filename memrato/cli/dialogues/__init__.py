"""Conversations with the person: questions, and the longer exchanges built on them."""
