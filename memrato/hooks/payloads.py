"""What a client sends a hook."""

import json


def parse(payload: bytes) -> dict[str, str]:
    """Its text fields, which are all that hooks use. A malformed one is logged, and has none."""
    try:
        return {
            name: value
            for name, value in json.loads(payload).items()
            if isinstance(value, str)
        }
    except (ValueError, AttributeError, RecursionError):
        ignore("it is not a JSON object")
        return {}


def ignore(reason: str) -> None:
    from memrato.system import log

    log.write(f"Ignored a hook's payload: {reason}.")
