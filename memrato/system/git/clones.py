"""What tells one clone from another, and what all clones of a repository share."""

import functools
from pathlib import Path

from memrato.system import git
from memrato.system.git import Repository, remote_urls

FIRST_COMMIT_QUERY = ("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")


def first_commit(folder: Path) -> str | None:
    """Return the oldest commit of the current branch, if it has one."""
    return git.run(folder, *FIRST_COMMIT_QUERY).out.strip() or None


def origin_url(folder: Path) -> str | None:
    return git.run(folder, "config", "remote.origin.url").out.strip() or None


@functools.cache
def repository_names(repository: Repository) -> list[str]:
    """List its first commit and the address of `origin`. A clone may lack either."""
    names = []
    # A shallow clone's history begins at any commit.
    is_shallow = (repository.common / "shallow").exists()
    first = None if is_shallow else first_commit(repository.root)
    if first:
        names.append(first)
    url = origin_url(repository.root)
    if url:
        # A relative path names another repository from each folder.
        if url.startswith("."):
            url = str((repository.root / url).resolve())
        names.append(remote_urls.address(url))
    return names


def made_at(repository: Repository) -> float:
    """Return when the clone was made, or zero if that cannot be told."""
    # Git writes this file once, and never changes it.
    description = repository.common / "description"
    return description.stat().st_mtime if description.exists() else 0
