"""What a value looks like. The less its place says, the more the value must stand out.

From the weakest test to the strongest: `is_literal`, `is_unusual`, `looks_chosen`,
`could_be_password`, then `looks_like_password` and `looks_random`.
"""

from memrato.text.credentials import compiled

# What is written in place of a value that is kept elsewhere, matched from its start.
_STAND_INS = {
    "shell variable": (
        r"\$[({]|\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|[a-z]+(?:[A-Z][a-z]+)+|\d)"
        r"(?![\w!@#$%^&*])"
    ),
    "PowerShell variable": r"\$env:",
    "template": (
        r"%?\{[\w.{\[\]:|!()-]*(?:[} ]|$)|<%|<\?"
        r"|\(\([\w./-]+(?:\)\))?$|__\w+__$|@[\w.]+@$"
    ),
    "Ruby or Azure reference": r"#\{|@Microsoft\.",
    "Windows variable or format": r"%\w+%$|%(?:\(\w+\))?[sdrvq](?:$|[:@]%)",
    "YAML tag, anchor or symbol": r"!!?[A-Z]?[A-Za-z]+$|[:@&*][a-z_-]+$",
    "blank to fill in": (
        r"<[\w .,:/|'-]*>|<[A-Za-z_-]*$"
        r"|[\[(][A-Za-z_.,' -]*(?:[\])]\W*)?$"
    ),
    "next option": r"--?[a-z-]+(?:=|$)",
    "no value at all": r"[,;)\]}]*\s|\\+[nrt]|[\W_]*$|(?P<repeated>.)(?P=repeated)*$",
    "path": (
        r"(?:~|\.\.?)/|/[a-z0-9_.-]+(?:/|$)|/[A-Z][a-z]+/|[A-Z]:[\\/]"
        r"|(?:[a-z0-9_.-]+/)+[a-z_.-]+$"
    ),
    "file of keys": r"[\w./-]+\.(?:pem|key|p12|pfx|jks|crt|enc|gpg)$",
    "other file": r"[\w./-]+\.(?:json|txt|ya?ml|env|md|py|[tj]sx?|go|rs|sh)(?:[:#]|$)",
    "address": r"[a-z][a-z0-9+]*://|(?:arn|urn|env|vault|file|secrets?|ref|ssm|keychain):|ENC[\[(]",
    "mail address": r"[\w.+-]+@[a-z0-9-]+(?:\.[a-z]{2,})+$",
    "constant": r"(?:[a-z]+/)?[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$",
    "version": r"[v^~><=]*\d+(?:\.[\dx]+)+(?:[-+][\w.]+)?$|[\^~><=]+\d+$",
    "package at a version": (
        r"[@a-z][a-z0-9/_.-]*@[v^~]?\d+(?:\.[\dx]+)+"
        r"|[a-z0-9/_.-]+@v\d+$"
    ),
    "colour": r"#[0-9A-Fa-f]{6}$",
    "date": r"\d{4}-\d\d-\d\d",
    "regular expression": r"/?\^[(\[\\.]|\[[\w-]*\w-\w|.{0,20}(?:a-[zf]A-[ZF]|A-Za-z)",
    "validation rule": (
        r"(?:required|nullable|sometimes)[|,]"
        r"|(?:min|max)[:=_-]?\d{1,3}(?!\w)"
    ),
    "publishable key": r"pk_(?:live|test)_|phc_|pk\.eyJ|sb_publishable_",
}
_STAND_IN = "|".join(_STAND_INS.values())
_PLACEHOLDERS = (
    r"\.\.\.|…|\*\*\*|•••|xxxx|redacted|placeholder|example(?:key)?$",
    r"^(?:your|insert|replace)(?![a-z]?\d)",
    r"(?<![a-z0-9])(?:your|example|dummy|fake|sample|mock|here|todo|tbd|xxx"
    r"|change[_-]?(?:me|this|it))(?![a-z0-9])",
    r"^(?:(?:my|the|a|new|old|some|test|db|user|api|access|auth|client|root|admin|app)"
    r"[_ -]?){0,2}"
    r"(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|value)$",
)
_PLACEHOLDER = "(?i)" + "|".join(_PLACEHOLDERS)
# Without quotation marks, these are expressions.
_EXPRESSIONS = {
    "call": r"[A-Za-z_][\w.?:]*!?\((?:[\"')]|[*&]{0,2}[\w.]*(?:[),=(\[]|$))",
    "index or type": (
        r"[A-Za-z_][\w.?:]*(?:\[(?:[\"'\]]|[\w.:-]*(?:[\],]|$))"
        r"|<[A-Za-z]\w*[>,<])"
    ),
    "attribute": (
        r"[A-Za-z_]+(?:\d{1,5}[a-z_]*)?"
        r"(?:(?:\??\.|::|->)[A-Za-z_]+(?:\d{1,2}[A-Za-z_]*)?)+!?$"
    ),
    "snake_case name": r"[_&*]*[a-z]+(?:_[a-z]+)+\d?$",
    "credential's own name": (
        r"(?:[a-z]+(?:[A-Z][a-z]+)*|\w*_)"
        r"(?:Password|Pass|Secret|Token|Key|Hash)\d?$"
    ),
}
_EXPRESSION = "|".join(_EXPRESSIONS.values())

# Words of the trade whose digits do not make them passwords.
_TERMS = (
    r"(?:sha|md|base|utf|aes|rsa|ed|x|hs|rs|es|ps|secp|p|oauth|auth|argon"
    r"|pbkdf|pkcs|chacha|poly|blake|crc"
    r"|u?int|float|[uif]|bytes|rfc|iso|erc|bip|eip|tls|ssl"
    r"|http|ipv|fido|python|node|ec|s|v"
    r"|windows|win|office|microsoft|iphone|pixel|ubuntu|debian|java"
    r"|postgres|pg|vue|gpt|arm|amd)-?\d{1,5}(?:k1|r1|id)?"
    r"|e2e|i18n|k8s|a11y|log4j2?|web3(?:auth)?|2fa|1password"
    r"|\d{1,4}[+-]?(?:char|bit|byte|digit|day|hour|min|sec)[a-z]*"
)
# A term is a whole word, or a part of a camelCase name.
_TERM = (
    rf"(?:(?<![A-Za-z0-9])|(?<=[a-z]{{3}})(?=[A-Z]))"
    rf"(?i:{_TERMS})(?![a-z0-9]|[A-Z]{{2}})"
)
_QUANTITY = r"[~<>]?\d{1,3}(?:[-+/.,]\d*)*[+%]?$|\d[\d.,]{0,5}[A-Za-z]{1,3}$"
# What a password is said to be, or its field is typed as, in text that keeps it secret.
_WORDS = """
    a an the this that these those it its is are was be not no yes on off or and in of
    to for from with by as at if true false none null nil undefined empty blank unset
    set str string text int bool boolean bytes number any object secretstr varchar char
    input field flag flags option options header value argument parameter param prompt
    env environment stdin file wrong right correct incorrect bad good fine ok okay weak
    strong short long same different new old valid invalid unknown known lost gone stale
    safe unsafe secure insecure public private plain plaintext cleartext random here
    there above below elsewhere now still also too never always only just what where
    mine yours ours theirs sent kept hidden shown given taken stolen forgotten written
    broken chosen reset read put left found lower upper mandatory necessary temporary
    default unique simple easy hard complex enough present absent ready out back up down
    bcrypt scrypt argon hash auth login await async function lambda require yield return
    ask see use must should include omit inherit write fail error pass skip auto manual
    automatic dynamic static global local specific identical similar common constant
    permanent ephemeral obsolete vault keychain keyring bitwarden lastpass keepass
    policy length strength mismatch match change confirm forgot enter done pending
    unchanged opaque username credentials numeric alphanumeric lowercase uppercase
"""
# What tutorials and containers come with. Everyone knows these common words.
_DEFAULTS = (
    "postgres postgresql mysql mariadb mongo redis root admin guest "
    "user test testing dev demo minioadmin"
)
_PASSWORD_IN_OTHER_LANGUAGES = (
    "passwort kennwort contraseña senha wachtwoord hasło lösenord parola salasana"
)
_ORDINARY_WORDS = frozenset(
    f"{_WORDS} {_DEFAULTS} {_PASSWORD_IN_OTHER_LANGUAGES}".split()
)
_ORDINARY_ENDING = (
    r"(?i)[a-z]{2,}(?:ed|ing|ly|[ai]ble|ive|nal|ous|less|ment|[st]ion|ful|ity)$"
)
_LOWER_CASE_NAME = r"[a-z][a-z0-9]*(?:[-_./:][a-z0-9]+)+[-_]?$"
# A dot counts only where it cannot be that of a file, a host or a version.
_PASSWORD_CHARACTERS = r"(?a)(?:[\w!@#$%^&*+?~-]|(?<=[a-z])\.(?=\d+\W?$))+$"
# Such as "retry2", "3rd-party", "issue#12" and "Q3-2025".
_NUMBERED_NAME = (
    r"[_+]|[A-Za-z_#-]+\d\*?$|\d{1,2}[A-Za-z-]+$|(?:[a-z]+|PR)?#\d+$"
    r"|\W?\d+[A-Za-z]?\W|[A-Z\d]+[-_]"
)
_WORDS_IN_A_ROW = r"[-_][a-z]{2,}[-_]|^[A-Za-z][a-z]+(?:[A-Z][a-z]+){1,4}$"
_WORDS_AND_A_NUMBER = (
    r"[a-z]{4,}(?:[-._][a-z]{4,}){1,3}[-._]?(?!20[12]\d)\d{2,6}$|(?!pass)[a-z]{6,}\d$"
)
_HASH_OR_UUID = r"(?i)(?:0x)?[0-9a-f]+$|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$"


def is_literal(value: str) -> bool:
    """Whether the value is written out: no variable, placeholder, path or adjective."""
    if len(value) < 3 or value.lower().rstrip(".") in _ORDINARY_WORDS:
        return False
    return not (
        compiled(_STAND_IN).match(value) or compiled(_PLACEHOLDER).search(value)
    )


def is_expression(value: str) -> bool:
    return bool(compiled(_EXPRESSION).match(value)) and not _is_words_and_number(value)


def is_unusual(value: str) -> bool:
    """Whether it could be a password: "swordfish", but not "hashed" or "SHA-256"."""
    if not value.isascii() and (value.isalpha() or _has_unspaced_script(value)):
        return False
    if compiled(_ORDINARY_ENDING).match(value) or compiled(_QUANTITY).match(value):
        return False
    return (
        not compiled(_TERM).search(value)
        or _has_digits_or_symbols(value)
        or _has_scrambled_case(value)
    )


def looks_chosen(value: str) -> bool:
    """Whether it has the digits or symbols that people put in passwords."""
    if " " in value or len(value) < 4:
        return False
    if _has_digits_or_symbols(value) and is_unusual(value):
        return True
    return _has_scrambled_case(value)


def looks_like_password(value: str) -> bool:
    """Whether it stands out among other words: "Tiger4821!", but not "app-tls-2024"."""
    if (
        len(value) < 7
        or not compiled(_PASSWORD_CHARACTERS).match(value)
        or not compiled(r"[a-z]").search(value)
    ):
        return False
    if is_hash_or_uuid(value) or is_lower_case_name(value):
        return False
    if _has_scrambled_case(value):
        return True
    has_digit_or_sign = compiled(r"\d|[A-Za-z][@$][a-z]").search(value)
    if not has_digit_or_sign or compiled(_NUMBERED_NAME).match(value):
        return False
    return looks_chosen(value)


def could_be_password(value: str) -> bool:
    """Also "amber-falcon-48" and "amberfalcon4", which could as well be names."""
    return looks_like_password(value) or _is_words_and_number(value)


def looks_random(value: str) -> bool:
    """Whether it is long, and mixes letters, capitals and digits as no name does."""
    if len(value) < 16 or not compiled(r"(?a)[\w+/=.~:|%!@#$^&*()-]+$").match(value):
        return False
    if is_hash_or_uuid(value):
        return not value.isdigit()
    if _is_mostly_words(value):
        return False
    without_terms = compiled(_TERM).sub("", value)
    changes = len(compiled(r"[A-Za-z]\d|\d[A-Za-z]").findall(without_terms))
    has_long_piece = compiled(r"[A-Za-z0-9]{8}").search(value)
    return bool(has_long_piece) and (changes >= 3 or _has_scrambled_case(value))


def is_hash_or_uuid(value: str) -> bool:
    return bool(compiled(_HASH_OR_UUID).match(value))


def is_lower_case_name(value: str) -> bool:
    """Such as "db-credentials-v2" or "prod/db/password"."""
    return bool(compiled(_LOWER_CASE_NAME).match(value))


def _is_words_and_number(value: str) -> bool:
    return bool(compiled(_WORDS_AND_A_NUMBER).match(value))


def _has_unspaced_script(value: str) -> bool:
    return any("\u2e80" <= character <= "\ud7af" for character in value)


def _is_mostly_words(value: str) -> bool:
    """Such as "NSURLQueryItem" and "MLDSA44PrivateKey", whose acronyms look random."""
    words = compiled(r"[A-Z][a-z]{0,2}[aeiou][a-z]+").findall(value)
    return (
        len(words) >= 2
        and len("".join(words)) > 0.6 * len(value)
        and not value[-1].isdigit()
    )


def _has_digits_or_symbols(value: str) -> bool:
    return bool(compiled(r"[0-9@#$%^&*+!]").search(compiled(_TERM).sub("", value)))


def _has_scrambled_case(value: str) -> bool:
    """Whether capitals cut it into pieces too short for the words of a name."""
    if len(value) < 10 or value.islower() or value.isupper():
        return False
    if _is_mostly_words(value) or (
        len(value) < 24 and compiled(_WORDS_IN_A_ROW).search(value)
    ):
        return False
    terms_as_words = compiled(_TERM).sub("Term", value)
    pieces = compiled(r"[A-Z]?[a-z]+|[A-Z]{1,2}(?![a-z])|\d").findall(terms_as_words)
    shortest_mean_word = 3.5 if len(value) >= 20 else 2.9
    return len(value) < shortest_mean_word * len(pieces)
