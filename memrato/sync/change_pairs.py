"""Pairing our change to a file with the remote's, when either has renamed something."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from memrato.sync import renames
from memrato.sync.clone import Clone
from memrato.sync.trees import Version
from memrato.system.git import diffs, objects

# These have a meaning of their own: when the last note leaves the inbox, the inbox has
# not been renamed.
_STANDARD_FOLDERS = (
    "inbox",
    "daily",
    "projects",
    "areas",
    "resources",
    "archive",
    "archives",
    "conflicts",
)


class ChangePair(NamedTuple):
    """The versions of one file that a merge must join."""

    name: str
    """What the file is called after the merge."""
    base: Version | None
    ours: Version | None
    theirs: Version | None


class ChangeSet:
    """What one machine changed since the commit that both have."""

    def __init__(self, clone: Clone, base: str | None, commit: str) -> None:
        changes = diffs.between(clone.repo, base, commit)
        self.old = {c.path: Version(c.path, c.old) for c in changes if c.old}
        self.new = {c.path: Version(c.path, c.new) for c in changes if c.new}
        self.renamed = renames.among(clone, changes)
        self._folders = {folder for path in self.new for folder in _folders_above(path)}
        self._renamed_folders: dict[str, str] = {}
        if base and self.renamed:
            self._renamed_folders = _renamed_folders(clone, base, commit, self.renamed)

    def version_of(self, old_path: str) -> Version | None:
        """Return what became of a file that was changed, or None if it was deleted."""
        return self.new.get(self.renamed.get(old_path, old_path))

    def is_in_the_way(self, path: str) -> bool:
        """Tell whether the path has become a folder, or a folder above it a file."""
        return path in self._folders or any(
            folder in self.new for folder in _folders_above(path)
        )

    def is_free(self, path: str) -> bool:
        return path not in self.new and not self.is_in_the_way(path)

    def in_renamed_folder(self, path: str) -> str:
        """Return where a file belongs that the other machine added."""
        for folder in _folders_above(path):
            if folder in self._renamed_folders:
                return self._renamed_folders[folder] + path.removeprefix(folder)
        return path


def across_renames(
    clone: Clone, ours: ChangeSet, theirs: ChangeSet
) -> list[ChangePair]:
    """Make an edit follow its renamed note, and a new note its renamed folder."""
    pairs = list(_edits_of_renamed_files(clone, ours, theirs))
    paired = {
        version.path
        for pair in pairs
        for version in (pair.ours, pair.theirs)
        if version
    }
    for name, version in _added_to_renamed_folders(clone, ours, theirs, paired):
        pairs.append(ChangePair(name, None, version, None))
    for name, version in _added_to_renamed_folders(clone, theirs, ours, paired):
        pairs.append(ChangePair(name, None, None, version))
    return pairs


def _edits_of_renamed_files(
    clone: Clone, ours: ChangeSet, theirs: ChangeSet
) -> Iterator[ChangePair]:
    for old in sorted({*ours.renamed, *theirs.renamed}):
        mine, other = ours.version_of(old), theirs.version_of(old)
        if not (mine and other):
            continue
        # Where both renamed it, the remote's name stands.
        name = other.path if old in theirs.renamed else mine.path
        if _can_move(clone, ours, mine, name) and _can_move(clone, theirs, other, name):
            yield ChangePair(name, ours.old[old], mine, other)


def _added_to_renamed_folders(
    clone: Clone, adder: ChangeSet, renamer: ChangeSet, paired: set[str]
) -> Iterator[tuple[str, Version]]:
    """Yield each new file whose folder the other machine renamed, with its new name."""
    for path, version in adder.new.items():
        name = renamer.in_renamed_folder(path)
        if name == path or path in adder.old or path in paired:
            continue
        if renamer.is_free(name) and _can_move(clone, adder, version, name):
            yield name, version


def _can_move(clone: Clone, changes: ChangeSet, version: Version, name: str) -> bool:
    if version.path == name:
        return True
    return (
        changes.is_free(name)
        and version.blob.is_file
        and renames.keeps_filter(clone, version.path, name)
    )


def _renamed_folders(
    clone: Clone, base: str, commit: str, renamed: dict[str, str]
) -> dict[str, str]:
    """Map each folder that is gone to the new one that got most of its files."""
    before = set(objects.folder_names(clone.repo, base))
    after = set(objects.folder_names(clone.repo, commit))
    # None counts the files that also got another name inside the folder.
    targets: dict[str, Counter[str | None]] = defaultdict(Counter)
    for old, new in renamed.items():
        for folder in _folders_above(old):
            inside = old.removeprefix(folder)
            target = new.removesuffix(inside) if new.endswith(inside) else None
            targets[folder][target] += 1
    folders = {}
    for folder, counts in targets.items():
        if folder in after or folder.lower() in _STANDARD_FOLDERS:
            continue
        [(target, count)] = counts.most_common(1)
        if target and target not in before and 2 * count > counts.total():
            folders[folder] = target
    return folders


def _folders_above(path: str) -> list[str]:
    """List them, innermost first."""
    return [str(folder) for folder in PurePosixPath(path).parents][:-1]
