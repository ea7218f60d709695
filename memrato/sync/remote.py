"""A store's remote: which one it is, which branch to follow, and why it failed."""

import contextlib
import os
import re
import shlex
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from memrato.errors import MemratoError
from memrato.notes.stores import PERSONAL, Store
from memrato.sync.clone import Clone
from memrato.system import process
from memrato.system.git import remote_urls, revisions
from memrato.system.git.remotes import USUAL_DEFAULT_BRANCHES, Remote, RemoteFailed
from memrato.system.git.runner import Git
from memrato.text.secrets import redact
from memrato.text.strings import one_line, shorten

_SECONDS = 60
# For the first sync, which may be large, and for a person who types a password.
_PATIENT_SECONDS = 600
_LOGIN = (
    r"(?i)prompts disabled|permission denied \(|authentication failed"
    r"|host key verification|error: 40[13]"
)
_BRANCH_MOVED = (
    r"fetch first|non-fast-forward|cannot lock ref|failed to update ref"
    r"|incorrect old value"
)


class Unreachable(MemratoError):
    """No answer, which may only mean that the machine is offline."""


class LoginNeeded(MemratoError):
    """The remote wants a password or key that was not at hand."""


class StoreRemote(NamedTuple):
    clone: Clone
    name: str
    url: str
    terminal: bool
    """Whether git may ask the person for a password."""

    def fetch(self) -> tuple[str, str | None]:
        """Return the branch that this store follows, and its commit if it exists."""
        with _explaining_failure(self.url):
            commits = self._remote.fetch_all()
            branch = self._branch_to_follow(commits)
        return branch, commits.get(branch)

    def push(self, commit: str, branch: str) -> bool:
        """Push, and return False if another machine has moved the branch meanwhile."""
        try:
            self._remote.push(commit, branch, "--porcelain", "--no-signed")
        except RemoteFailed as error:
            if re.search(_BRANCH_MOVED, error.result.out + error.result.err):
                return False
            raise self._push_failure(error.result) from None
        return True

    def fork_point(self, branch: str) -> str | None:
        """Return our newest commit that the branch has ever had, even if it lost it."""
        tracking = f"refs/remotes/{self.name}/{branch}"
        return revisions.fork_point(self.clone.repo, tracking)

    @property
    def _remote(self) -> Remote:
        has_synced = f"branch.{self.clone.branch()}.merge" in self.clone.settings
        seconds = _SECONDS if has_synced and not self.terminal else _PATIENT_SECONDS
        return Remote(self.clone.repo.with_timeout(seconds), self.name, self.terminal)

    def _branch_to_follow(self, branches: Collection[str]) -> str:
        """Choose among the remote's branches, and make the choice the upstream."""
        own = self.clone.branch()
        upstream = self.clone.settings.get(f"branch.{own}.merge", "")
        upstream = upstream.removeprefix("refs/heads/")
        if upstream in branches:
            return upstream
        if not branches:
            return own
        followed = own if own in branches else self._default_branch(own, branches)
        with self.clone.writing():
            self.clone.configure(f"branch.{own}.remote", self.name)
            self.clone.configure(f"branch.{own}.merge", f"refs/heads/{followed}")
        return followed

    def _default_branch(self, own: str, branches: Collection[str]) -> str:
        """Find the remote's name for our branch: our `master` may be its `main`."""
        # With several branches here, this one may be work that is not for publishing.
        if len(self.clone.repo.output("for-each-ref", "refs/heads").splitlines()) > 1:
            raise MemratoError(
                f"{self.clone.folder} is on the branch {own}, which the remote does "
                "not have. Switch back, or push it once with `git push -u`."
            )
        candidates = (
            self._remote.branches().default,
            *USUAL_DEFAULT_BRANCHES,
            *branches,
        )
        return next(name for name in candidates if name and name in branches)

    def _push_failure(self, result: process.Result) -> MemratoError:
        refusal = re.search(r"(?m)^!\t.*\t(.*)", result.out)
        if refusal:
            remote_lines = re.findall(r"(?m)^remote: (.*)", result.err)
            said = _brief(" ".join([refusal[1], *remote_lines]))
            return MemratoError(f"{redact(self.url)} refused the push: {said}.")
        if "failed to push some refs" not in result.err:
            return _connection_failure(self.url, result)
        # The remote answered and refused nothing, so it was stopped on this machine.
        said = _brief(result.out + result.err.partition("error: failed to push")[0])
        return MemratoError(
            f"Your pre-push hook stopped the push ({said or 'it gave no reason'}). "
            "If it is not meant for notes, "
            f"run `git config core.hooksPath .git/hooks` in {self.clone.folder}."
        )


def find(clone: Clone, terminal: bool = False) -> StoreRemote | None:
    """Return the store's remote. Where memrato's config names one, no other will do."""
    wanted = clone.store.git
    name = _name_with_url(clone, wanted) if wanted else _usual_name(clone)
    if name:
        return StoreRemote(clone, name, urls(clone)[name], terminal)
    if wanted:
        raise MemratoError(
            f"{clone.folder} has another remote than {redact(wanted)}. "
            f"If it has moved, run `{command_to_set(clone.store)}`."
        )
    return None


def set_url(clone: Clone, earlier: str) -> None:
    """Give the store's URL to the remote that had the `earlier` one."""
    name = (
        _name_with_url(clone, clone.store.git)
        or _name_with_url(clone, earlier)
        or _usual_name(clone)
    )
    with clone.writing():
        clone.configure(f"remote.{name}.url", clone.store.git)


def command_to_set(store: Store) -> str:
    """Return the command with which a person gives the store another remote."""
    folder = shlex.quote(str(store.folder))
    if store.name == PERSONAL:
        return f"git -C {folder} remote set-url origin URL"
    if not store.is_added:
        return f"memrato scope add {store.name} --remote URL"
    command = f"memrato store add {store.name} {folder} --git URL"
    return f"{command} --scope {store.scope}" if store.scope else command


def check_reachable(url: str, terminal: bool) -> None:
    outside_any_repository = Git(Path(os.sep), timeout=_SECONDS)
    with _explaining_failure(url):
        Remote(outside_any_repository, url, terminal).branches()


def urls(clone: Clone) -> dict[str, str]:
    """Return the URL of each of the clone's remotes, by the remote's name."""
    found = {}
    for key, url in clone.settings.items():
        match = re.fullmatch(r"remote\.(.+)\.url", key)
        if match:
            found[match[1]] = url
    return found


def _name_with_url(clone: Clone, wanted: str) -> str | None:
    for name, url in urls(clone).items():
        if remote_urls.is_same(url, wanted):
            return name
    return None


def _usual_name(clone: Clone) -> str | None:
    """Return the branch's remote, or else `origin`, or else the first."""
    names = urls(clone)
    of_branch = clone.settings.get(f"branch.{clone.branch()}.remote")
    return next((name for name in (of_branch, "origin", *names) if name in names), None)


@contextlib.contextmanager
def _explaining_failure(url: str) -> Iterator[None]:
    try:
        yield
    except RemoteFailed as error:
        raise _connection_failure(url, error.result) from None


def _connection_failure(url: str, result: process.Result) -> MemratoError:
    cause = _brief(result.err.strip().partition("\n")[0].removeprefix("fatal: "))
    if re.search(_LOGIN, result.err):
        return LoginNeeded(
            f"{redact(url)} wants a login ({cause}). "
            "Load your SSH key, or set a credential helper."
        )
    return Unreachable(
        f"Cannot reach {redact(url)} ({cause}). Check the address and the network."
    )


def _brief(text: str) -> str:
    return shorten(one_line(redact(text)), 300).rstrip(".")
