"""Text as it may be archived and shown."""

import functools

from memrato.system.secrets import SessionRedactor, redact
from memrato.system.text import visible

_PLAIN = b"\t\n" + bytes(range(32, 127))


def cleaned(text: str, session: SessionRedactor | None = None) -> str:
    """`redact(visible(text))`, but quicker. Give the texts of one session the same `session`."""
    unusual = text.encode("utf-8", "surrogatepass").translate(None, _PLAIN)
    if unusual and any(map(_may_vanish, set(unusual.decode("utf-8", "surrogatepass")))):
        text = visible(text)
    return session.redact(text) if session else redact(text)


@functools.cache
def _may_vanish(character: str) -> bool:
    return visible(character) != character
