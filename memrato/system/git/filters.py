"""Git's filters, with which tools such as git-crypt keep a file encrypted."""

from collections.abc import Collection

from memrato.system.git.runner import Git, zjoin, zsplit

_NO_FILTER = ("unspecified", "unset", "set", "")


def filters_of(
    repo: Git, paths: Collection[str], *, from_index: bool = False
) -> dict[str, str]:
    """Return the filter's name for each path that has one. The files need not exist.

    With `from_index`, the index's `.gitattributes` files count, and not those on disk.
    """
    if not paths:
        return {}
    options = ["--cached"] if from_index else []
    command = ("check-attr", *options, "-z", "--stdin", "filter")
    # Each path comes back as three fields: itself, `filter` and the value.
    fields = zsplit(repo.output(*command, stdin=zjoin(paths)))
    named = zip(fields[0::3], fields[2::3], strict=True)
    return {path: name for path, name in named if name not in _NO_FILTER}


def is_attributes_file(path: str) -> bool:
    """Tell whether the file can say which others go through a filter."""
    return path.rpartition("/")[2] == ".gitattributes"
