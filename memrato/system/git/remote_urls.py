"""The address of a git remote: which are accepted, and when two are the same."""

import os
import re
from pathlib import Path

from memrato.errors import MemratoError

_UNSAFE = r"(?i)-|\w+::|\w+://[^/]*:[^/]*@|https?://(?:(?=[^/@]*\d)[^/@]{20,}@|.*\?)"


def checked(url: str, start: Path = Path()) -> str:
    """A path becomes absolute, since git would read it from inside the store."""
    from memrato.text.secrets import find_secrets

    if os.path.exists(path := start / os.path.expanduser(url)):
        return os.path.abspath(path)
    if re.match(_UNSAFE, url) or find_secrets(url):
        raise MemratoError(
            "The remote must be a plain git URL or path, with no password or token in it. "
            "Use an SSH key or a credential helper."
        )
    return url


def address(url: str) -> str:
    """One repository has several URLs: with a scheme, a login or `.git`, or without."""
    return re.sub(r"^(\w+://)?([^/]*@)?|(\.git)?/*$", "", url.lower()).replace(":", "/")


def is_same(one: str, other: str) -> bool:
    return _place(one) == _place(other)


def _place(url: str) -> str:
    path = os.path.expanduser(url.removeprefix("file://"))
    return os.path.realpath(path) if os.path.isabs(path) else address(url)
