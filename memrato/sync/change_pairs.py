"""Which of our changes meets which of the remote's, and under what name, when either renamed something."""

from collections import Counter, defaultdict
from pathlib import PurePosixPath
from typing import NamedTuple

from memrato.sync import renames, trees
from memrato.sync.clone import Clone
from memrato.sync.trees import Version

# These have a meaning of their own. When the last note leaves the inbox, the inbox has not been renamed.
_STANDING_FOLDERS = (
    "inbox",
    "daily",
    "projects",
    "areas",
    "resources",
    "archive",
    "archives",
    "conflicts",
)


class Meeting(NamedTuple):
    name: str
    """What the file is called after the merge."""
    base: Version | None
    ours: Version | None
    theirs: Version | None


class Side:
    """What one machine changed since the commit that both have."""

    def __init__(self, clone: Clone, base: str, commit: str) -> None:
        changes = trees.changes(clone, base, commit)
        self.old = {path: Version(path, old) for path, old, _ in changes if old}
        self.new = {path: Version(path, new) for path, _, new in changes if new}
        self.renamed = renames.among(clone, changes)
        self._folders = {folder for path in self.new for folder in _folders(path)}
        self._renamed_folders = _renamed_folders(clone, base, commit, self.renamed)

    def version_of(self, old: str) -> Version | None:
        """What became of a file that this side changed. None if it was deleted."""
        return self.new.get(self.renamed.get(old, old))

    def is_in_the_way(self, path: str) -> bool:
        """Whether this side has made a folder of that path, or a file of a folder above it."""
        return path in self._folders or any(
            folder in self.new for folder in _folders(path)
        )

    def in_renamed_folder(self, path: str) -> str:
        """Where a file that the other side added belongs."""
        for folder in _folders(path):
            if folder in self._renamed_folders:
                return self._renamed_folders[folder] + path.removeprefix(folder)
        return path


def across_renames(clone: Clone, ours: Side, theirs: Side) -> list[Meeting]:
    """An edit follows its note, and a new note its folder. Where both renamed one, their name stands."""
    meetings = []
    for old in sorted({*ours.renamed, *theirs.renamed}):
        mine, other = ours.version_of(old), theirs.version_of(old)
        if not (mine and other):
            continue
        name = other.path if old in theirs.renamed else mine.path
        moves = ((ours, mine), (theirs, other))
        if all(_can_move(clone, side, version.path, name) for side, version in moves):
            meetings.append(Meeting(name, ours.old[old], mine, other))
    met = {
        version.path
        for meeting in meetings
        for version in (meeting.ours, meeting.theirs)
        if version
    }
    for side, other_side in ((ours, theirs), (theirs, ours)):
        for path, version in side.new.items():
            name = other_side.in_renamed_folder(path)
            is_new = path not in side.old and path not in met and version.blob.is_file
            is_free = name not in other_side.new and not other_side.is_in_the_way(name)
            if (
                name != path
                and is_new
                and is_free
                and _can_move(clone, side, path, name)
            ):
                mine, other = (version, None) if side is ours else (None, version)
                meetings.append(Meeting(name, None, mine, other))
    return meetings


def _can_move(clone: Clone, side: Side, path: str, name: str) -> bool:
    if path == name:
        return True
    is_free = name not in side.new and not side.is_in_the_way(name)
    return (
        is_free
        and side.new[path].blob.is_file
        and renames.keeps_filter(clone, path, name)
    )


def _renamed_folders(
    clone: Clone, base: str, commit: str, renamed: dict[str, str]
) -> dict[str, str]:
    """Each folder that is gone, with the new folder to which most of its files went under their old names."""
    if not renamed:
        return {}
    before, after = (
        set(clone.output("ls-tree", "-r", "-d", "-z", "--name-only", each).split("\0"))
        for each in (base, commit)
    )
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for old, new in renamed.items():
        for folder in _folders(old):
            inside = old.removeprefix(folder)
            votes[folder][new.removesuffix(inside) if new.endswith(inside) else ""] += 1
    folders = {}
    for folder, targets in votes.items():
        [(target, count)] = targets.most_common(1)
        is_renamed = (
            folder not in after
            and target
            and target not in before
            and 2 * count > targets.total()
        )
        if is_renamed and folder.lower() not in _STANDING_FOLDERS:
            folders[folder] = target
    return folders


def _folders(path: str) -> list[str]:
    """Innermost first."""
    return [str(folder) for folder in PurePosixPath(path).parents][:-1]
