"""What a transcript and direnv's files show of the account that a session ran under."""

import functools
import os
import re
from pathlib import Path

from memrato.model.account import Account
from memrato.model.client_settings import LOGIN_TOKEN
from memrato.system import claude_folders, fingerprint

Traits = dict[str, str]
"""What kind of account it is. A trait that is left out is not known."""

_HEAD_BYTES = 32_000
# Since this version at the latest, a transcript names its stored login. So a transcript
# that names none ran under a token.
_NAMES_ITS_LOGIN = (2, 1, 358)
_KNOWN_WAYS = {
    fingerprint.KEY,
    fingerprint.LOGIN,
    *fingerprint.TOKENS,
    *fingerprint.CLOUD_SWITCHES,
}


def contradict(clues: Traits, traits: Traits) -> bool:
    """Whether the clues show something that an account's traits rule out."""
    return any(traits.get(name, value) != value for name, value in clues.items())


def of_account(account: Account) -> Traits:
    names = account.fingerprint.keys()
    has_own_endpoint = any(name.endswith(("BASE_URL", "SOCKET")) for name in names)
    traits = {
        "endpoint": "own" if has_own_endpoint else "usual",
        "home": os.path.realpath(claude_folders.client_home()),
        "login": account.fingerprint.get(fingerprint.LOGIN, ""),
    }
    if account.variables.get(LOGIN_TOKEN):
        traits["login"] = ""
    if names & fingerprint.CLOUD_SWITCHES:
        return traits | {"cloud": "yes"}
    others = names - {fingerprint.ENDPOINT, fingerprint.CLIENT_HOME, LOGIN_TOKEN}
    if others and not names & _KNOWN_WAYS:
        # Such as a profile. We do not know what the client calls that in a transcript.
        return traits | {"cloud": "no"}
    return traits | {
        "cloud": "no",
        "token": "yes" if names & fingerprint.TOKENS else "no",
        "key": "yes" if fingerprint.KEY in names else "no",
    }


def of_transcript(transcript: Path, *, is_logged: bool) -> Traits:
    """What the transcript shows of its account, some of which no hook can see."""
    head = _start_of(transcript)
    route = _record(head, "api-request-route")
    credential = fingerprint.text_field(route, "credential")
    traits = _of_credential(credential, head, is_logged)
    if not is_logged:
        if fingerprint.text_field(route, "provider") == "customEndpoint":
            traits["endpoint"] = "own"
        home = _client_home(transcript.parent)
        if home:
            traits["home"] = home
    return traits


def _of_credential(credential: str, head: bytes, is_logged: bool) -> Traits:
    """Recent clients say at the top of a transcript how they signed in."""
    if not credential:
        return {}
    login = fingerprint.owner(_record(head, "session-owner"))
    traits = {}
    if credential == "cloud":
        traits = {"cloud": "yes"}
    elif credential == "token":
        traits = {"cloud": "no", "token": "yes"}
    elif credential == "key":
        traits = {"cloud": "no", "token": "no"}
        # A Console login is a key that the client stores, so the log knows better
        # whether one was set.
        if not (is_logged or login):
            traits["key"] = "yes"
    elif credential == "login":
        traits = {"cloud": "no", "token": "no", "key": "no"}
        if login or _version(head) >= _NAMES_ITS_LOGIN:
            traits["login"] = login
    return traits


def has_other_direnv(folder: Path) -> bool:
    """Whether direnv gives that folder another account than it gave this shell."""
    loaded = os.environ.get("DIRENV_DIR", "").removeprefix("-")
    in_shell = _direnv_with_account(Path(loaded)) if loaded else None
    return _direnv_with_account(folder) != in_shell


def _direnv_with_account(folder: Path) -> Path | None:
    """The nearest folder at or above this one whose `.envrc` sets an account."""
    for candidate in (folder, *folder.parents):
        script = _start_of(candidate / ".envrc")
        if b"dotenv" in script:
            script += b"\n" + _start_of(candidate / ".env")
        if _sets_an_account(script.decode(errors="replace")):
            return candidate.resolve()
    return None


def _sets_an_account(script: str) -> bool:
    names = re.findall(r"(?m)^\s*(?:export\s+)?(\w+)=", script)
    found = {name: "set" for name in names if fingerprint.is_account_variable(name)}
    return LOGIN_TOKEN in names or bool(fingerprint.in_effect(found))


@functools.lru_cache(maxsize=256)
def _client_home(folder: Path) -> str | None:
    """The client's folder that holds this folder of transcripts, if it is in one."""
    for projects in (folder, *folder.parents):
        home = projects.parent
        if projects.name == "projects" and (
            home == Path.home() / ".claude" or (home / ".claude.json").exists()
        ):
            return os.path.realpath(home)
    return None


def _start_of(path: Path) -> bytes:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return b""
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def _record(head: bytes, kind: str) -> bytes:
    """Return the first line that is a record of this type, or nothing."""
    # A pattern that begins with `^` would be tried at each of the bytes in turn.
    for found in re.finditer(rb'\{"type": ?"%b".*' % kind.encode(), head):
        if found.start() == 0 or head[found.start() - 1] == ord("\n"):
            return found[0]
    return b""


def _version(head: bytes) -> tuple[int, ...]:
    return tuple(
        map(int, re.findall(r"\d{1,9}", fingerprint.text_field(head, "version")))
    )
