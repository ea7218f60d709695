"""Credentials known from having been seen before."""

from collections.abc import Iterator
from urllib.parse import quote, unquote

from memrato.text.credentials import Secret, compiled, values

_SHORTEST, _LONGEST = 6, 4000
# Up to this many, searching for each is quicker than reading the text once for all.
_FEW = 50
# Anything ASCII but spaces, quotation marks and ,;<>
_WORD = r"[\0-\x08\x0e-\x1b!#-&(-+\--:=?-_a-\x7f]+"
_PART = r"[^:=/()\[\]{}|]+"


class KnownValues:
    def __init__(self) -> None:
        self._values: set[str] = set()
        self._lengths_by_opening: dict[str, set[int]] = {}

    def __bool__(self) -> bool:
        return bool(self._values)

    def add(self, value: str, text: str) -> None:
        """Remember a value removed from `text`, unless it could be an ordinary word."""
        if "PRIVATE KEY" in value:
            self.add_words(value.replace("\\n", "\n"))
        elif not _is_plain(value) or (
            values.is_unusual(value) and not _also_names_something(value, text)
        ):
            self._keep(value)
            if ":" in value or "/" in value:
                self.add_words(value)

    def add_words(self, private_text: str) -> None:
        """Remember those of its words that look like credentials."""
        for word in compiled(_WORD).findall(private_text):
            for part in {word, *compiled(_PART).findall(word)}:
                value = part.strip(".:?*()")
                if _looks_like_credential(value) and values.is_literal(value):
                    self._keep(value)

    def _keep(self, value: str) -> None:
        in_url = quote(value, safe="", errors="replace")
        # A last "!" may only have ended the sentence.
        for spelling in {value, value.rstrip("!"), unquote(value), in_url}:
            if _SHORTEST <= len(spelling) <= _LONGEST:
                self._values.add(spelling)
                opening = spelling[:_SHORTEST]
                self._lengths_by_opening.setdefault(opening, set()).add(len(spelling))

    def find(self, text: str) -> Iterator[Secret]:
        for start in self._starts(text):
            for length in self._lengths_by_opening[text[start : start + _SHORTEST]]:
                value = text[start : start + length]
                end = start + len(value)
                if value not in self._values:
                    continue
                if not _is_plain(value) or not _is_within_word(text, start, end):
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
    is_path_or_host = compiled(r"[a-z]{3}[/.][a-z]{3}").search(word[:16])
    is_random = values.looks_random(word) and not is_path_or_host
    return is_numbered or is_random or values.looks_like_password(word)


def _also_names_something(word: str, text: str) -> bool:
    """A development database's password is often its user's or its project's name."""
    name = compiled(r"(?i)(?:(?:user|name|db|database)\W{1,4}|/)([a-z]+)")
    return word in name.findall(text, 0, 5000)


def _is_within_word(text: str, start: int, end: int) -> bool:
    follows_option = text.endswith("-p", 0, start)  # As in `mysql -pswordfish`.
    follows_letter = text[start - 1 : start].isalnum() and not follows_option
    return follows_letter or text[end : end + 1].isalnum()
