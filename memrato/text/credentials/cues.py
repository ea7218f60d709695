"""Cheap tests for which rules could find anything in a text. Most texts call for none.

A cue is a keyword in lower case, a command's option, "symbol" for a symbol after
digits, or "paragraph" for a long word that starts one.

The functions take the text's `ascii_text` too, in which "?" stands for every other
character: bytes are several times quicker to search, and the offsets are the same.
"""

import functools

from memrato.text.credentials import compiled

# With these cues even a plain word can be a credential, so they count anywhere.
_STRONG_KEYWORDS = ("secret", "@", "authorization", "identified", "mnemonic")
_PASSWORD_NAME = (
    r"""p(?:ass(?:[wpc]|["'\]]{0,2} ?[=:]|(?<=[_g]pass)|(?<=requirepass))|w|sk)"""
)
_PASSWORD_STEMS = ("pass", "pw", "psk")
_OPTION = (
    r" (-[pPuUawbSkN]|-[a-zA-Z]{1,3}u |-AsPlainText"
    r"|--(?:user|auth|cookie|value|body|from-literal))"
)
# These are common in harmless text, so they count only near a word that could be a
# password or a token.
_NAME_WORDS = """
    pass token key auth cred salt pepper _pat bearer senha kennwort
    login user admin root account wifi ssid community cookie
"""
_WEAK_STEMS = _NAME_WORDS.split()
_BEFORE_LONG_VALUES = [
    *["sig", "appid=", "code=", "vault ", "jwt.", "fernet(", '("', "('", " -t "],
    *["alchemy", "infura"],
]
_BETWEEN_ARGUMENTS = ["', '", '", "', "','", '","']
_WEAK_KEYWORDS = [*_WEAK_STEMS, *_BEFORE_LONG_VALUES, " /p", *_BETWEEN_ARGUMENTS]
_NEAR_BEFORE, _NEAR_AFTER = 120, 50

# Each name in `names` holds one of these.
NAME_STEMS = frozenset(("secret", *_PASSWORD_STEMS, *_WEAK_STEMS))


def _table(**kinds: str) -> bytes:
    """A table for `translate` that turns each character into its kind, or into "."."""
    table = bytearray(b"." * 256)
    for kind, characters in kinds.items():
        for character in characters:
            table[ord(character)] = ord(kind)
    return bytes(table)


_SMALL = "abcdefghijklmnopqrstuvwxyz"
_DIGITS = "0123456789"
_SPACES = " \t\n\r\v\f\x1c\x1d\x1e\x1f"
_SHAPES = _table(x=_SMALL + _SMALL.upper() + _DIGITS + "_-", s=_SPACES)
_LONG_RUN = b"x" * 16
_LONGEST_NAME = 200
# Small letter, capital, digit, and what joins the parts of a name.
_KINDS = _table(a=_SMALL, A=_SMALL.upper(), d=_DIGITS, _="_-")
_LONG_SMALL_RUN = b"a" * 16
_MOST_CAPITALS_IN_A_NAME = 0.2
# These two match the kinds of a word's characters. In a name, capitals and digits are
# few and far between.
_DENSE = rb"[Ad](?:(?:a{0,2}[Ad]){5}|(?<=d)[Aa]{1,9}d|(?<=aA)Aa{1,3}A)"
_PREFIX_THEN_CAPITAL = rb"a{2,8}_[ad_]*A"
# With every digit as 0 and every symbol as !, a pattern can skip from digit to digit.
_DIGITS_AND_SYMBOLS = bytes.maketrans(b"123456789@#$%^&*+_", b"000000000!!!!!!!!-")
_DIGITS_AFTER = (
    rb"(?<=[A-Za-z-]{3}[A-Za-z]0)[0!a-z]",  # amber48, hunter2!
    rb"(?<=[A-Za-z]{3}[!.]0)[0A-Za-z]",  # Amber#48
    rb"(?<=[a-z]{3}-0)0(?:0|(?![-.\w]))",  # Amber-48, but not phase-12-plan
    rb"(?<=[a-z]{9}0)(?![-.\w])",  # amberfalcon4
    rb"(?<=[A-Za-z]0)[A-Za-z!]{2}",  # S3cret
)
_AFTER_LETTERS = rb"(?<![0 ]0)(?:%b)" % b"|".join(_DIGITS_AFTER)
_BEFORE_A_WORD = rb"[A-Z][a-z]{3}"  # 48Amber
_DIGITS_OF_A_PASSWORD = rb"0(?:%b|%b)" % (_AFTER_LETTERS, _BEFORE_A_WORD)

Span = tuple[int, int]


def long_words(ascii_text: bytes) -> list[Span]:
    """Where a token could be: in the words with a long run that is unlike a name."""
    shapes = ascii_text.translate(_SHAPES)
    words = []
    run = shapes.find(_LONG_RUN)
    while run >= 0:
        end = shapes.find(b"s", run)
        if end < 0:
            end = len(shapes)
        is_too_long = end - run > _LONGEST_NAME
        if is_too_long or _is_unlike_a_name(ascii_text[run:end].translate(_KINDS)):
            words.append((shapes.rfind(b"s", 0, run) + 1, end))
        run = shapes.find(_LONG_RUN, end)
    return words


@functools.lru_cache(8192)
def _is_unlike_a_name(kinds: bytes) -> bool:
    run = kinds.partition(b".")[0]
    capitals_and_digits = run.count(b"A") + run.count(b"d")
    return bool(
        capitals_and_digits > _MOST_CAPITALS_IN_A_NAME * len(run)
        or _LONG_SMALL_RUN in kinds
        or compiled(_DENSE).search(kinds)
        or compiled(_PREFIX_THEN_CAPITAL).match(kinds)
    )


def cues_in(text: str, ascii_text: bytes, words: list[Span]) -> list[str]:
    """The text's cues. `words` are its `long_words`."""
    lowered = ascii_text.lower().decode()
    cues = []
    for keyword in _STRONG_KEYWORDS:
        if keyword in lowered:
            cues.append(keyword)
    if compiled(_PASSWORD_NAME).search(lowered):
        cues += _PASSWORD_STEMS
    if "-" in text:
        for option in compiled(_OPTION).findall(text):
            # In `curl -sSu`, the last letter is the option that takes a value.
            cues.append("-u" if option.endswith("u ") else option)

    digits = _digits_of_passwords(ascii_text)
    if words or digits:
        cues += _weak_keywords_near(words + digits, lowered)
        cues += _cues_by_looks(text, words, digits)
    return cues


def _digits_of_passwords(ascii_text: bytes) -> list[Span]:
    shapes = ascii_text.translate(_DIGITS_AND_SYMBOLS)
    if ord("0") not in shapes:
        return []
    return [match.span() for match in compiled(_DIGITS_OF_A_PASSWORD).finditer(shapes)]


def _weak_keywords_near(spans: list[Span], lowered: str) -> list[str]:
    # The surroundings of neighbouring spans overlap, and are searched only once.
    near = ""
    covered = 0
    for start, end in sorted(spans):
        if start - _NEAR_BEFORE > covered:
            near += " "
            covered = start - _NEAR_BEFORE
        near += lowered[covered : end + _NEAR_AFTER]
        covered = max(covered, end + _NEAR_AFTER)
    return [keyword for keyword in _WEAK_KEYWORDS if keyword in near]


def _cues_by_looks(text: str, words: list[Span], digits: list[Span]) -> set[str]:
    cues = set()
    digits_then_symbol = compiled(r"\d+[!#$@]")
    for start, _ in words + digits:
        if digits_then_symbol.match(text, start):
            cues.add("symbol")
    for start, _ in words:
        if start == 0 or text.endswith("\n\n", 0, start):
            cues.add("paragraph")
    return cues
