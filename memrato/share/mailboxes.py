"""The private GitHub repositories that carry shares.

Every collaborator can write to a personal repository, so each has one recipient: nobody
else can then speak in its owner's name. Nothing is cloned, so no name or link in it
ever reaches the disk.
"""

import base64
import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from memrato.errors import MemratoError
from memrato.share import bundle
from memrato.share.identity import digest
from memrato.system import github

_NAME = re.compile(r"[\w-]+/memrato-share-[0-9a-f]{16}", re.ASCII)
_FILE = "share.json"
# GitHub would otherwise sign the commit with the account's name and address.
_NOBODY = {"name": "memrato", "email": "memrato@noreply.invalid"}
_PAGE = 100


@dataclass(frozen=True)
class GitHubAccount:
    handle: str
    name: str


@dataclass(frozen=True)
class Invitation:
    id: int
    mailbox: str
    """`OWNER/NAME`."""


def name_for(sender: str, origin: str, recipient: str) -> str:
    return f"{sender}/memrato-share-{digest(origin, recipient.lower())}"


def owner(mailbox: str) -> str:
    return mailbox.partition("/")[0]


def signed_in(timeout: float = 30) -> GitHubAccount:
    user = _api("GET", "user", timeout=timeout)
    return GitHubAccount(user["login"], user.get("name") or "")


def account(handle: str) -> GitHubAccount:
    user = _find(f"users/{handle}")
    if not user or user.get("type") == "Organization":
        raise MemratoError(
            f"GitHub has no person with the handle {handle}. Check its spelling."
        )
    return GitHubAccount(user["login"], user.get("name") or "")


def exists(mailbox: str) -> bool:
    """Whether the repository exists. One that others could read is an error."""
    repository = _find(f"repos/{mailbox}")
    if not repository:
        return False
    if repository["private"] is not True:
        raise MemratoError(
            f"{mailbox} is not private, so nothing was sent. "
            "Make it private, or delete it."
        )
    if repository["full_name"].lower() != mailbox.lower():
        raise MemratoError(
            f"{mailbox} has moved to {repository['full_name']}. "
            "Move it back, or delete it."
        )
    return True


def deposit(mailbox: str, payload: str) -> None:
    if not exists(mailbox):
        options = ("--private", "--disable-issues", "--disable-wiki")
        github.run(Path.home(), "repo", "create", mailbox, *options)
        exists(mailbox)  # Makes sure that it did come out private.
    data, earlier = payload.encode(), latest(mailbox)
    if earlier and earlier["sha"] == _blob_id(data):
        return
    content = base64.b64encode(data).decode()
    body = {
        "message": "Share",
        "content": content,
        "author": _NOBODY,
        "committer": _NOBODY,
    }
    if earlier:
        body["sha"] = earlier["sha"]
    _api("PUT", f"repos/{mailbox}/contents/{_FILE}", body)


def _blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()


def invite(mailbox: str, handle: str) -> bool:
    """Invite them, and return whether they have yet to accept.

    GitHub answers with nothing once they are a collaborator.
    """
    endpoint = f"repos/{mailbox}/collaborators/{handle}"
    invitation = _api("PUT", endpoint)
    if invitation and invitation.get("expired"):
        _api("DELETE", f"repos/{mailbox}/invitations/{invitation['id']}")
        invitation = _api("PUT", endpoint)
    return bool(invitation)


def invitations() -> list[Invitation]:
    """Those to a share, and no other kind."""
    return [
        Invitation(each["id"], each["repository"]["full_name"])
        for each in _pages("user/repository_invitations?")
        if _is_mailbox(each["repository"]) and not each.get("expired")
    ]


def accept(invitation: Invitation) -> None:
    _api("PATCH", f"user/repository_invitations/{invitation.id}")


def joined() -> list[str]:
    repositories = _pages("user/repos?affiliation=collaborator&visibility=private&")
    return [each["full_name"] for each in repositories if _is_mailbox(each)]


def latest(mailbox: str) -> dict[str, Any] | None:
    """The share's `sha`, `type` and `size`, without its content."""
    # Asked for by name, a symlink would be answered with its target.
    listing = _find(f"repos/{mailbox}/contents") or []
    return next((each for each in listing if each["name"] == _FILE), None)


def fetch(mailbox: str, listed: dict[str, Any]) -> bundle.Bundle:
    label = f"The share from @{owner(mailbox)}"
    if listed["type"] != "file":
        raise bundle.Refused(label, f"it is a {listed['type']}, not a file")
    bundle.check_size(listed["size"], label)
    data = base64.b64decode(
        _api("GET", f"repos/{mailbox}/git/blobs/{listed['sha']}")["content"]
    )
    try:
        share = bundle.parse(data.decode(), label)
    except UnicodeDecodeError as error:
        raise bundle.Refused(label, "it is not UTF-8") from error
    if share.sender.lower() != owner(mailbox).lower():
        raise bundle.Refused(label, f"it claims to be from {share.sender}")
    return share


def _is_mailbox(repository: dict[str, Any]) -> bool:
    personal = repository["owner"]["type"] == "User"
    return bool(
        personal and repository["private"] and _NAME.fullmatch(repository["full_name"])
    )


def _pages(endpoint: str) -> Iterator[dict[str, Any]]:
    for page in count(1):
        items = _api("GET", f"{endpoint}per_page={_PAGE}&page={page}")
        yield from items
        if len(items) < _PAGE:
            return


def _find(endpoint: str) -> Any:
    try:
        return _api("GET", endpoint)
    except github.Failed as error:
        if "HTTP 404" in error.result.err:
            return None
        raise


def _api(method: str, endpoint: str, body: object = None, timeout: float = 30) -> Any:
    arguments = ["api", endpoint, "--method", method]
    if body:
        arguments += ["--input", "-"]
    try:
        reply = github.run(
            Path.home(),
            *arguments,
            stdin=json.dumps(body) if body else "",
            timeout=timeout,
        )
        return json.loads(reply) if reply else None
    except github.Failed as error:
        if "HTTP 403" not in error.result.err:
            raise
        remedy = (
            "If that is no rate limit, run `gh auth refresh --scopes repo`. "
            "`--file` needs no GitHub."
        )
        raise github.Failed(f"{error}. {remedy}", error.result) from error
    except json.JSONDecodeError as error:
        raise github.Unavailable(
            f"GitHub's answer to {endpoint} is not JSON. Try again later."
        ) from error
