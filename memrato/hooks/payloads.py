"""What a client sends a hook."""

import json


def parse(payload: bytes) -> dict[str, str]:
    """Return its text fields. A malformed payload is logged, and has none."""
    try:
        fields = json.loads(payload).items()
    except (ValueError, AttributeError, RecursionError):
        log_ignored("it is not a JSON object")
        return {}
    return {name: value for name, value in fields if isinstance(value, str)}


def log_ignored(reason: str) -> None:
    from memrato.system import log

    log.write(f"Ignored a hook's payload: {reason}.")
