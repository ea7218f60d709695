"""Setting up the merge driver, for one clone alone: nothing here is committed."""

from memrato.memory import layers
from memrato.project import MEMORY, Place
from memrato.system import files, git
from memrato.system.locks import Lock

_SECTION = "merge.memrato"
# Only a memrato that did the merge answers with one of these words. With a missing, broken or older one,
# whatever its exit code, git's own merge runs, so that no side is lost.
_COMMAND = (
    'case "$(memrato merge-driver %O %A %B 2>/dev/null)" in clean) exit 0;; conflict) exit 1;; esac; '
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1"
)
_ATTRIBUTES = [f"**/{MEMORY}/{name}.md merge=memrato" for name in layers.SHARED]


def install(place: Place) -> bool:
    """Whether anything changed. Outside a repository nothing does."""
    if not (repository := place.repository) or is_installed(place):
        return False
    git.output(
        repository.root,
        "config",
        "--local",
        "--replace-all",
        f"{_SECTION}.driver",
        _COMMAND,
    )
    _set_attributes(repository, _ATTRIBUTES)
    return True


def remove(place: Place) -> bool:
    """Whether anything changed."""
    if not (repository := place.repository):
        return False
    changed = _set_attributes(repository, [])
    return (
        git.run(repository.root, "config", "--local", "--remove-section", _SECTION).ok
        or changed
    )


def is_installed(place: Place) -> bool:
    if not (repository := place.repository):
        return False
    present = files.read_text(repository.common / "info/attributes").splitlines()
    return set(_ATTRIBUTES) <= set(present) and _command(repository) == _COMMAND


def _command(repository: git.Repository) -> str:
    return git.run(
        repository.root, "config", "--local", "--get", f"{_SECTION}.driver"
    ).out.strip()


def _set_attributes(repository: git.Repository, wanted: list[str]) -> bool:
    path = repository.common / "info/attributes"
    with Lock(path.parent):
        before = files.read_text(path)
        others = "".join(
            line for line in before.splitlines(True) if line.strip() not in _ATTRIBUTES
        )
        # The last matching line wins, so the person's own come after ours.
        after = "".join(f"{line}\n" for line in wanted) + others
        if not after:
            files.remove(path)
        elif after != before:
            files.write(path, after)
    return after != before
