"""Names that announce a credential, such as DB_PASSWORD, apiKey and --token."""

import enum
import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memrato.text.credentials import compiled


class Announces(enum.Enum):
    PASSWORD = enum.auto()
    """Anything may be one, even a plain word."""
    SECRET = enum.auto()
    """A token or a key. These names also hold the names of secrets, and the tokens of parsers."""
    KEY = enum.auto()
    """Often no credential at all, so only a value that is given to it outright, and stands out, counts."""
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

# Each is matched against the end of a name, with its words in lower case and joined by spaces.
# A new word needs a stem in `cues`.
_ENDINGS = {
    Announces.PASSWORD: r"pass(?: ?word|wd|phrase|code|wort|e)|(?:\b|db|root|admin|user|bind)pwd?"
    r"|\bpsk|key material"
    r"|\b(?:db|mysql|pg|redis|smtp|mail|email|ftp|ssh|wifi|root|admin|user|auth|become|require"
    r"|store|key) ?pass|senha|kennwort",
    Announces.SECRET: r"secrets?|token|\b(?:salt|pepper|pat|passwords|bearer|creds?|credentials?)|auth"
    r"|(?:api|access|secret|private|priv|auth|encryption|signing|master|license|account|client|app|service|admin"
    r"|subscription|session|role|shared|write|deploy|webhook|hmac|jwt|unseal|recovery|aes|crypto) ?keys?",
    Announces.KEY: r"\b(?:key|cookie)|(?<!by)(?<!com)pass",
    Announces.LOGIN: r"^(?:user ?name|user|admin|root|account|wi ?fi|ssid|community)|login",
}
_NO_CREDENTIAL = (
    r"\b(?:public|pub|publishable|cache|sort|foreign|partition|idempotency|site|gpg|host|object|s3|row|page|next"
    r"|continuation|cancel|cancellation|sync|eos|bos|pad|unk|sep|mask|design"
    r"|storage|lock|dedupe?|group|lookup|map) ?(?:key|token)"
    r"|\b(?:first|second|third|render|low|high|band|single|multi|proxy|fastcgi) pass\b"
)
# A name that goes on with one of these describes a credential, and does not hold it.
_DESCRIPTIONS = """
    id ids name names file path dir url uri endpoint host arn ref header type kind method provider manager
    length len size min max count limit ttl expiry expires expiration lifetime timeout age rounds policy
    label title hint placeholder message error field regex pattern prefix version hash hasher digest algorithm
    encryption authentication audience issuer address mode fingerprint stdin usage encrypted input form
"""
_DESCRIBING_WORDS = frozenset(_DESCRIPTIONS.split())
_MOST_SUFFIXES = 3
_LONGEST_NAME = 80

_NAME_CHARACTERS = bytes(
    ord("x" if chr(code).isalnum() or chr(code) in "_-." else " ")
    for code in range(256)
)
# "API key" is one name, though it has a space. So is "cache key", which is no credential.
_BEFORE_KEY = (
    *(
        b"api ",
        b"access ",
        b"secret ",
        b"private ",
        b"license ",
        b"unseal ",
        b"master ",
    ),
    *(b"encryption ", b"recovery ", b"signing ", b"admin "),
    *(b"cache ", b"public ", b"sort ", b"partition ", b"foreign ", b"idempotency "),
)


def find_names(text: str, ascii_text: bytes, stems: Iterable[str]) -> list[Name]:
    names = []
    lowered = ascii_text.lower()
    for start, end in _identifiers_with(stems, lowered):
        if lowered.startswith(b"key", start) and lowered.endswith(
            _BEFORE_KEY, 0, start
        ):
            start -= next(
                len(word) for word in _BEFORE_KEY if lowered.endswith(word, 0, start)
            )
        name = text[start:end].rstrip(".")
        if announces := announced_by(name):
            names.append(Name(name, start, start + len(name), announces))
    return names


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
            start, end = (
                identifiers.rfind(b" ", 0, found) + 1,
                identifiers.find(b" ", found),
            )
            is_path = lowered[end : end + 1] == b"/" or lowered.endswith(
                (b"/etc/", b"checksum/"), 0, start
            )
            if end - start <= _LONGEST_NAME and not is_path:
                spans.add((start, end))
            found = lowered.find(stem.encode(), end)
    return spans


@functools.lru_cache(4096)
def announced_by(name: str) -> Announces | None:
    words = [
        word.lower()
        for word in compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+").findall(name)
    ]
    if name in ("PWD", "OLDPWD"):
        return None  # The working folder.
    if compiled(_NO_CREDENTIAL).search(" ".join(words)):
        return None
    if announces := _by_ending(words):
        return announces
    # API_KEY_MISTRAL and DB_PASSWORD_2 hold credentials too, but such a name is less certain.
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
