"""Small questions about commits and their history."""

from memrato.system.git.runner import Git


def resolve(repo: Git, name: str) -> str | None:
    """Return the commit's id, or None if this clone does not have it."""
    commit = f"{name}^{{commit}}"
    return repo.value("rev-parse", "--verify", "-q", "--end-of-options", commit)


def tree_of(repo: Git, commit: str) -> str:
    return repo.output("rev-parse", f"{commit}^{{tree}}")


def is_ancestor(repo: Git, commit: str, later: str) -> bool:
    return repo.run("merge-base", "--is-ancestor", commit, later).ok


def merge_base(repo: Git, one: str | None, other: str | None) -> str | None:
    """Return the newest commit that both have, or None if they share no history."""
    if not (one and other):
        return None
    return one if one == other else repo.value("merge-base", one, other)


def fork_point(repo: Git, tracking_ref: str) -> str | None:
    """Return HEAD's newest commit that the ref has ever had, even if it is gone now."""
    return repo.value("merge-base", "--fork-point", tracking_ref, "HEAD")


def commits_since(repo: Git, base: str | None, head: str) -> list[str]:
    """List the commits that `head` has and `base` lacks, newest first."""
    excluded = [f"^{base}"] if base else []
    return repo.output("rev-list", head, *excluded, "--").split()


def messages(repo: Git, commits: list[str]) -> str:
    """Return the messages of these commits, as one text."""
    options = ("--no-walk", "--stdin", "--no-show-signature", "--format=%B")
    return repo.output("log", *options, stdin="\n".join([*commits, ""]))
