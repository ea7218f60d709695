"""Where deleted files and folders went, by git's own detection of renames."""

from collections import Counter
from collections.abc import Collection

from memrato.check import objects
from memrato.check.git_history import History
from memrato.check.tree import Paths

_LONGEST_CHAIN = 20
_FILES_FOLLOWED_PER_FOLDER = 50


def follow(dead: Collection[str], history: History, present: Paths) -> dict[str, str]:
    """The present name of each of these paths that has one."""
    lost = Paths(history.deleted)
    folders = {
        path: lost.under(path)[-_FILES_FOLLOWED_PER_FOLDER:]
        for path in dead
        if path not in history.deleted
    }
    wanted = {*dead, *(path for inside in folders.values() for path in inside)}
    moved = _follow_files(wanted, history, present)
    for folder, inside in folders.items():
        tails = {path: path.removeprefix(folder) for path in inside if path in moved}
        homes = Counter(
            moved[path].removesuffix(t)
            for path, t in tails.items()
            if moved[path].endswith(t)
        )
        for home, count in homes.most_common(1):
            if 2 * count > len(tails):
                moved[folder] = home
    return moved


def _follow_files(paths: set[str], history: History, present: Paths) -> dict[str, str]:
    """One process for each link in the longest chain of renames, however many paths there are."""
    renamed: dict[tuple[str | None, str], str | None] = {
        ("", change.path): change.renamed_to for change in history.uncommitted
    }
    whereabouts = {path: path for path in paths}
    arrived: dict[str, str] = {}
    for _ in range(_LONGEST_CHAIN):
        steps = {
            path: history.deleted[path]
            for path in whereabouts.values()
            if path in history.deleted
        }
        commits = {path: step.partition(" ")[0] for path, step in steps.items()}
        unread = sorted(
            {
                step
                for path, step in steps.items()
                if step and (commits[path], path) not in renamed
            }
        )
        for change in objects.changes(history.root, unread, "-M", "--diff-filter=R"):
            renamed[change.commit, change.path] = change.renamed_to
        if any(not (step or renamed.get(("", path))) for path, step in steps.items()):
            renamed |= {
                ("", change.path): change.renamed_to
                for change in objects.renames_on_disk(history.root)
            }
        whereabouts = {
            origin: new
            for origin, path in whereabouts.items()
            if (new := renamed.get((commits.get(path, ""), path)))
        }
        arrived |= {
            origin: path for origin, path in whereabouts.items() if path in present
        }
        whereabouts = {
            origin: path
            for origin, path in whereabouts.items()
            if origin not in arrived
        }
    return arrived
