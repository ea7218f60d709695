"""A hook's reply, in the JSON that its client wants."""

import json

from memrato.hooks.cached_output import CachedOutput


def reply(output: CachedOutput, event: str, context: str, message: str = "") -> bytes:
    """`context` goes to the model, and `message` to the person, if the client can."""
    fields: dict[str, object] = {}
    if output.context_key:
        if context:
            fields[output.context_key] = context
    else:
        if context:
            fields["hookSpecificOutput"] = {
                "hookEventName": output.event_names[event],
                "additionalContext": context,
            }
        if message:
            fields["systemMessage"] = message
    return json.dumps(fields).encode() + b"\n" if fields else b""
