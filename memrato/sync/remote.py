"""Talking to a store's remote."""

import os
import re
import shlex
from pathlib import Path
from typing import NamedTuple

from memrato.errors import MemratoError
from memrato.notes.stores import PERSONAL, Store
from memrato.sync.clone import Clone
from memrato.system import git, process
from memrato.system.git import remote_urls
from memrato.text.secrets import redact
from memrato.text.strings import one_line, shorten

_SECONDS = 60
_FIRST_SECONDS = 600
_LOGIN = r"(?i)prompts disabled|permission denied \(|authentication failed|host key verification|error: 40[13]"
_OVERTAKEN = r"fetch first|non-fast-forward|cannot lock ref|failed to update ref|incorrect old value"


class Unreachable(MemratoError):
    """No answer, which may only mean that the machine is offline."""


class LoginNeeded(MemratoError):
    """The remote wants a password or key that was not at hand."""


class Remote(NamedTuple):
    clone: Clone
    name: str
    url: str
    terminal: bool
    """Whether git may ask the person for a password."""

    def fetch(self) -> tuple[str, str]:
        """The remote's branch that this store follows, and its commit, which is empty if it is new."""
        prefix = f"refs/remotes/{self.name}/"
        options = ("--quiet", "--prune", "--no-tags", "--no-recurse-submodules")
        self._ask("fetch", *options, "--", self.name, f"+refs/heads/*:{prefix}*")
        listing = self.clone.output(
            "for-each-ref", "--format=%(refname) %(objectname)", prefix
        )
        tips = dict(line.removeprefix(prefix).split() for line in listing.splitlines())
        tips.pop("HEAD", None)
        branch = self._followed(list(tips))
        return branch, tips.get(branch, "")

    def push(self, commit: str, branch: str) -> bool:
        """False if another machine was quicker."""
        options = (
            "--porcelain",
            "--no-follow-tags",
            "--no-signed",
            "--recurse-submodules=no",
        )
        result = self._run(
            "push", *options, "--", self.name, f"{commit}:refs/heads/{branch}"
        )
        if result.ok or re.search(_OVERTAKEN, result.out + result.err):
            return result.ok
        if refusal := re.search(r"(?m)^!\t.*\t(.*)", result.out):
            said = " ".join([refusal[1], *re.findall(r"(?m)^remote: (.*)", result.err)])
            raise MemratoError(f"{redact(self.url)} refused the push: {_brief(said)}.")
        if (
            "failed to push some refs" in result.err
        ):  # The remote answered, and refused nothing.
            said = result.out + result.err.partition("error: failed to push")[0]
            raise MemratoError(
                f"Your pre-push hook stopped the push ({_brief(said) or 'it gave no reason'}). "
                "If it is not meant for notes, "
                f"run `git config core.hooksPath .git/hooks` in {self.clone.folder}."
            )
        raise _failure(self.url, result)

    def fork_point(self, branch: str) -> str:
        """The newest commit of ours that the branch has ever been at, also if it was rewritten since."""
        return self.clone.run(
            "merge-base", "--fork-point", f"refs/remotes/{self.name}/{branch}", "HEAD"
        ).out.strip()

    def _followed(self, branches: list[str]) -> str:
        own = self.clone.branch()
        upstream = self.clone.settings.get(f"branch.{own}.merge", "").removeprefix(
            "refs/heads/"
        )
        if upstream in branches:
            return upstream
        followed = (
            own if own in branches or not branches else self._default(own, branches)
        )
        if followed in branches:
            with self.clone.writing():
                self.clone.configure(f"branch.{own}.remote", self.name)
                self.clone.configure(f"branch.{own}.merge", f"refs/heads/{followed}")
        return followed

    def _default(self, own: str, branches: list[str]) -> str:
        """One machine's `master` is another's `main`. A side branch, though, is not ours to publish."""
        if len(self.clone.output("for-each-ref", "refs/heads").splitlines()) > 1:
            raise MemratoError(
                f"{self.clone.folder} is on the branch {own}, which the remote does not have. "
                "Switch back, or push it once with `git push -u`."
            )
        named = re.findall(
            r"ref: refs/heads/(\S+)",
            self._ask("ls-remote", "--symref", "--", self.name, "HEAD"),
        )
        return next(
            name for name in (*named, "main", "master", *branches) if name in branches
        )

    def _ask(self, *arguments: str) -> str:
        if not (result := self._run(*arguments)).ok:
            raise _failure(self.url, result)
        return result.out

    def _run(self, *arguments: str) -> process.Result:
        known = f"branch.{self.clone.branch()}.merge" in self.clone.settings
        seconds = _SECONDS if known and not self.terminal else _FIRST_SECONDS
        return self.clone.run(*arguments, timeout=seconds, terminal=self.terminal)


def find(clone: Clone, terminal: bool = False) -> Remote | None:
    """A scope or an added store goes only to the remote that the config names for it."""
    urls = _urls(clone)
    name = _with_url(urls, clone.store.git) if clone.store.git else _usual(clone)
    if clone.store.git and not name:
        raise MemratoError(
            f"{clone.folder} has another remote than {redact(clone.store.git)}. "
            f"If it has moved, run `{command_to_set(clone.store)}`."
        )
    return Remote(clone, name, urls[name], terminal) if name else None


def point(clone: Clone, earlier: str) -> None:
    """Give the store's URL to the remote that had the `earlier` one."""
    urls = _urls(clone)
    name = _with_url(urls, clone.store.git) or _with_url(urls, earlier) or _usual(clone)
    with clone.writing():
        clone.configure(f"remote.{name}.url", clone.store.git)


def command_to_set(store: Store) -> str:
    folder = shlex.quote(str(store.folder))
    if store.name == PERSONAL:
        return f"git -C {folder} remote set-url origin URL"
    if store.is_added:
        return (
            f"memrato store add {store.name} {folder} --git URL"
            + f" --scope {store.scope}" * bool(store.scope)
        )
    return f"memrato scope add {store.name} --remote URL"


def probe(url: str, terminal: bool) -> None:
    result = git.run(
        Path(os.sep),
        "ls-remote",
        "--",
        url,
        "HEAD",
        timeout=_SECONDS,
        terminal=terminal,
    )
    if not result.ok:
        raise _failure(url, result)


def _urls(clone: Clone) -> dict[str, str]:
    return {
        key[7:-4]: url
        for key, url in clone.settings.items()
        if re.fullmatch(r"remote\..+\.url", key)
    }


def _with_url(urls: dict[str, str], wanted: str) -> str:
    return next(
        (name for name, url in urls.items() if remote_urls.is_same(url, wanted)), ""
    )


def _usual(clone: Clone) -> str:
    urls = _urls(clone)
    preferred = (
        clone.settings.get(f"branch.{clone.branch()}.remote", ""),
        "origin",
        *urls,
    )
    return next((name for name in preferred if name in urls), "")


def _failure(url: str, result: process.Result) -> MemratoError:
    cause = _brief(result.err.strip().partition("\n")[0].removeprefix("fatal: "))
    if re.search(_LOGIN, result.err):
        return LoginNeeded(
            f"{redact(url)} wants a login ({cause}). Load your SSH key, or set a credential helper."
        )
    return Unreachable(
        f"Cannot reach {redact(url)} ({cause}). Check the address and the network."
    )


def _brief(text: str) -> str:
    return shorten(one_line(redact(text)), 300).rstrip(".")
