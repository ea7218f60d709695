"""Remove credentials from text, together with what its author marked private."""

from collections.abc import Iterable, Iterator

from memrato.text.credentials import Secret
from memrato.text.credentials.cues import Span, cues_in, long_words
from memrato.text.credentials.encoded import decoded_words
from memrato.text.credentials.known import KnownValues
from memrato.text.credentials.vendors import find_vendor_tokens
from memrato.text.normal_form import NormalForm, are_normal
from memrato.text.private_spans import private_spans, remove_private_spans
from memrato.text.strings import unusual_characters, visible

__all__ = ["REDACTED", "Secret", "SessionRedactor", "cleaned", "find_secrets", "redact"]

REDACTED = "[redacted]"
_MOST_PASSES = 6


def redact(text: str) -> str:
    """Text without its private spans, and with each credential replaced.

    Redacting twice changes nothing.
    """
    return text if _hides_nothing(text) else SessionRedactor().redact(text)


def cleaned(text: str, session: "SessionRedactor | None" = None) -> str:
    """Redacted, and safe to print. Give the texts of one session the same `session`."""
    unusual = unusual_characters(text)
    if unusual and not are_normal(unusual):
        text = visible(text)
    return session.redact(text) if session else redact(text)


def find_secrets(text: str) -> list[Secret]:
    """The credentials in text, in order and without overlaps, but no private spans.

    Invisible characters and terminal escapes hide nothing. The offsets are those of
    the text as given.
    """
    unusual = unusual_characters(text)
    if not unusual:
        found = _scan(text)
    elif are_normal(unusual):
        found = _scan(text, _has_letters(unusual))
    else:
        found = _scan_normal_form(text, _has_letters(unusual))
    return _merged(found) if found else found


class SessionRedactor:
    """Redacts a session's texts in order. A value once removed goes where it recurs."""

    def __init__(self) -> None:
        self._known = KnownValues()
        self.remembers = False
        """Whether the texts so far can change how a later one is redacted."""

    def redact(self, text: str) -> str:
        if not self.remembers and _hides_nothing(text):
            return text
        # Removing one thing can join its neighbours into another, hence the passes.
        for _ in range(_MOST_PASSES):
            public = self._without_private_spans(text)
            secrets = self._find_and_remember(public)
            if not secrets and len(public) == len(text):
                return text
            text = _replaced(public, secrets)
        return REDACTED  # Only text that was built to unfold layer by layer gets here.

    def _without_private_spans(self, text: str) -> str:
        spans = private_spans(text)
        for start, end in spans:
            private = NormalForm(text[start:end]).text.replace("<", "\n<")
            self._find_and_remember(private)
            self._known.add_words(private)
        return remove_private_spans(text) if spans else text

    def _find_and_remember(self, text: str) -> list[Secret]:
        found = find_secrets(text)
        for secret in found:
            self._known.add(NormalForm(text[secret.start : secret.end]).text, text)
        self.remembers = bool(self._known)
        if not self.remembers:
            return found
        normal = NormalForm(text)
        repeated = self._known.find(normal.text)
        return _merged(found + _in_original(repeated, normal))


def _hides_nothing(text: str) -> bool:
    return "<" not in text and not find_secrets(text)


def _has_letters(characters: frozenset[str]) -> bool:
    return any(map(str.isalpha, characters))


def _in_original(found: Iterable[Secret], normal: NormalForm) -> list[Secret]:
    return [
        Secret(kind, *normal.original_span(start, end)) for kind, start, end in found
    ]


def _scan_normal_form(text: str, has_other_letters: bool) -> list[Secret]:
    normal = NormalForm(text)
    found = _scan(normal.text, has_other_letters)
    if not normal.is_shorter:
        return found
    # Imported late, as in `_scan`.
    from memrato.text.credentials.places import find_in_places

    found = _in_original(found, normal)
    # What was left out may have held a link, or parted a token from the word before it.
    found += _find_tokens(text, long_words(text.encode("ascii", "replace")))
    found += find_in_places(text, ["@"])
    return found


def _scan(text: str, has_other_letters: bool = False) -> list[Secret]:
    """Run the rules that the text's cues call for. What they find may overlap."""
    ascii_text = text.encode("ascii", "replace")
    words = long_words(ascii_text)
    cues = cues_in(text, ascii_text, words)
    found = list(_find_tokens(text, words)) if words else []
    if cues or has_other_letters or "PRIVATE KEY" in text:
        # Imported late: these rules take 3 ms to load, and most texts call for none.
        from memrato.text.credentials.surroundings import find_by_surroundings

        found += find_by_surroundings(text, ascii_text, cues, has_other_letters)
    return found


def _find_tokens(text: str, words: list[Span]) -> Iterator[Secret]:
    for start, end in words:
        yield from find_vendor_tokens(text, start, end)
        for decoded, encoded_start, encoded_end in decoded_words(text, start, end):
            for inner in _scan(decoded):
                yield Secret(inner.kind, encoded_start, encoded_end)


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
    return REDACTED.join(
        text[start:end] for start, end in zip(starts, ends, strict=True)
    )
