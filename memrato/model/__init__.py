"""The one way to call a model: `call.ask`."""

# Every prompt opens with this. It keeps a leading "/" from running as a command, and
# marks our own sessions.
OPENING = "[memrato request]"
