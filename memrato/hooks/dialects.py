"""How each client wants a hook's output."""

import json

_EVENTS = {
    "start": "SessionStart",
    "subagent": "SubagentStart",
    "prompt": "UserPromptSubmit",
}


def reply(client: str, event: str, context: str, message: str = "") -> bytes:
    """`context` goes to the model, and `message` to the person alone."""
    fields: dict[str, object] = {}
    if client == "cursor":
        fields = {"additional_context": context} if context else {}
    else:
        name = (
            "BeforeAgent" if (client, event) == ("gemini", "prompt") else _EVENTS[event]
        )
        if context:
            fields["hookSpecificOutput"] = {
                "hookEventName": name,
                "additionalContext": context,
            }
        if message:
            fields["systemMessage"] = message
    return json.dumps(fields).encode() + b"\n" if fields else b""
