"""The team's remote. Asking it moves none of the clone's refs."""

import re
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from memrato.errors import MemratoError
from memrato.proposals.outbox import Request
from memrato.system import git, process
from memrato.system.git import revisions
from memrato.system.hashes import short_hash
from memrato.text.secrets import redact
from memrato.text.strings import one_line, shorten

_HEADS = "refs/heads/"
_USUAL_DEFAULTS = ("main", "master")
_ADDRESS = re.compile(
    r"(?:(?P<scheme>https?|ssh|git)://)?(?:[^/]*@)?(?P<host>\w[\w.-]*)(?::\d+(?=/[^/]+/))?[:/]/?"
    r"(?P<path>[\w.-]+(?:/[\w.-]+)+)/?"
)
_DOMAIN = re.compile(r"(?:[\w-]+\.)+[A-Za-z]+")
# Long enough for a person to type a password, and for their pre-push hook.
_ATTENDED_SECONDS = 600
_UNATTENDED_SECONDS = 15


@dataclass(frozen=True)
class Heads:
    default_branch: str
    base: str
    tip: str
    """The head of the memory branch, or nothing if the remote has no such branch."""


@dataclass(frozen=True)
class Remote:
    top: Path
    name: str
    attended: bool = False

    @property
    def seconds(self) -> int:
        return _ATTENDED_SECONDS if self.attended else _UNATTENDED_SECONDS

    @property
    def id(self) -> str:
        """The same under any name. It is a digest because a URL may hold a password."""
        return short_hash(self._url)

    @cached_property
    def address(self) -> str:
        """`host/owner/repository`, without credentials; nothing for a folder or an alias that ssh lacks."""
        if not (":" in self._url and (match := _ADDRESS.fullmatch(self._url))):
            return ""
        host = (
            _behind_alias(match["host"])
            if match["scheme"] in (None, "ssh")
            else match["host"]
        )
        return (
            f"{host.removeprefix('ssh.')}/{match['path'].removesuffix('.git')}"
            if "." in host
            else ""
        )

    @cached_property
    def _url(self) -> str:
        return git.run(
            self.top, "config", "--get", f"remote.{self.name}.url"
        ).out.strip()

    def compare_url(self, base: str, branch: str) -> str:
        address = self.address
        return (
            address
            and f"https://{address}/compare/{quote(base)}...{quote(branch)}?expand=1"
        )

    def heads(self, branch: str) -> Heads:
        """Where the default branch and this one stand now, with their commits fetched."""
        wanted = [_HEADS + name for name in (branch, *_USUAL_DEFAULTS)]
        listing = self._ask(
            "reach", "ls-remote", "--symref", "--", self.name, "HEAD", *wanted
        )
        commits = {
            ref: commit
            for commit, ref in re.findall(r"(?m)^([0-9a-f]+)\t(\S+)$", listing)
        }
        named = (
            re.findall(rf"(?m)^ref: {_HEADS}(\S+)\tHEAD$", listing)
            if "HEAD" in commits
            else []
        )
        commits |= {_HEADS + name: commits["HEAD"] for name in named}
        if not (
            default := next(
                (
                    name
                    for name in (*named, *_USUAL_DEFAULTS)
                    if _HEADS + name in commits
                ),
                "",
            )
        ):
            raise MemratoError(
                f"{self.name} has no default branch yet. Push yours first."
            )
        refs = [ref for ref in (_HEADS + default, _HEADS + branch) if ref in commits]
        if missing := [
            ref for ref in refs if not revisions.resolve(self.top, commits[ref])
        ]:
            quietly = (
                "--no-tags",
                "--no-write-fetch-head",
                "--refmap=",
                "--no-recurse-submodules",
            )
            self._ask(
                "fetch from",
                "fetch",
                "--quiet",
                "--no-auto-gc",
                *quietly,
                "--",
                self.name,
                *missing,
            )
        return Heads(
            default, commits[_HEADS + default], commits.get(_HEADS + branch, "")
        )

    def push(self, commit: str, branch: str, expected: str) -> None:
        """Refused if someone else has moved the branch from `expected`, so that their edit is not lost."""
        alone = ("--no-follow-tags", "--recurse-submodules=no")
        lease = f"--force-with-lease={_HEADS}{branch}:{expected}"
        self._ask(
            "push to",
            "push",
            "--quiet",
            *alone,
            lease,
            "--",
            self.name,
            f"{commit}:{_HEADS}{branch}",
        )

    def _ask(self, purpose: str, *arguments: str) -> str:
        terminal = self.attended and sys.stdin.isatty()
        result = git.run(self.top, *arguments, timeout=self.seconds, terminal=terminal)
        if not result.ok:
            said = shorten(one_line(redact(f"{result.out} {result.err}")), 500)
            raise MemratoError(f"Cannot {purpose} {self.name}: {said}")
        return result.out


def usual_name(top: Path) -> str:
    """`origin`, else the first remote, else nothing."""
    names = git.output(top, "remote").split()
    return "origin" if "origin" in names else "".join(names[:1])


def of_request(top: Path, request: Request, attended: bool = False) -> Remote:
    """The remote that has the request's branch, though it was renamed or given another URL since."""
    names = sorted(
        git.output(top, "remote").split(),
        key=lambda name: (name != request.remote, name != "origin"),
    )
    if not names:
        raise MemratoError(
            f"The remote {request.remote} is gone. Bring it back with `git remote add`."
        )
    remotes = [Remote(top, name, attended) for name in names]
    return next((each for each in remotes if each.id == request.remote_id), remotes[0])


def fetched_default(top: Path, name: str) -> str:
    """The remote's default branch as it was last fetched, or else this clone's own HEAD."""
    refs = [
        *(f"refs/remotes/{name}/{branch}" for branch in ("HEAD", *_USUAL_DEFAULTS)),
        "HEAD",
    ]
    return next(filter(None, (revisions.resolve(top, ref) for ref in refs)), "")


def _behind_alias(host: str) -> str:
    """The domain that ssh would connect to, or nothing. `-G` only prints the settings."""
    settings = process.run(["ssh", "-G", host], timeout=5).out
    return next(
        filter(
            _DOMAIN.fullmatch, [*re.findall(r"(?m)^hostname (\S+)", settings), host]
        ),
        "",
    )
