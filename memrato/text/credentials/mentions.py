"""A word that stands out as a credential, close to a name that announces one. No syntax is needed.

This is what finds "I changed the root password to Tiger4821!", and formats that no other rule knows.
"""

from collections.abc import Iterator

from memrato.text.credentials import Secret, compiled, values
from memrato.text.credentials.names import Announces, Name

# How far after a name its value may start, in characters.
_REACH = {Announces.PASSWORD: 70, Announces.SECRET: 60, Announces.LOGIN: 45}
_USER = ("user", "name", "login", "account")
_LONGEST_VALUE = 4000
# Any ASCII character but a space or one of "'`,;=<>()[]{}|\. Listing those instead,
# with all that is not ASCII, would take 5 ms to compile.
_IN_A_WORD = r"[\0-\x08\x0e-\x1b!#-&*+./0-9:?@A-Z^_a-z~\x7f-]"
_WORD = rf"(?<!{_IN_A_WORD}){_IN_A_WORD}{{7,}}(?:==?(?![\w\"']))?"
_END_OF_SENTENCE = r"\n|\\n|[.?] (?=[A-Z][a-z]* )"
_DIGIT_OR_SCRAMBLED = r"[0-9]|[A-Z][a-z]?[A-Z][a-z]|[@$!][a-z]"
# After "Password:", a list's opening or a command that prints a secret, the value is on the next line.
_ALONE_BELOW = r"""\n{1,2}(?:```\w{0,9}\n)?[ \t-]{0,20}["'`]?([^\s"'`]{7,4000})["'`,]{0,2}(?:\n|\Z)"""
_IS_THE = r" (?:as|is|for) (?:the|my|your|its|our|a) (?:\w{1,20} ){0,2}\Z"
# A word that has a label of its own is something else.
_OTHER_LABEL = (
    r"(?i)(?:(?<![a-z])(?:id|uuid|sub|sha\d*|hash|commit|digest|version|host|ticket|branch|public|pub|user"
    r"|username|name|client|tenant|request|session|fingerprint|h1|in|on|from|see|by|class|func|def)"
    r"|(?-i:Id|Name))\W{1,5}\Z"
)


def find_mentioned(text: str, name: Name) -> Iterator[Secret]:
    kind = "secret" if name.announces is Announces.SECRET else "password"
    for word_start, word_end in _words_near(text, name):
        for start, value in _readings(text[word_start:word_end], word_start):
            if _stands_out(value, name, start - name.end <= 4) and not _has_other_label(
                text, name, word_start
            ):
                yield Secret(kind, start, start + len(value))
                break


def _words_near(text: str, name: Name) -> Iterator[tuple[int, int]]:
    """In the rest of the name's sentence, alone on the next line, or before "is the"."""
    limit = name.end + _REACH[name.announces]
    stop = compiled(_END_OF_SENTENCE).search(text, name.end, limit)
    end = stop.start() if stop else limit + 16
    if compiled(_DIGIT_OR_SCRAMBLED).search(text, name.end, end):
        for word in compiled(_WORD).finditer(text, name.end, end):
            whole = (
                compiled(_WORD).match(text, word.start(), word.start() + _LONGEST_VALUE)
                or word
            )
            yield whole.span()
    if name.announces is Announces.LOGIN:
        return
    if stop and (below := compiled(_ALONE_BELOW).match(text, stop.start())):
        yield below.span(1)
    if is_the := compiled(_IS_THE).search(text, max(0, name.start - 50), name.start):
        words_before = compiled(_WORD).finditer(
            text, max(0, is_the.start() - 200), is_the.start()
        )
        yield from (
            word.span() for word in words_before if word.end() >= is_the.start() - 1
        )


def _readings(word: str, start: int) -> Iterator[tuple[int, str]]:
    """The word without punctuation and emphasis, then the second half of "admin:…" or "admin/…"."""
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
        is_users_name = (
            is_adjacent
            and word.islower()
            and word.isalnum()
            and name.text.lower().endswith(_USER)
        )
        stands_out = (
            values.looks_like_password(word) and not is_users_name and not _is_id(word)
        )
    else:
        stands_out = values.looks_like_password(word) or _is_token(word)
        if name.announces is Announces.PASSWORD:
            stands_out = stands_out or values.could_be_password(word)
    return stands_out and values.is_literal(word)


def _is_id(word: str) -> bool:
    """Such as "user_2aB9xK3mQ7rT" and "TestLogin42", which a user's name is often followed by."""
    is_generated_id = len(word) >= 16 and word.isalnum() and values.looks_random(word)
    return is_generated_id or bool(
        compiled(r"[a-z]{1,8}_\w{12}|(?i:test|user)[A-Z_-]").match(word)
    )


def _is_token(word: str) -> bool:
    if not values.looks_random(word):
        return False
    if values.is_hash_or_uuid(word):
        return len(word) >= 32 and not word.startswith("0x")
    is_path = compiled(r"[.:=]\w|[a-z]{3}/[a-z]{3}.*[-_/]").search(word)
    return not is_path and not values.is_lower_case_name(word)


def _has_other_label(text: str, name: Name, start: int) -> bool:
    return start > name.end and bool(
        compiled(_OTHER_LABEL).search(text, max(name.end, start - 20), start)
    )
