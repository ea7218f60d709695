"""A word that stands out as a credential, close to a name that announces one.

No syntax is needed. This is what finds "I changed the root password to Tiger4821!",
and formats that no other rule knows.
"""

from collections.abc import Iterator

from memrato.text.credentials import Secret, compiled, values
from memrato.text.credentials.names import Announces, Name

# How far after a name its value may start, in characters.
_DISTANCE = {Announces.PASSWORD: 70, Announces.SECRET: 60, Announces.LOGIN: 45}
_USER = ("user", "name", "login", "account")
_LONGEST_VALUE = 4000
# Any ASCII character but a space or one of "'`,;=<>()[]{}|\. Listing those instead,
# with all that is not ASCII, would take 5 ms to compile.
_IN_A_WORD = r"[\0-\x08\x0e-\x1b!#-&*+./0-9:?@A-Z^_a-z~\x7f-]"
_WORD = rf"(?<!{_IN_A_WORD}){_IN_A_WORD}{{7,}}(?:==?(?![\w\"']))?"
_END_OF_SENTENCE = r"\n|\\n|[.?] (?=[A-Z][a-z]* )"
_DIGIT_OR_SCRAMBLED = r"[0-9]|[A-Z][a-z]?[A-Z][a-z]|[@$!][a-z]"
# After "Password:" or a command that prints a secret, the value is on the next line.
_ALONE_BELOW = (
    r"\n{1,2}(?:```\w{0,9}\n)?[ \t-]{0,20}"
    r"""["'`]?([^\s"'`]{7,4000})["'`,]{0,2}(?:\n|\Z)"""
)
_IS_THE = r" (?:as|is|for) (?:the|my|your|its|our|a) (?:\w{1,20} ){0,2}\Z"
# A word that has a label of its own is something else.
_OTHER_LABEL = (
    r"(?i)(?:(?<![a-z])(?:id|uuid|sub|sha\d*|hash|commit|digest|version|host|ticket"
    r"|branch|public|pub|user|username|name|client|tenant|request|session|fingerprint"
    r"|h1|in|on|from|see|by|class|func|def)|(?-i:Id|Name))\W{1,5}\Z"
)


def find_mentioned(text: str, name: Name) -> Iterator[Secret]:
    kind = "secret" if name.announces is Announces.SECRET else "password"
    for word_start, word_end in _words_near(text, name):
        for start, value in _readings(text[word_start:word_end], word_start):
            if not _stands_out(value, name, is_adjacent=start - name.end <= 4):
                continue
            if not _has_other_label(text, name, word_start):
                yield Secret(kind, start, start + len(value))
            break


def _words_near(text: str, name: Name) -> Iterator[tuple[int, int]]:
    """Yield the rest of the name's sentence, a word alone below, and one before it."""
    limit = name.end + _DISTANCE[name.announces]
    stop = compiled(_END_OF_SENTENCE).search(text, name.end, limit)
    yield from _words_starting_in(text, name.end, stop.start() if stop else limit + 16)
    if name.announces is Announces.LOGIN:
        return
    below = compiled(_ALONE_BELOW).match(text, stop.start()) if stop else None
    if below:
        yield below.span(1)
    yield from _word_before_is_the(text, name)


def _words_starting_in(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    if not compiled(_DIGIT_OR_SCRAMBLED).search(text, start, end):
        return
    for word in compiled(_WORD).finditer(text, start, end):
        whole = compiled(_WORD).match(text, word.start(), word.start() + _LONGEST_VALUE)
        yield (whole or word).span()


def _word_before_is_the(text: str, name: Name) -> Iterator[tuple[int, int]]:
    """As in "Tiger4821 is the admin password"."""
    is_the = compiled(_IS_THE).search(text, max(0, name.start - 50), name.start)
    if not is_the:
        return
    end = is_the.start()
    for word in compiled(_WORD).finditer(text, max(0, end - 200), end):
        if word.end() >= end - 1:
            yield word.span()


def _readings(word: str, start: int) -> Iterator[tuple[int, str]]:
    """Yield the word without punctuation, then the second half of "admin:…" if any."""
    word = word.rstrip(".:?")
    if word.startswith("-") or ":-" in word:
        return  # An option or a shell's default, which other rules know.
    if word.startswith("**"):
        start, word = start + 2, word[2:].removesuffix("**")
    if word.isalpha() and word[1:].islower():
        return
    yield start, word
    pair = compiled(r"[A-Za-z][\w@.-]{1,40}[:/]([^:/]+)$").match(word)
    if pair and values.looks_like_password(pair[1]):
        yield start + pair.start(1), pair[1]


def _stands_out(word: str, name: Name, is_adjacent: bool) -> bool:
    if name.announces is Announces.LOGIN:
        stands_out = _is_password_of_user(word, name, is_adjacent)
    elif name.announces is Announces.PASSWORD:
        stands_out = values.could_be_password(word) or _is_token(word)
    else:
        stands_out = values.looks_like_password(word) or _is_token(word)
    return stands_out and values.is_literal(word)


def _is_password_of_user(word: str, name: Name, is_adjacent: bool) -> bool:
    follows_user = is_adjacent and name.text.lower().endswith(_USER)
    is_users_name = follows_user and word.islower() and word.isalnum()
    return values.looks_like_password(word) and not is_users_name and not _is_id(word)


def _is_id(word: str) -> bool:
    """Such as "user_2aB9xK3mQ7rT" and "TestLogin42", which often follow "user"."""
    is_generated_id = len(word) >= 16 and word.isalnum() and values.looks_random(word)
    has_prefix = compiled(r"[a-z]{1,8}_\w{12}|(?i:test|user)[A-Z_-]").match(word)
    return is_generated_id or bool(has_prefix)


def _is_token(word: str) -> bool:
    if not values.looks_random(word):
        return False
    if values.is_hash_or_uuid(word):
        return len(word) >= 32 and not word.startswith("0x")
    is_path = compiled(r"[.:=]\w|[a-z]{3}/[a-z]{3}.*[-_/]").search(word)
    return not is_path and not values.is_lower_case_name(word)


def _has_other_label(text: str, name: Name, start: int) -> bool:
    if start <= name.end:
        return False
    return bool(compiled(_OTHER_LABEL).search(text, max(name.end, start - 20), start))
