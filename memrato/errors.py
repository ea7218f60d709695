class MemratoError(Exception):
    """An expected failure. Its message names the cause and what to do next."""
