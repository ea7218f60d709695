"""An added store may be a checkout of code. Only its notes and attachments sync."""

import posixpath
import urllib.parse
from collections.abc import Collection, Iterable, Mapping

from memrato.errors import MemratoError
from memrato.notes import notes
from memrato.notes.stores import Store
from memrato.sync import ignore_rules, trees
from memrato.sync.clone import Clone
from memrato.sync.trees import Version
from memrato.system.git import diffs, work_tree
from memrato.system.git.objects import Blob
from memrato.system.git.runner import as_bytes

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".heic", ".bmp")
_RECORDINGS = (".mp3", ".m4a", ".wav", ".ogg", ".flac", ".mp4", ".mov", ".webm")
_ATTACHMENTS = (*_PICTURES, *_RECORDINGS, ".pdf", ".canvas", ".excalidraw")


def other_work(store: Store, paths: Iterable[str]) -> set[str]:
    """Return the paths of an added store that can be neither note nor attachment."""
    if not store.is_added:
        return set()
    return {path for path in paths if not _may_sync(store, path)}


def unattached(
    clone: Clone, head: str | None, public: Mapping[str, Blob], paths: Collection[str]
) -> set[str]:
    """Return the pictures and the like that no note in the next commit would name.

    That commit is `head`, with the blobs in `public` and the `paths` from disk.
    """
    if not clone.store.is_added:
        return set()
    attachments = {
        path
        for path in paths
        if path.lower().endswith(_ATTACHMENTS) and (clone.folder / path).exists()
    }
    if not attachments:
        return set()
    tree = trees.new_tree(clone, head, public, from_disk=set(paths) - attachments)
    unnamed = attachments - _named_in_plain_notes(clone, tree, attachments)
    return unnamed - _named_in_encrypted_notes(clone, tree, unnamed)


def check_unpushed(clone: Clone, paths: Iterable[str]) -> None:
    """Refuse to push commits that change these paths, if any is other work."""
    if other_work(clone.store, paths):
        raise MemratoError(
            f"{clone.folder} has unpushed commits that change other files than notes. "
            "Push them yourself when they are ready, and the notes follow."
        )


def check_incoming(clone: Clone, paths: Iterable[str]) -> None:
    """Refuse to pull a change to other work that the person is in the middle of."""
    incoming = other_work(clone.store, paths)
    if incoming and incoming & work_tree.changed_paths(clone.repo):
        raise MemratoError(
            f"The remote has changed files in {clone.folder} that are no notes, "
            "and that you are working on. Run `git pull` there yourself."
        )


def _named_in_plain_notes(clone: Clone, tree: str, paths: set[str]) -> set[str]:
    names = "".join(f"{name}\n" for path in paths for name in _spellings(path))
    # Git prints each whole-word match of a name, and nothing else.
    options = ("-aohwF", "--no-color", "--no-line-number", "--no-column", "-f", "-")
    in_notes = [f"*{suffix}" for suffix in notes.SUFFIXES]
    result = clone.repo.run("grep", *options, tree, "--", *in_notes, stdin=names)
    found = set(result.out.splitlines())
    return {path for path in paths if found & _spellings(path)}


def _named_in_encrypted_notes(clone: Clone, tree: str, paths: set[str]) -> set[str]:
    """Search the notes that git cannot. They count only for an encrypted attachment."""
    encrypted_attachments = clone.filters(paths)
    if not encrypted_attachments:
        return set()
    note_blobs = {
        change.path: change.new
        for change in diffs.between(clone.repo, None, tree)
        if change.new and change.path.lower().endswith(notes.SUFFIXES)
    }
    encrypted = [Version(path, note_blobs[path]) for path in clone.filters(note_blobs)]
    text = b"\n".join(trees.contents(clone, encrypted))
    return {
        path
        for path in encrypted_attachments
        if any(as_bytes(name) in text for name in _spellings(path))
    }


def _may_sync(store: Store, path: str) -> bool:
    if path == ignore_rules.GRUG or notes.is_conflict_copy(store, store.folder / path):
        return True
    is_hidden = any(
        part.startswith(".") or part == "node_modules" for part in path.split("/")
    )
    return not is_hidden and path.lower().endswith((*notes.SUFFIXES, *_ATTACHMENTS))


def _spellings(path: str) -> set[str]:
    """Return the ways in which a link may write the file's name."""
    name = posixpath.basename(path)
    quoted = urllib.parse.quote(name, errors="surrogateescape")
    return {name, name.replace(" ", "%20"), quoted}
