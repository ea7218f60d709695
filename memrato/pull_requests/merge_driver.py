"""Setting up the merge driver, for one clone alone: nothing here is committed."""

from memrato.memory import layers
from memrato.project import MEMORY, Place
from memrato.system import files
from memrato.system.git import Repository
from memrato.system.git.runner import Git
from memrato.system.locks import Lock

_SECTION = "merge.memrato"
_DRIVER = f"{_SECTION}.driver"
# Only a memrato that did the merge prints `clean` or `conflict`. With a missing, broken
# or older one, whatever its exit code, git's own merge runs, so that no edit is lost.
_COMMAND = (
    'case "$(memrato merge-driver %O %A %B 2>/dev/null)" in '
    "clean) exit 0;; conflict) exit 1;; esac; "
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1"
)
_ATTRIBUTES = [f"**/{MEMORY}/{name}.md merge=memrato" for name in layers.SHARED]


def install(place: Place) -> bool:
    """Set the driver up in a repository, and tell whether that changed anything."""
    if not place.repository or is_installed(place):
        return False
    repo = Git(place.repository.root)
    repo.output("config", "--local", "--replace-all", _DRIVER, _COMMAND)
    _set_attributes(place.repository, _ATTRIBUTES)
    return True


def remove(place: Place) -> bool:
    """Take the driver out, and tell whether that changed anything."""
    if not place.repository:
        return False
    had_attributes = _set_attributes(place.repository, [])
    repo = Git(place.repository.root)
    had_command = repo.run("config", "--local", "--remove-section", _SECTION).ok
    return had_attributes or had_command


def is_installed(place: Place) -> bool:
    if not place.repository:
        return False
    present = files.read_text(place.repository.common / "info/attributes").splitlines()
    if not set(_ATTRIBUTES) <= set(present):
        return False
    repo = Git(place.repository.root)
    return repo.value("config", "--local", "--get", _DRIVER) == _COMMAND


def _set_attributes(repository: Repository, wanted: list[str]) -> bool:
    """Make these memrato's lines in `info/attributes`, and tell whether it changed."""
    path = repository.common / "info/attributes"
    with Lock(path.parent):
        before = files.read_text(path)
        lines = before.splitlines(keepends=True)
        others = "".join(line for line in lines if line.strip() not in _ATTRIBUTES)
        # The last matching line wins, so the person's own come after ours.
        after = "".join(f"{line}\n" for line in wanted) + others
        if not after:
            files.remove(path)
        elif after != before:
            files.write(path, after)
    return after != before
