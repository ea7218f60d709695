"""Names that announce a credential, such as DB_PASSWORD, apiKey and --token."""

import enum
import functools
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from memrato.text.credentials import compiled


class Announces(enum.Enum):
    PASSWORD = enum.auto()
    """Anything may be one, even a plain word."""
    SECRET = enum.auto()
    """A token or a key. But it may also be a secret's name, or a parser's token."""
    KEY = enum.auto()
    """Often no credential, so its value must be given outright, and stand out."""
    LOGIN = enum.auto()
    """A user, whose password may be close by."""


class Name(NamedTuple):
    text: str
    start: int
    end: int
    announces: Announces


_IN_OTHER_SCRIPTS = (
    "密码|密碼|密钥|口令|パスワード|비밀번호|Пароль|пароль|[Cc]ontraseña"
)

# Each is matched against the end of a name, with its words in lower case and joined by
# spaces. A new word needs a stem in `cues`.
_ENDINGS = {
    Announces.PASSWORD: (
        r"pass(?: ?word|wd|phrase|code|wort|e)|(?:\b|db|root|admin|user|bind)pwd?"
        r"|\bpsk|key material"
        r"|\b(?:db|mysql|pg|redis|smtp|mail|email|ftp|ssh|wifi|root|admin|user|auth"
        r"|become|require|store|key) ?pass|senha|kennwort"
    ),
    Announces.SECRET: (
        r"secrets?|token|\b(?:salt|pepper|pat|passwords|bearer|creds?|credentials?)"
        r"|auth|(?:api|access|secret|private|priv|auth|encryption|signing|master"
        r"|license|account|client|app|service|admin|subscription|session|role|shared"
        r"|write|deploy|webhook|hmac|jwt|unseal|recovery|aes|crypto) ?keys?"
    ),
    Announces.KEY: r"\b(?:key|cookie)|(?<!by)(?<!com)pass",
    Announces.LOGIN: (
        r"^(?:user ?name|user|admin|root|account|wi ?fi|ssid|community)|login"
    ),
}
_NO_CREDENTIAL = (
    r"\b(?:public|pub|publishable|cache|sort|foreign|partition|idempotency|site|gpg"
    r"|host|object|s3|row|page|next|continuation|cancel|cancellation|sync|eos|bos|pad"
    r"|unk|sep|mask|design|storage|lock|dedupe?|group|lookup|map) ?(?:key|token)"
    r"|\b(?:first|second|third|render|low|high|band|single|multi|proxy|fastcgi) pass\b"
)
# A name that goes on with one of these describes a credential, and does not hold it.
_DESCRIPTIONS = """
    id ids name names file path dir url uri endpoint host arn ref header type kind
    method provider manager length len size min max count limit ttl expiry expires
    expiration lifetime timeout age rounds policy label title hint placeholder message
    error field regex pattern prefix version hash hasher digest algorithm encryption
    authentication audience issuer address mode fingerprint stdin usage encrypted input
    form
"""
_DESCRIBING_WORDS = frozenset(_DESCRIPTIONS.split())
_MOST_SUFFIXES = 3
_LONGEST_NAME = 80

_NAME_CHARACTERS = bytes(
    ord("x" if chr(code).isalnum() or chr(code) in "_-." else " ")
    for code in range(256)
)
# "API key" is one name, though it has a space. So is "cache key", which is harmless.
_WORDS_BEFORE_KEY = b"""
    api access secret private license unseal master encryption recovery signing admin
    cache public sort partition foreign idempotency
"""
_BEFORE_KEY = [word + b" " for word in _WORDS_BEFORE_KEY.split()]
_WORD_OF_A_NAME = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"


def find_names(text: str, ascii_text: bytes, stems: Collection[str]) -> list[Name]:
    """The names that hold one of `stems` and announce something."""
    if not stems:
        return []
    names = []
    lowered = ascii_text.lower()
    for start, end in _identifiers_with(stems, lowered):
        if lowered.startswith(b"key", start):
            start = _start_of_kind_of_key(lowered, start)
        name = text[start:end].rstrip(".")
        announces = announced_by(name)
        if announces:
            names.append(Name(name, start, start + len(name), announces))
    return names


def _start_of_kind_of_key(lowered: bytes, key: int) -> int:
    """Where the name starts, given where its word "key" does."""
    for word in _BEFORE_KEY:
        if lowered.endswith(word, 0, key):
            return key - len(word)
    return key


def find_names_in_other_scripts(text: str) -> Iterator[Name]:
    for match in compiled(_IN_OTHER_SCRIPTS).finditer(text):
        yield Name(match[0], *match.span(), Announces.PASSWORD)


def _identifiers_with(stems: Iterable[str], lowered: bytes) -> set[tuple[int, int]]:
    """Where the identifiers are that hold one of these stems, apart from folders."""
    spans = set()
    identifiers = lowered.translate(_NAME_CHARACTERS) + b" "
    for stem in stems:
        found = lowered.find(stem.encode())
        while found >= 0:
            start = identifiers.rfind(b" ", 0, found) + 1
            end = identifiers.find(b" ", found)
            is_folder = lowered.startswith(b"/", end)
            is_file = lowered.endswith((b"/etc/", b"checksum/"), 0, start)
            if end - start <= _LONGEST_NAME and not is_folder and not is_file:
                spans.add((start, end))
            found = lowered.find(stem.encode(), end)
    return spans


@functools.lru_cache(4096)
def announced_by(name: str) -> Announces | None:
    words = [word.lower() for word in compiled(_WORD_OF_A_NAME).findall(name)]
    if name in ("PWD", "OLDPWD"):
        return None  # The working folder.
    if compiled(_NO_CREDENTIAL).search(" ".join(words)):
        return None
    announces = _by_ending(words)
    if announces:
        return announces
    # API_KEY_MISTRAL and DB_PASSWORD_2 hold credentials too, but less certainly.
    for _ in range(min(_MOST_SUFFIXES, len(words))):
        if words.pop() in _DESCRIBING_WORDS:
            return None
        announces = _by_ending(words)
        if announces in (Announces.PASSWORD, Announces.SECRET):
            return announces if name.isupper() else Announces.SECRET
    return None


def _by_ending(words: list[str]) -> Announces | None:
    last_words = " ".join(words[-2:])
    for announces, ending in _ENDINGS.items():
        if compiled(f"(?:{ending})$").search(last_words):
            return announces
    return None
