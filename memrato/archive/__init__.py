"""The archive of past sessions, and who may read which."""
