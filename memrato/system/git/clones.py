"""What tells one clone from another, and what all clones of a repository have in common."""

import functools

from memrato.system import git
from memrato.system.git import Repository, remote_urls


@functools.cache
def repository_names(repository: Repository) -> list[str]:
    """Its first commit and the address of `origin`. A clone may lack either, or both."""
    names = []
    # A shallow clone's history begins at any commit.
    if not (repository.common / "shallow").exists():
        first = git.run(
            repository.root,
            "rev-list",
            "--first-parent",
            "--max-parents=0",
            "HEAD",
            "--",
        )
        names += first.out.split()
    if url := git.run(repository.root, "config", "remote.origin.url").out.strip():
        # A relative path names another repository from each folder.
        names.append(
            remote_urls.address(
                str((repository.root / url).resolve()) if url[0] == "." else url
            )
        )
    return names


def made_at(repository: Repository) -> float:
    """By a file that git writes once, when it makes the clone. Zero if there is no such file."""
    description = repository.common / "description"
    return description.stat().st_mtime if description.exists() else 0
