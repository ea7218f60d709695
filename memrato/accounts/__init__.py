"""Which account and backend a session may be sent to."""
