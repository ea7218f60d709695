"""Git's clean and smudge filters, with which tools such as git-crypt keep a file encrypted in commits."""

from collections.abc import Collection, Mapping
from pathlib import Path

from memrato.system import git

_NO_FILTER = ("unspecified", "unset", "set", "")


def filters_of(
    top: Path,
    paths: Collection[str],
    *options: str,
    env: Mapping[str, str] | None = None,
) -> dict[str, str]:
    """The name of the filter of each path that has one. The files need not exist."""
    if not paths:
        return {}
    listed = "".join(f"{path}\0" for path in paths)
    answer = git.output(
        top, "check-attr", *options, "-z", "--stdin", "filter", stdin=listed, env=env
    )
    fields = answer.split("\0")
    named = zip(fields[0::3], fields[2::3], strict=False)
    return {path: name for path, name in named if name not in _NO_FILTER}
