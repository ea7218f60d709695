"""Cheap tests for which rules could find anything in a text. Most texts call for none.

A cue is a keyword in lower case, a command's option, a "symbol" after digits,
or a long word that starts a "paragraph".
"""

import functools
import string

from memrato.text.credentials import compiled

# With these cues even a plain word can be a credential, so they count anywhere.
_STRONG_KEYWORDS = ("secret", "@", "authorization", "identified", "mnemonic")
_PASSWORD_NAME = (
    r"""p(?:ass(?:[wpc]|["'\]]{0,2} ?[=:]|(?<=[_g]pass)|(?<=requirepass))|w|sk)"""
)
_PASSWORD_STEMS = ("pass", "pw", "psk")
_OPTION = r" (-[pPuUawbSkN]|-[a-zA-Z]{1,3}u |-AsPlainText|--(?:user|auth|cookie|value|body|from-literal))"
# These are common in harmless text, so they count only near a word that could be a password or a token.
_WEAK_STEMS = (
    *(
        "pass",
        "token",
        "key",
        "auth",
        "cred",
        "salt",
        "pepper",
        "_pat",
        "bearer",
        "senha",
        "kennwort",
    ),
    *(
        "login",
        "user",
        "admin",
        "root",
        "account",
        "wifi",
        "ssid",
        "community",
        "cookie",
    ),
)
_BEFORE_LONG_VALUES = (
    *("sig", "appid=", "code=", "vault ", "jwt.", "fernet(", '("', "('", " -t "),
    *("alchemy", "infura"),
)
_WEAK_KEYWORDS = (
    *_WEAK_STEMS,
    *_BEFORE_LONG_VALUES,
    " /p",
    "', '",
    '", "',
    "','",
    '","',
)
_NEAR_BEFORE, _NEAR_AFTER = 120, 50

# Each name in `names` holds one of these.
NAME_STEMS = frozenset(("secret", *_PASSWORD_STEMS, *_WEAK_STEMS))


def _shape_of(character: str) -> str:
    if character in string.ascii_letters + string.digits + "_-":
        return "x"
    return " " if character.isspace() else "."


_SHAPES = bytes(ord(_shape_of(chr(code))) for code in range(256))
_LONG_RUN = b"x" * 16
_LONGEST_NAME = 200
_MOST_CAPITALS_IN_A_NAME = 0.2
_PREFIX_THEN_CAPITAL = r"[a-z]{2,8}[_-][a-z\d_-]*[A-Z]"
# In a name, capitals and digits are few and far between.
_DENSE = r"[A-Z\d](?:(?:[a-z]{0,2}[A-Z\d]){5}|(?<=\d)[A-Za-z]{1,9}\d|(?<=[a-z][A-Z])[A-Z][a-z]{1,3}[A-Z])"
# With every digit as 0 and every symbol as !, a pattern can skip from one digit to the next.
_DIGITS_AND_SYMBOLS = bytes.maketrans(b"123456789@#$%^&*+_", b"000000000!!!!!!!!-")
_DIGITS_AFTER = (
    rb"(?<=[A-Za-z-]{3}[A-Za-z]0)[0!a-z]",  # amber48, hunter2!
    rb"(?<=[A-Za-z]{3}[!.]0)[0A-Za-z]",  # Amber#48
    rb"(?<=[a-z]{3}-0)0(?:0|(?![-.\w]))",  # Amber-48, but not phase-12-plan
    rb"(?<=[a-z]{9}0)(?![-.\w])",  # amberfalcon4
    rb"(?<=[A-Za-z]0)[A-Za-z!]{2}",  # S3cret
)
_DIGITS_OF_A_PASSWORD = rb"0(?:(?<![0 ]0)(?:%b)|[A-Z][a-z]{3})" % b"|".join(
    _DIGITS_AFTER
)  # Or 48Amber.


def long_words(text: str, ascii_text: bytes) -> list[tuple[int, int]]:
    """Where a token could be: in a word with a long run, unless that is_made_of_short_words."""
    shapes = ascii_text.translate(_SHAPES)
    words = []
    run = shapes.find(_LONG_RUN)
    while run >= 0:
        end = shapes.find(b" ", run)
        if end < 0:
            end = len(shapes)
        if end - run > _LONGEST_NAME or _is_unlike_a_name(text[run:end]):
            words.append((shapes.rfind(b" ", 0, run) + 1, end))
        run = shapes.find(_LONG_RUN, end)
    return words


@functools.lru_cache(8192)
def _is_unlike_a_name(word: str) -> bool:
    if compiled(_DENSE).search(word) or compiled(r"[a-z]{16}").search(word):
        return True
    # By chance, a short token may have no dense stretch. It still has a prefix, or many capitals and digits.
    if compiled(_PREFIX_THEN_CAPITAL).match(word):
        return True
    run = compiled(r"[\w-]*").findall(word)[0]
    return len(compiled(r"[A-Z\d]").findall(run)) > _MOST_CAPITALS_IN_A_NAME * len(run)


def cues_in(text: str, ascii_text: bytes, words: list[tuple[int, int]]) -> list[str]:
    lowered = ascii_text.lower().decode()
    cues = [keyword for keyword in _STRONG_KEYWORDS if keyword in lowered]
    if compiled(_PASSWORD_NAME).search(lowered):
        cues += _PASSWORD_STEMS
    if "-" in text:
        # In `curl -sSu`, the last letter is the option that takes a value.
        cues += [
            "-u" if option.endswith("u ") else option
            for option in compiled(_OPTION).findall(text)
        ]
    candidates = words + _digits_of_passwords(ascii_text)
    if candidates:
        near = " ".join(
            [
                lowered[max(0, start - _NEAR_BEFORE) : end + _NEAR_AFTER]
                for start, end in candidates
            ]
        )
        cues += [keyword for keyword in _WEAK_KEYWORDS if keyword in near]
        if any(compiled(r"\d+[!#$@]").match(text, start) for start, _ in candidates):
            cues.append("symbol")
        if any(start == 0 or text.endswith("\n\n", 0, start) for start, _ in words):
            cues.append("paragraph")
    return cues


def _digits_of_passwords(ascii_text: bytes) -> list[tuple[int, int]]:
    shapes = ascii_text.translate(_DIGITS_AND_SYMBOLS)
    if ord("0") not in shapes:
        return []
    return [match.span() for match in compiled(_DIGITS_OF_A_PASSWORD).finditer(shapes)]
