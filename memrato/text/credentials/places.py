"""Credentials known by their place in a URL, a header, a command, a file or a call. To add one, add a row."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from memrato.text.credentials import Secret, compiled, values


class Place(NamedTuple):
    cue: str
    """The pattern is tried only if `cues_in` found one of these, which are parted by `|`."""
    words: str
    """Then the text must also have one of these, exactly. Both tests only save time."""
    pattern: str
    """Its last group is the value."""
    fits: Callable[[str], bool] = values.is_unusual
    kind: str = "password"


def _stands_out(value: str) -> bool:
    return values.looks_like_password(value) or (
        values.looks_random(value) and "." not in value
    )


def _may_be_password(value: str) -> bool:
    return values.could_be_password(value) or _stands_out(value)


def _is_bare_token(value: str) -> bool:
    """Capitals, small letters and digits at random, unlike a hash. IPFS names its content so too."""
    is_mixed = not (value.islower() or value.isupper() or value.isalpha())
    return (
        is_mixed
        and values.looks_random(value)
        and not value.startswith(("Qm", "12D3", "0x"))
    )


def _is_no_port(value: str) -> bool:
    return values.is_unusual(value) and not compiled(r"[\d:.]+$").match(value)


def _is_no_sentence(words: str) -> bool:
    return {"the", "and", "for"}.isdisjoint(words.split())


# More of the same command, which may go on after a backslash.
_LATER = r"(?=\s)(?:[^\n|;&]|(?<=\\)\n){0,250}?\s"
_VALUE = r"""["']?((?<=")[^"\n]{1,200}|(?<=')[^'\n]{1,200}|[^\s"'`]{1,200})"""
_BARE = r"""([^\s"'`]{1,200})"""
_USER_AND_VALUE = rf"""["']?[^\s:"']{{0,100}}:{_BARE}"""
_ARGUMENTS = """', '|", "|','|",\""""
_PIPED_TO = r"""["']? ?\| ?(?:sudo )?"""
_PRINT = r"(?:echo(?: -n)?|printf(?: .?%s.?)?) "
_HEADER = r"""\\?["']?\]?(?: ?[:=]|,|(?= ")) ?\\?["'`]?"""
_AUTHORIZATION = f"(?:uthorization|UTHORIZATION){_HEADER}"
_SCHEME = r"(?i:bearer|basic|token|bot|apikey|api-key|key|ssws) "

_IN_URLS = (
    Place(
        "@",
        "://",
        r"""://([^\s:/"'<>\[]{0,100}):(?!\d{1,5}[/?#,]|\1@)([^\s/"'`]{1,256})@[\w\[$<{/]""",
        values.is_literal,
        "URL password",
    ),
    # The same, for a password with a "/" that was not escaped.
    Place(
        "@",
        "://",
        r"""://[\w.%-]{1,100}:(?!\d{1,5}\b)([^\s@"'`]{1,100}(?:@[^\s@"'`.]{1,99})?)@[\w.-]{1,99}[.:/]""",
        values.looks_chosen,
        "URL password",
    ),
    Place(
        "@",
        "://",
        r"://([\w-]{16,200})(?::|:x-oauth-basic)?@",
        values.looks_random,
        "URL token",
    ),
    # A mail address and its password.
    Place(
        "@",
        "@",
        r"@[\w.-]{3,60}[`*]{0,2}(?: / |[:/,]| - |, | and | with )[`*]{0,2}([^\s\"'`,]{7,60}(?<!\.))",
        values.looks_like_password,
    ),
    # Between these and a slash, even a value that resembles a name is the password.
    Place(
        "@|admin|root",
        " / ",
        r"(?:@[\w-]{1,60}\.[\w.-]{2,60}|\badmin|\broot)`? / `?([\w.-]{7,60}(?<!\.))(?![\w/-]|\.\w)",
        values.could_be_password,
    ),
)
_IN_ADDRESSES = (
    Place(
        "alchemy|infura",
        "/v2/|/v3/",
        r"(?:alchemy\.com/v2|infura\.io(?:/ws)?/v3)/([\w-]{16,200})",
        values.looks_random,
        "URL token",
    ),
    Place("@", "@tcp(", r":([^\s:]{1,100})@tcp\("),
    Place(
        "@",
        "sqlplus|oracle|expdp|impdp",
        r"(?:sqlplus|thin|expdp|impdp)(?: -\w)?[ :]\w{1,30}/([^\s/]{1,100})@[\w/(]",
    ),
    Place(
        "sig|appid=|code=",
        "sig=|ignature=|appid=|code=",
        r"[?&;-](?i:sig|signature|code|appid)=([\w%+/=-]{16,2000})",
        values.looks_random,
        "URL token",
    ),
)
_IN_HEADERS = (
    Place(
        "authorization",
        "uthorization|UTHORIZATION",
        rf"{_AUTHORIZATION}{_SCHEME}([\w+/=.~:|-]{{6,}})",
        kind="header",
    ),
    Place(
        "authorization",
        "uthorization|UTHORIZATION",
        rf"{_AUTHORIZATION}([\w+/=.~-]{{16,}})",
        values.looks_random,
        "header",
    ),
)
_IN_COMMANDS = (
    Place(
        "-u|-U|--user",
        "curl",
        rf"curl{_LATER}(?:-[a-zA-Z]{{0,3}}[uU] ?|--(?:proxy-)?user[ =]){_USER_AND_VALUE}",
    ),
    Place(
        "-u|-U|--user",
        "curl",
        rf"""curl{_LATER}(?:-u ?|--user[ =])["']?([\w-]{{16,200}}):""",
        values.looks_random,
    ),
    Place(
        "-a|--auth",
        "http |https |xh ",
        rf"(?:https?|xh){_LATER}(?:-a|--auth)[ =]{_USER_AND_VALUE}",
    ),
    Place(
        "-u|-U",
        "smbclient|rpcclient|lftp",
        rf"(?:smbclient|rpcclient|lftp){_LATER}-[Uu] [\w\\/.-]{{1,60}}[%,]{_BARE}",
    ),
    Place(
        "-p",
        "mysql|mariadb",
        rf"(?:mysql|mariadb)[a-z-]{{0,6}}{_LATER}-p(?!rint|ath|rune|erm){_VALUE}",
        _is_no_port,
    ),
    Place(
        "-p|-P",
        "7z|rar |zip ",
        rf"(?:7za?|rar|zip){_LATER}(?:-p|-P ){_VALUE}",
        values.looks_chosen,
    ),
    Place("-p", "sshpass", rf"sshpass -p ?{_VALUE}"),
    Place("-p", " login ", rf" login{_LATER}-p {_VALUE}", _is_no_port),
    Place("-a", "-cli ", rf"(?:redis|valkey)-cli{_LATER}-a {_VALUE}"),
    Place(
        "-w",
        "ldap|-password",
        rf"(?:ldap[a-z]{{1,9}}|-password){_LATER}-w {_VALUE}",
        values.looks_chosen,
    ),
    # Many clients take a user with -u, and a password with -p or -P.
    Place(
        "-u|-U",
        " -p | -P ",
        rf" -[uU] ?\S{{1,60}}{_LATER}-[pP] {_VALUE}",
        _may_be_password,
    ),
    Place(
        "-p|-P", " -p | -P ", rf" (?<!mkdir )-[pP] {_VALUE}", values.looks_like_password
    ),
    Place(" /p", " /p", rf" /p[: ]{_VALUE}", values.looks_like_password),
    Place(
        "-k|-N|-p",
        "openssl|ssh-keygen|keychain",
        rf"(?:openssl|keygen|keychain){_LATER}-[kNp] {_VALUE}",
        _may_be_password,
    ),
    Place("-S", "sudo", rf"{_PRINT}{_VALUE}{_PIPED_TO}-\w?S"),
    Place("pass", "chpasswd", rf"{_PRINT}{_USER_AND_VALUE}{_PIPED_TO}chpasswd"),
    Place(
        "pass|secret|login|token",
        "-stdin|--with-token| secret|passwd",
        rf"{_PRINT}{_VALUE}{_PIPED_TO}[^\n|;&]{{0,150}}?(?:secret|passw|login|token)",
        _stands_out,
    ),
    Place(
        "--value|--body|-b|--from-literal",
        "secret|vault",
        rf"(?:secret|vault)s?{_LATER}--?(?:value|body|b|from-literal=\w+)[ =]{_VALUE}",
        _stands_out,
    ),
    Place("pass", "pass:", rf"[ =]pass:{_BARE}"),
    Place(
        "pass",
        "htpasswd",
        rf"htpasswd -\w{{0,4}}b\w{{0,4}}(?: [^\s|>]{{1,99}}){{1,4}} {_VALUE}",
        values.looks_chosen,
    ),
    Place(
        "user|pass", "rabbitmqctl", rf"(?:add_user|change_password) \S{{1,60}} {_VALUE}"
    ),
    Place("user", "net user", rf"net user \S{{1,60}} {_VALUE}", values.looks_chosen),
    Place(
        "admin|root|key",
        "mc ",
        rf"mc (?:alias set|config host add)(?: \S{{1,99}}){{3}} {_VALUE}",
    ),
    Place(
        "vault ",
        "vault ",
        rf"vault (?:login|operator unseal) {_VALUE}",
        values.looks_random,
        "secret",
    ),
    # Elsewhere, hexadecimal digits after "login" are more often a commit.
    Place(
        "login",
        "wandb login|login=",
        r"(?:wandb login (?:--relogin )?|\.login=)(\w{32,200})",
        values.looks_random,
        "secret",
    ),
    Place(
        "token", "kubeadm", r"--token[ =]([a-z0-9]{6}\.[a-z0-9]{16})\b", kind="secret"
    ),
    Place(
        "-AsPlainText",
        "SecureString",
        rf"(?i)ConvertTo-SecureString (?:-String )?{_VALUE}",
    ),
)
_IN_FILES = (
    Place(
        "identified",
        "identified by|identified with|IDENTIFIED",
        r"""(?:identified|IDENTIFIED) (?i:with \w{1,40} )?(?i:by) ["']([^"'\n]{1,200})""",
    ),
    Place(
        "identified",
        "identified by|identified with|IDENTIFIED",
        r"(?:identified by|IDENTIFIED BY) (\w{1,200})",
        values.looks_chosen,
    ),
    Place(
        "pass", "pgpass", r"(?m):(?:\d{4,5}|\*):[\w*-]{1,63}:[\w*-]{1,63}:(\S{1,200})$"
    ),
    # A bare "key" may hold any hash, but the one that follows a user's name is theirs, as in kaggle.json.
    Place(
        "key",
        '"username"',
        r'"username": ?"[^"\n]{1,100}",\s{0,20}"key": ?"([\w-]{16,200})"',
        values.looks_random,
        "secret",
    ),
    Place(
        "mnemonic",
        "nemonic|MNEMONIC",
        r"(?i:mnemonic(?:.phrase)?)(?: is|\W){1,6}((?:[a-z]{3,8} ){11,23}[a-z]{3,8})(?![a-z]| [a-z])",
        _is_no_sentence,
        "recovery phrase",
    ),
)
_IN_CODE = (
    # A later argument of a call that logs in.
    Place(
        _ARGUMENTS,
        "PDO(|Sequelize(|VALUES|onnect(|onnection(|redential(|redentials(|signIn|ser(",
        r"(?:PDO|Sequelize|VALUES|[Cc]onnect|[Cc]redential|[Ss]ignIn|[Uu]ser)[A-Za-z]{0,20} ?\("
        r"""[^()]{0,200}?,\s{0,20}["']((?=[^"']{0,40}[\dA-Z])[^"'\s:/.]{7,80})["']""",
        values.looks_like_password,
    ),
    # These take the password last, right after the user, so it need not stand out as much.
    Place(
        _ARGUMENTS,
        "ogin(|getConnection(|BasicAuth(",
        r"""(?:[Ll]ogin|getConnection|BasicAuth)\([^()]{0,200}?["'],\s{0,20}["']([^"'\s]{7,80})["']\)""",
        _may_be_password,
    ),
    # Twilio's token is plain hexadecimal, and follows the account's id.
    Place(
        _ARGUMENTS,
        "AC",
        r"""AC[0-9a-f]{32}["'],\s{0,20}["']([0-9a-f]{32})["']""",
        values.looks_random,
        "secret",
    ),
    Place(
        "jwt.",
        "jwt.",
        rf"""(?:sign|verify|encode|decode)\([^\n]{{1,99}}?, ?["']{_BARE}["']""",
        _stands_out,
        "secret",
    ),
    Place(
        "fernet(",
        "Fernet(",
        rf"""Fernet\(b?["']{_BARE}""",
        values.looks_random,
        "secret",
    ),
)
# These have no label, and say for themselves what they are.
_BY_THEIR_LOOKS = (
    Place(
        "symbol",
        "",
        r"(?<![\w/.-])([A-Z][A-Za-z]{3,30}\d{3,6}[!#$@][A-Za-z!#$@]{0,9})(?![\w/]|\.\w)",
        values.looks_like_password,
    ),
    Place(
        """("|('""",
        """("|('""",
        r"""\(["']([A-Za-z0-9]{30,200})["'][,)]""",
        _is_bare_token,
        "secret",
    ),
    # Pasted by itself, as an answer to "what is your key?". A line of a certificate has neighbours.
    Place(
        "paragraph",
        "",
        r"(?:\A|\n\n)([A-Za-z0-9]{32,200})(?= ?(?:\n\n|\n?\Z))",
        _is_bare_token,
        "secret",
    ),
    Place(
        "login|-k| -t ",
        "login | -k | -t ",
        r"(?:login| -[kt]) ([A-Za-z0-9]{24,200})(?!\S)",
        _is_bare_token,
        "secret",
    ),
)
# A header's cookies are judged one by one, so that a theme or a language stays.
_COOKIES = (
    Place(
        "cookie",
        "ookie|OOKIE",
        rf"""(?i:cookie){_HEADER}([\w.-]{{1,60}}=[^\n"'`]{{1,8000}})""",
        kind="cookie",
    ),
    Place(
        "-b|--cookie",
        "curl",
        r""" (?:-b|--cookie) \$?["']?([\w.-]{1,60}=[^\n"'`]{1,8000})""",
        kind="cookie",
    ),
)
_PLACES = (
    _IN_URLS
    + _IN_ADDRESSES
    + _IN_HEADERS
    + _IN_COMMANDS
    + _IN_FILES
    + _IN_CODE
    + _BY_THEIR_LOOKS
    + _COOKIES
)


def find_in_places(text: str, cues: Iterable[str]) -> Iterator[Secret]:
    for cue in dict.fromkeys(cues):
        for word, place in _cued_by(cue):
            if word in text:
                yield from _find_in(place, text)


@functools.cache
def _cued_by(cue: str) -> list[tuple[str, Place]]:
    cued = [place for place in _PLACES if cue in place.cue.split("|")]
    return [(word, place) for place in cued for word in place.words.split("|")]


def _find_in(place: Place, text: str) -> Iterator[Secret]:
    for match in compiled(place.pattern).finditer(text):
        start, end = match.span(match.re.groups)
        if place.kind == "cookie":
            yield from _find_in_cookies(text, start, end)
        elif place.fits(text[start:end]) and values.is_literal(text[start:end]):
            yield Secret(place.kind, start, end)


def _find_in_cookies(text: str, start: int, end: int) -> Iterator[Secret]:
    for cookie in compiled(r"=([^\s;]{8,})").finditer(text, start, end):
        if values.looks_chosen(cookie[1]) and values.is_literal(cookie[1]):
            yield Secret("cookie", *cookie.span(1))
