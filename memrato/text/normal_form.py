"""The one form in which text is searched for credentials and private spans.

An invisible character or a colour code inside a token would hide it from a pattern,
though not from a reader.
"""

import bisect
import functools
import re

from memrato.text.strings import ESCAPE_SEQUENCE, unusual_characters, visible

_TYPOGRAPHY = dict(zip("‘’“”：＝\u00a0\u2009\u202f\u3000", "''\"\":=    ", strict=True))


@functools.lru_cache(256)
def are_normal(characters: frozenset[str]) -> bool:
    return all(_plain(each) == each for each in characters)


class NormalForm:
    """Text without what is invisible, and with plain quotes, spaces and line breaks."""

    def __init__(self, original: str) -> None:
        self.text = original
        self._gaps: list[int] = []
        """Where in `text` something was left out."""
        self._left_out = [0]
        """How many characters were left out before each gap, and in all."""
        odd = [each for each in unusual_characters(original) if _plain(each) != each]
        if odd:
            one_of_them = f"[{re.escape(''.join(sorted(odd)))}]"
            self.text = re.sub(
                rf"{ESCAPE_SEQUENCE.pattern}|\r(?=\n)|{one_of_them}",
                self._replace,
                original,
            )
        self.is_shorter = bool(self._gaps)

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` came from."""
        before_start = self._left_out[bisect.bisect_right(self._gaps, start)]
        before_end = self._left_out[bisect.bisect_left(self._gaps, end)]
        return start + before_start, end + before_end

    def _replace(self, match: re.Match[str]) -> str:
        is_half_a_newline = match.string.startswith("\r\n", match.start())
        if len(match[0]) == 1 and not is_half_a_newline and _plain(match[0]):
            return _plain(match[0])
        self._gaps.append(match.start() - self._left_out[-1])
        self._left_out.append(self._left_out[-1] + len(match[0]))
        return ""


@functools.cache
def _plain(character: str) -> str:
    return _TYPOGRAPHY.get(character) or visible(character)
