"""An added store may be a checkout of code. Sync sends only its notes and their attachments."""

import posixpath
import urllib.parse
from collections.abc import Collection, Iterable, Mapping

from memrato.errors import MemratoError
from memrato.notes import notes
from memrato.notes.stores import Store
from memrato.sync import ignore_rules, trees
from memrato.sync.clone import Clone
from memrato.sync.trees import Blob, Version

_ATTACHMENTS = (
    *(
        ".png",
        ".jpg",
        ".jpeg",
        ".gif",
        ".svg",
        ".webp",
        ".avif",
        ".heic",
        ".bmp",
        ".pdf",
    ),
    *(
        ".mp3",
        ".m4a",
        ".wav",
        ".ogg",
        ".flac",
        ".mp4",
        ".mov",
        ".webm",
        ".canvas",
        ".excalidraw",
    ),
)


def among(store: Store, paths: Iterable[str]) -> set[str]:
    """Those that can be neither a note nor an attachment."""
    return (
        {path for path in paths if not _may_travel(store, path)}
        if store.is_added
        else set()
    )


def unattached(
    clone: Clone, head: str, public: Mapping[str, Blob], paths: Collection[str]
) -> set[str]:
    """Of the paths that are about to be committed, the pictures and the like that no synced note names."""
    wanted = [
        path
        for path in paths
        if path.lower().endswith(_ATTACHMENTS) and (clone.folder / path).exists()
    ]
    if not (clone.store.is_added and wanted):
        return set()
    tree = trees.new_tree(clone, head, public, set(paths).difference(wanted))
    names = "".join(f"{name}\n" for path in wanted for name in _spellings(path))
    options = ("-aohwF", "--no-color", "--no-line-number", "--no-column", "-f", "-")
    in_notes = (f"*{suffix}" for suffix in notes.SUFFIXES)
    named = set(
        clone.run("grep", *options, tree, "--", *in_notes, stdin=names).out.splitlines()
    )
    unnamed = {path for path in wanted if named.isdisjoint(_spellings(path))}
    return unnamed - _named_in_encrypted_notes(clone, tree, unnamed)


def _named_in_encrypted_notes(clone: Clone, tree: str, paths: set[str]) -> set[str]:
    """Git cannot search those. Only a file that is encrypted itself is let go on their word."""
    if not (wanted := clone.filters(paths)):
        return set()
    blobs = {path: blob for path, _, blob in trees.changes(clone, "", tree) if blob}
    encrypted = clone.filters(
        [path for path in blobs if path.lower().endswith(notes.SUFFIXES)]
    )
    text = b"\n".join(
        trees.contents(clone, [Version(path, blobs[path]) for path in encrypted])
    )
    return {
        path
        for path in wanted
        if any(trees.as_bytes(name) in text for name in _spellings(path))
    }


def check_unpushed(clone: Clone, paths: Iterable[str]) -> None:
    """`paths` are those that the commits change which the remote lacks."""
    if among(clone.store, paths):
        raise MemratoError(
            f"{clone.folder} has unpushed commits that change other files than notes. "
            "Push them yourself when they are ready, and the notes follow."
        )


def check_incoming(clone: Clone, paths: Iterable[str]) -> None:
    """Work in progress on other files is not ours to merge."""
    if not (incoming := among(clone.store, paths)):
        return
    status = clone.output("status", "--porcelain", "-z", "-uall", "--no-renames")
    if incoming.intersection(line[3:] for line in status.split("\0")):
        raise MemratoError(
            f"The remote has changed files in {clone.folder} that are no notes, and that you are working on. "
            "Run `git pull` there yourself."
        )


def _may_travel(store: Store, path: str) -> bool:
    if path == ignore_rules.GRUG or notes.is_conflict_copy(store, store.folder / path):
        return True
    is_hidden = any(
        part.startswith(".") or part == "node_modules" for part in path.split("/")
    )
    return not is_hidden and path.lower().endswith((*notes.SUFFIXES, *_ATTACHMENTS))


def _spellings(path: str) -> set[str]:
    name = posixpath.basename(path)
    return {
        name,
        name.replace(" ", "%20"),
        urllib.parse.quote(name, errors="surrogateescape"),
    }
