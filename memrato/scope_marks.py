"""How one machine tells the person's others that a project is in a scope, while naming neither.

Each machine keeps a file of marks, and a copy of it in the personal store. A mark is a digest of a clue to
the project, salted with the file's random name. Whoever reads the store could try guesses against it, so a
clue that can be guessed leaves a mark so short that countless other guesses fit it too.
"""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from memrato.system import cache, files, folders, git, git_urls
from memrato.system.git import Repository
from memrato.system.locks import Lock

FOLDER = ".scoped"
_HEADER = "v1"
_LONG_DIGITS, _SHORT_DIGITS = 16, 3
_HISTORY_SECONDS = 3


class Clue(NamedTuple):
    kind: str
    text: str

    @property
    def can_be_guessed(self) -> bool:
        return self.kind != "history"

    def mark(self, salt: str) -> str:
        digest = hashlib.sha256(os.fsencode(f"{salt}\n{self.text}")).hexdigest()
        return f"{self.kind}-{digest[: _SHORT_DIGITS if self.can_be_guessed else _LONG_DIGITS]}"


def exist(home: Path) -> bool:
    return bool(files.names(home / FOLDER) or files.names(_own_folder()))


def is_marked(home: Path, clues: list[Clue]) -> bool:
    own = files.names(_own_folder())
    # This machine knows its own bindings, so it need not put up with a short mark's false alarms.
    sure = [clue for clue in clues if not clue.can_be_guessed]
    if any(_holds(_own_folder() / name, sure) for name in own):
        return True
    return any(_holds(home / FOLDER / name, clues) for name in files.names(home / FOLDER) if name not in own)


def update(home: Path, wanted: Iterable[Clue], unwanted: Iterable[Clue] = ()) -> None:
    """Change this machine's marks. Only a personal store that is a repository of its own gets the copy."""
    with Lock(_own_folder()):
        name = next(iter(files.names(_own_folder())), os.urandom(8).hex())
        marks = _read(_own_folder() / name) - {clue.mark(name) for clue in unwanted}
        marks |= {clue.mark(name) for clue in wanted}
        _write(_own_folder() / name, marks)
        if (home / ".git").exists():
            _write(home / FOLDER / name, marks)


def path_clues(folder: Path) -> list[Clue]:
    """People lay out their machines alike, and a folder that is no repository has nothing else to go by."""
    user = Path.home().resolve()
    return [Clue("folder", folder.relative_to(user).as_posix())] if user in folder.parents else []


def repository_clues(repository: Repository, folder: Path) -> list[Clue]:
    """Of a folder in the main checkout. Another clone has the same, wherever it lies."""
    top = repository.main or repository.common
    # A home that is a repository of dotfiles is on every machine, and holds folders of every scope.
    if not folder.is_relative_to(top) or top == Path.home().resolve():
        return []
    inside = folder.relative_to(top).as_posix()
    addresses = _addresses(repository)
    clues = [Clue("address", address) for address in addresses if folder == top]
    if first := _first_commit(repository):
        # Projects that were made from one template have the same first commit, but not the same name.
        names = {top.name.lower(), *(address.rpartition("/")[2] for address in addresses)}
        clues += [Clue("history", f"{first} {name} {inside}") for name in names]
    return clues


def _addresses(repository: Repository) -> set[str]:
    """Each remote as `owner/name`. All before that differs between ssh, https and a host's alias."""
    settings = files.read_text(repository.common / "config")
    sections = re.findall(r'(?ms)^\s*\[remote ".*?(?=^\s*\[|\Z)', settings)
    urls = [url for section in sections for url in re.findall(r'(?m)^\s*url\s*=\s*"?(.+?)"?\s*$', section)]
    paths = (git_urls.address(url).replace("/_git/", "/") for url in urls)  # Azure has `_git` in https only.
    return {"/".join(path.split("/")[-2:]) for path in paths}


def _first_commit(repository: Repository) -> str:
    """Empty in a new or a shallow clone, and where the history is too long to walk while a hook waits."""
    from memrato.system.process import TIMED_OUT

    config = repository.common / "config"
    if files.exists(repository.common / "shallow") or not config.exists():
        return ""
    # The config is written when a clone is made, so its time tells a new clone at the same path.
    key = f"{repository.common} {config.stat().st_mtime_ns}"
    first: str | None = cache.load("first-commit", key)
    if first is None:
        question = ("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
        answer = git.run(repository.main or repository.common, *question, timeout=_HISTORY_SECONDS)
        first = answer.out.strip()
        if first or answer.code == TIMED_OUT:
            cache.save("first-commit", key, first)
    return first


def _read(path: Path) -> set[str]:
    return set(files.read_text(path).split()) - {_HEADER}


def _holds(path: Path, clues: list[Clue]) -> bool:
    return bool(clues) and not _read(path).isdisjoint(clue.mark(path.name) for clue in clues)


def _write(path: Path, marks: set[str]) -> None:
    if not marks:
        files.remove(path)
    elif marks != _read(path):
        files.write(path, "\n".join([_HEADER, *sorted(marks), ""]), private=True)


def _own_folder() -> Path:
    return folders.data() / "scope-marks"
