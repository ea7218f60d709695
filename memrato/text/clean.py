"""Text as it may be archived and shown."""

from memrato.text.normal_form import are_normal
from memrato.text.secrets import SessionRedactor, redact
from memrato.text.strings import unusual_characters, visible


def cleaned(text: str, session: SessionRedactor | None = None) -> str:
    """Redacted, and safe to print. Give the texts of one session the same `session`."""
    unusual = unusual_characters(text)
    shown = text if not unusual or are_normal(unusual) else visible(text)
    return session.redact(shown) if session else redact(shown)
