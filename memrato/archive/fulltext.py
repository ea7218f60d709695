"""Change text for the full-text index, and change it back to show a match."""

import re

from memrato.text.strings import unusual_characters

TOKENIZER = "porter unicode61 remove_diacritics 2"

# Thai, Japanese, Chinese and Korean, whose words no space divides. Each character
# becomes a token, and a word is searched as a phrase of them.
UNSPACED = "[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]"
_DIVIDER = "\x1f"
# Letters stand in for the signs of C++ and C#, or both would be the word "c".
_PLUSES, _SHARP = "\u01c2", "\u01c1"


def searchable(text: str) -> str:
    if "++" in text:
        text = re.sub(r"(?<=\b[CcGg])\+\+(?!\w)", _PLUSES, text)
    if "#" in text:
        text = re.sub(r"#(?<=\b[CcFf]#)(?!\w)", _SHARP, text)
    # The pattern is slow to compile, and text with only dashes or accents is spared it.
    if not text.isascii() and has_unspaced(text):
        text = re.sub(UNSPACED, rf"{_DIVIDER}\g<0>{_DIVIDER}", text)
    return text


def has_unspaced(text: str) -> bool:
    return any(
        c >= "\u3040" or "\u0e00" <= c <= "\u0e7f" for c in unusual_characters(text)
    )


def original(text: str) -> str:
    return text.replace(_DIVIDER, "").replace(_PLUSES, "++").replace(_SHARP, "#")
