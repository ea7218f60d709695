"""What a transcript and direnv's files show of a session's account, besides the hooks' log."""

import os
import re
from pathlib import Path

from memrato.model import fingerprint
from memrato.model.account import Account
from memrato.model.client_settings import LOGIN_TOKEN
from memrato.system import claude_folders

Traits = dict[str, str]
"""What kind of account it is. A trait that is left out is not known."""

_HEAD_BYTES = 32_000
# Since this version at the latest, a transcript names its stored login. So one that does not used a token.
_NAMES_ITS_LOGIN = (2, 1, 358)
_KNOWN_WAYS = {
    fingerprint.KEY,
    fingerprint.LOGIN,
    *fingerprint.TOKENS,
    *fingerprint.CLOUD_SWITCHES,
}


def of_account(account: Account) -> Traits:
    names = account.fingerprint.keys()
    traits = {
        "endpoint": "own"
        if any(name.endswith(("BASE_URL", "SOCKET")) for name in names)
        else "usual",
        "home": os.path.realpath(claude_folders.client_home()),
        "login": ""
        if account.variables.get(LOGIN_TOKEN)
        else account.fingerprint.get(fingerprint.LOGIN, ""),
    }
    if names & fingerprint.CLOUD_SWITCHES:
        return traits | {"cloud": "yes"}
    if not names & _KNOWN_WAYS and names - {
        fingerprint.ENDPOINT,
        fingerprint.CLIENT_HOME,
        LOGIN_TOKEN,
    }:
        return traits | {
            "cloud": "no"
        }  # Such as a profile, and we do not know what the client calls that.
    return traits | {
        "cloud": "no",
        "token": "yes" if names & fingerprint.TOKENS else "no",
        "key": "yes" if fingerprint.KEY in names else "no",
    }


def of_transcript(transcript: Path, *, is_logged: bool) -> Traits:
    """Recent clients say at the top how they signed in, which shows what is kept even from a hook."""
    head = _start_of(transcript)
    route, login = (
        _record(head, "api-request-route"),
        fingerprint.owner(_record(head, "session-owner")),
    )
    credential = fingerprint.text_field(route, "credential")
    traits = {}
    if credential == "cloud":
        traits = {"cloud": "yes"}
    elif credential == "token":
        traits = {"cloud": "no", "token": "yes"}
    elif credential == "key":
        # A Console login is a key that the client stores, so the log knows better whether one was set.
        traits = {"cloud": "no", "token": "no"} | (
            {} if is_logged or login else {"key": "yes"}
        )
    elif credential == "login":
        traits = {"cloud": "no", "token": "no", "key": "no"}
        if login or _version(head) >= _NAMES_ITS_LOGIN:
            traits["login"] = login
    if not is_logged and fingerprint.text_field(route, "provider") == "customEndpoint":
        traits["endpoint"] = "own"
    if not is_logged and (home := _client_home(transcript)):
        traits["home"] = home
    return traits


def has_other_direnv(folder: Path) -> bool:
    """Whether direnv sets an account in that folder or in this shell, and not the same one in both."""
    loaded = os.environ.get("DIRENV_DIR", "").removeprefix("-")
    return _direnv_with_account(folder) != (
        _direnv_with_account(Path(loaded)) if loaded else None
    )


def _direnv_with_account(folder: Path) -> Path | None:
    for candidate in (folder, *folder.parents):
        if script := _start_of(candidate / ".envrc"):
            if b"dotenv" in script:
                script += b"\n" + _start_of(candidate / ".env")
            names = re.findall(
                r"(?m)^\s*(?:export\s+)?(\w+)=", script.decode(errors="replace")
            )
            if LOGIN_TOKEN in names or fingerprint.in_effect(
                dict.fromkeys(filter(fingerprint.is_account_variable, names), "set")
            ):
                return candidate.resolve()
    return None


def _client_home(transcript: Path) -> str:
    """The client's folder that holds this transcript, if it is in one."""
    for projects in transcript.parents:
        home = projects.parent
        if projects.name == "projects" and (
            home == Path.home() / ".claude" or (home / ".claude.json").exists()
        ):
            return os.path.realpath(home)
    return ""


def _start_of(path: Path) -> bytes:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return b""
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def _record(head: bytes, kind: str) -> bytes:
    found = re.search(rb'(?m)^\{"type": ?"%b".*' % kind.encode(), head)
    return found[0] if found else b""


def _version(head: bytes) -> tuple[int, ...]:
    return tuple(
        map(int, re.findall(r"\d{1,9}", fingerprint.text_field(head, "version")))
    )
