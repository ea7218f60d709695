"""Pull requests on GitHub."""

import json
from dataclasses import dataclass

from memrato.pull_requests.remote import Remote
from memrato.system import github


@dataclass(frozen=True)
class Pull:
    url: str
    state: str
    """OPEN, MERGED or CLOSED."""
    body: str
    head: str


def find(remote: Remote, branch: str) -> Pull | None:
    """The branch's open pull request, or else its latest."""
    listing = _gh(
        remote,
        "list",
        "--head",
        branch,
        "--state",
        "all",
        "--json",
        "url,state,body,headRefOid",
    )
    try:
        found = [
            Pull(
                each["url"],
                each["state"],
                each.get("body") or "",
                each.get("headRefOid", ""),
            )
            for each in json.loads(listing or "[]")
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise github.Unavailable(
            "`gh pr list` did not print the JSON it was asked for. Update `gh`."
        ) from error
    return min(found, key=lambda pull: pull.state != "OPEN", default=None)


def create(remote: Remote, branch: str, base: str, title: str, body: str) -> str:
    """Its URL."""
    arguments = ("--head", branch, "--base", base, "--title", title, "--body-file", "-")
    return _gh(remote, "create", *arguments, stdin=body).rpartition("\n")[2]


def describe(remote: Remote, url: str, body: str) -> None:
    _gh(remote, "edit", url, "--body-file", "-", stdin=body)


def _gh(remote: Remote, *arguments: str, stdin: str = "") -> str:
    # Among several remotes `gh` may pick another than the one that has the branch.
    repository = ("--repo", address) if (address := remote.address) else ()
    return github.run(
        remote.top,
        "pr",
        *arguments,
        *repository,
        stdin=stdin,
        timeout=min(remote.seconds, 60),
    )
