"""The team's remote. Asking it moves none of the clone's refs."""

import re
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from memrato.errors import MemratoError
from memrato.proposals.outbox import PullRequestRecord
from memrato.system import process
from memrato.system.git import remotes, revisions
from memrato.system.git.remotes import USUAL_DEFAULT_BRANCHES, Remote
from memrato.system.git.runner import Git
from memrato.system.hashes import short_hash
from memrato.text.patterns import lazy_pattern

_ADDRESS = lazy_pattern(
    r"(?:(?P<scheme>https?|ssh|git)://)?"
    r"(?:[^/]*@)?"  # A login.
    r"(?P<host>\w[\w.-]*)"
    r"(?::\d+(?=/[^/]+/))?[:/]/?"  # A port.
    r"(?P<path>[\w.-]+(?:/[\w.-]+)+)/?"
)
_DOMAIN = lazy_pattern(r"(?:[\w-]+\.)+[A-Za-z]+")
# Long enough for a person to type a password, and for their pre-push hook.
_ATTENDED_SECONDS = 600
_UNATTENDED_SECONDS = 15


class Heads(NamedTuple):
    """Where the remote's branches stand."""

    default_branch: str
    base: str
    """The head of the default branch."""
    tip: str | None
    """The head of the memory branch, if the remote has that branch."""


@dataclass(frozen=True)
class TeamRemote:
    top: Path
    name: str
    attended: bool = False
    """Whether a person is waiting, who can type a password."""

    @property
    def seconds(self) -> int:
        return _ATTENDED_SECONDS if self.attended else _UNATTENDED_SECONDS

    @property
    def id(self) -> str:
        """A digest of the URL, which outlasts a rename and hides any password."""
        return short_hash(self._url)

    @cached_property
    def address(self) -> str:
        """`host/owner/repository`. Empty for a folder, or an alias that ssh lacks."""
        match = _ADDRESS.fullmatch(self._url)
        if not match or ":" not in self._url:
            return ""
        host = match["host"]
        if match["scheme"] in (None, "ssh"):
            host = _domain_behind(host)
        if not host or "." not in host:
            return ""
        return f"{host.removeprefix('ssh.')}/{match['path'].removesuffix('.git')}"

    def compare_url(self, base: str, branch: str) -> str | None:
        """Return the web page on which a person can open the pull request."""
        if not self.address:
            return None
        branches = f"{quote(base)}...{quote(branch)}"
        return f"https://{self.address}/compare/{branches}?expand=1"

    def heads(self, branch: str) -> Heads:
        """Ask where the default branch and this one stand, and fetch their commits."""
        commits, named = self._remote.branches(branch, *USUAL_DEFAULT_BRANCHES)
        usual = (name for name in USUAL_DEFAULT_BRANCHES if name in commits)
        default = named or next(usual, None)
        if not default:
            raise MemratoError(
                f"{self.name} has no default branch yet. Push yours first."
            )
        missing = [
            name
            for name in (default, branch)
            if name in commits and not revisions.resolve(Git(self.top), commits[name])
        ]
        if missing:
            self._remote.fetch_commits(missing)
        return Heads(default, commits[default], commits.get(branch))

    def push(self, commit: str, branch: str, expected: str | None) -> None:
        """Replace the branch, unless someone else has moved it from `expected`."""
        self._remote.force_push(commit, branch, expected)

    @property
    def _remote(self) -> Remote:
        terminal = self.attended and sys.stdin.isatty()
        return Remote(Git(self.top, timeout=self.seconds), self.name, terminal)

    @cached_property
    def _url(self) -> str:
        return Git(self.top).value("config", "--get", f"remote.{self.name}.url") or ""


def usual_name(repo: Git) -> str | None:
    """Return `origin`, or else the first remote if there is one."""
    names = remotes.names(repo)
    return "origin" if "origin" in names else next(iter(names), None)


def of_request(
    repo: Git, request: PullRequestRecord, attended: bool = False
) -> TeamRemote:
    """Find the remote that has the request's branch, even if its name or URL is new."""
    names = remotes.names(repo)
    if not names:
        raise MemratoError(
            f"The remote {request.remote} is gone. Bring it back with `git remote add`."
        )
    names.sort(key=lambda name: (name != request.remote, name != "origin"))
    likeliest_first = [TeamRemote(repo.folder, name, attended) for name in names]
    same_url = (each for each in likeliest_first if each.id == request.remote_id)
    return next(same_url, likeliest_first[0])


def fetched_default(repo: Git) -> str | None:
    """Return the default branch's commit as it was last fetched, or else HEAD's."""
    prefix = f"refs/remotes/{usual_name(repo)}/"
    tracking = [prefix + branch for branch in ("HEAD", *USUAL_DEFAULT_BRANCHES)]
    for ref in (*tracking, "HEAD"):
        commit = revisions.resolve(repo, ref)
        if commit:
            return commit
    return None


def _domain_behind(host: str) -> str | None:
    """Return the domain that ssh would connect to for a host or an alias."""
    # `-G` only prints the settings.
    settings = process.run(["ssh", "-G", host], timeout=5).out
    names = [*re.findall(r"(?m)^hostname (\S+)", settings), host]
    return next((name for name in names if _DOMAIN.fullmatch(name)), None)
