"""Pull requests on GitHub."""

import json
from typing import Any, NamedTuple

from memrato.pull_requests.remote import TeamRemote
from memrato.system import github

_MOST_SECONDS = 60


class Pull(NamedTuple):
    url: str
    state: str
    """OPEN, MERGED or CLOSED."""
    body: str
    head: str | None
    """The last commit that it had, if `gh` tells."""


def find(remote: TeamRemote, branch: str) -> Pull | None:
    """Return the branch's open pull request, or else its latest."""
    fields = "url,state,body,headRefOid"
    listing = _gh(remote, "list", "--head", branch, "--state", "all", "--json", fields)
    try:
        found = [_from_json(each) for each in json.loads(listing or "[]")]
    except (ValueError, KeyError, TypeError) as error:
        raise github.Unavailable(
            "`gh pr list` did not print the JSON it was asked for. Update `gh`."
        ) from error
    return min(found, key=lambda pull: pull.state != "OPEN", default=None)


def create(remote: TeamRemote, branch: str, base: str, title: str, body: str) -> str:
    """Open a pull request, and return its URL."""
    arguments = ("--head", branch, "--base", base, "--title", title, "--body-file", "-")
    return _gh(remote, "create", *arguments, stdin=body).rpartition("\n")[2]


def describe(remote: TeamRemote, url: str, body: str) -> None:
    _gh(remote, "edit", url, "--body-file", "-", stdin=body)


def _from_json(pull: dict[str, Any]) -> Pull:
    url, state = pull["url"], pull["state"]
    return Pull(url, state, pull.get("body") or "", pull.get("headRefOid"))


def _gh(remote: TeamRemote, *arguments: str, stdin: str = "") -> str:
    # Among several remotes `gh` may pick another than the one that has the branch.
    repository = ["--repo", remote.address] if remote.address else []
    seconds = min(remote.seconds, _MOST_SECONDS)
    command = ("pr", *arguments, *repository)
    return github.run(remote.top, *command, stdin=stdin, timeout=seconds)
