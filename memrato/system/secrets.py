"""Find credentials in text, and remove them together with what the author marked private."""

from memrato.system.credentials import Secret
from memrato.system.credentials.connections import (
    find_in_commands,
    find_in_headers,
    find_in_sql,
    find_in_urls,
)
from memrato.system.credentials.cues import LONG_RUN, RUNS, has_login_option, long_words, names_a_value
from memrato.system.credentials.key_blocks import find_key_blocks
from memrato.system.credentials.named import find_named, find_named_in_other_scripts
from memrato.system.credentials.tokens import find_tokens
from memrato.system.private_spans import private_spans, remove_private_spans

__all__ = ["REDACTED", "Secret", "SessionRedactor", "find_secrets", "redact"]

REDACTED = "[redacted]"
_MOST_PASSES = 6


def redact(text: str) -> str:
    """Text without its private spans, and with each credential replaced. Redacting twice changes nothing."""
    if "<" not in text and not find_secrets(text):
        return text
    # Removing one thing can join its neighbours into another, so repeat until nothing is left to find.
    for _ in range(_MOST_PASSES):
        public = remove_private_spans(text)
        if secrets := find_secrets(public):
            text = _replaced(public, secrets)
        elif len(public) == len(text):
            return text
        else:
            text = public
    return REDACTED  # Only text that was built to unfold layer by layer gets here.


def find_secrets(text: str) -> list[Secret]:
    """The credentials in text, in order and without overlaps. Private spans are not among them."""
    ascii_text = text.encode("ascii", "replace")  # One byte for each character keeps the offsets.
    runs, lowered = ascii_text.translate(RUNS), ascii_text.lower()
    words = long_words(text, runs) if LONG_RUN in runs else []
    found: list[Secret] = []
    if words:
        found += find_tokens(text, words)
    if "-" in text and "PRIVATE KEY" in text:
        found += find_key_blocks(text)
    if "@" in text:
        found += find_in_urls(text, lowered)
    if "-" in text and has_login_option(lowered):
        found += find_in_commands(text, lowered)
    if "'" in text and b"identified by '" in lowered:
        found += find_in_sql(text, lowered)
    if not text.isascii():
        found += find_named_in_other_scripts(text)
    may_name = words or ":" in text or "=" in text or "-" in text or b"pass" in lowered
    if may_name and names_a_value(text, lowered, words):
        found += find_in_headers(text, lowered)
        found += find_named(text, lowered)
    return _merged(found) if found else found


class SessionRedactor:
    """Redacts one session's texts, in order. A value that was removed once is removed wherever it comes back."""

    def __init__(self) -> None:
        self._values: set[str] = set()

    @property
    def remembers(self) -> bool:
        """Whether the texts so far can change how a later one is redacted."""
        return bool(self._values)

    def redact(self, text: str) -> str:
        words = [text[secret.start : secret.end] for secret in find_secrets(text)]
        for start, end in private_spans(text):
            words += text[start:end].replace("<", " ").replace(">", " ").split()
        self._values.update(word for word in words if len(word) >= 8 and not word.strip("/").isalpha())
        text = redact(text)
        for value in self._values:
            text = text.replace(value, REDACTED)
        return text


def _merged(found: list[Secret]) -> list[Secret]:
    merged: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if merged and secret.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, secret.end))
        else:
            merged.append(secret)
    return merged


def _replaced(text: str, secrets: list[Secret]) -> str:
    starts = [0, *(secret.end for secret in secrets)]
    ends = [*(secret.start for secret in secrets), len(text)]
    return REDACTED.join(text[start:end] for start, end in zip(starts, ends, strict=True))
