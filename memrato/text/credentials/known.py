"""Credentials known from having been seen before."""

from collections.abc import Iterator
from urllib.parse import quote, unquote

from memrato.text.credentials import Secret, compiled, values

_SHORTEST, _LONGEST = 6, 4000
# Up to this many, searching for each is quicker than reading the text once for all.
_FEW = 50
_WORD = r"""[^\s"'`,;<>\x80-\U0010ffff]+"""
_PART = r"[^:=/()\[\]{}|]+"


class KnownValues:
    def __init__(self) -> None:
        self._values: set[str] = set()
        self._lengths_by_opening: dict[str, set[int]] = {}

    def __bool__(self) -> bool:
        return bool(self._values)

    def add(self, value: str, text: str) -> None:
        """A value that was removed from `text`, unless it could as well be an ordinary word."""
        if "PRIVATE KEY" in value:
            self.add_words(value.replace("\\n", "\n"))
        elif not _is_plain(value) or (
            values.is_unusual(value) and not _also_names_something(value, text)
        ):
            self._keep(value)
            if ":" in value or "/" in value:
                self.add_words(value)

    def add_words(self, private_text: str) -> None:
        """Those of its words that look like credentials."""
        for word in compiled(_WORD).findall(private_text):
            for part in {word, *compiled(_PART).findall(word)}:
                value = part.strip(".:?*()")
                if _looks_like_credential(value) and values.is_literal(value):
                    self._keep(value)

    def _keep(self, value: str) -> None:
        # In a URL the same value is spelled with escapes. A last "!" may have ended the sentence.
        for spelling in {
            value,
            value.rstrip("!"),
            unquote(value),
            quote(value, safe="", errors="replace"),
        }:
            if _SHORTEST <= len(spelling) <= _LONGEST:
                self._values.add(spelling)
                self._lengths_by_opening.setdefault(spelling[:_SHORTEST], set()).add(
                    len(spelling)
                )

    def find(self, text: str) -> Iterator[Secret]:
        for start in self._starts(text):
            for length in self._lengths_by_opening[text[start : start + _SHORTEST]]:
                value = text[start : start + length]
                end = start + len(value)
                if value in self._values and not (
                    _is_plain(value) and _is_within_word(text, start, end)
                ):
                    yield Secret("repeated secret", start, end)

    def _starts(self, text: str) -> Iterator[int]:
        openings = self._lengths_by_opening
        if len(openings) > _FEW:
            yield from (
                at for at in range(len(text)) if text[at : at + _SHORTEST] in openings
            )
            return
        for opening in openings:
            at = text.find(opening)
            while at >= 0:
                yield at
                at = text.find(opening, at + 1)


def _is_plain(value: str) -> bool:
    return len(value) < 16 and (value.isalpha() or value.isdigit())


def _looks_like_credential(word: str) -> bool:
    if word.isdigit():
        return len(word) >= 8
    # "hunter2" says too little elsewhere, but enough in text that its author hid.
    is_numbered = (
        word.isalnum()
        and word[0].isalpha()
        and not word.isupper()
        and values.looks_chosen(word)
    )
    is_random = values.looks_random(word) and not compiled(
        r"[a-z]{3}[/.][a-z]{3}"
    ).search(word[:16])
    return is_numbered or is_random or values.looks_like_password(word)


def _also_names_something(word: str, text: str) -> bool:
    """A development database's password is often its user's or its project's name."""
    return word in compiled(
        r"(?i)(?:(?:user|name|db|database)\W{1,4}|/)([a-z]+)"
    ).findall(text, 0, 5000)


def _is_within_word(text: str, start: int, end: int) -> bool:
    follows_letter = text[start - 1 : start].isalnum() and not text.endswith(
        "-p", 0, start
    )
    return follows_letter or text[end : end + 1].isalnum()
