"""Merging two edits of one file, and keeping ours as a copy where they collide."""

import os
import re
from pathlib import PurePosixPath

from memrato.errors import MemratoError
from memrato.memory import merge as entries
from memrato.notes import notes
from memrato.sync import code_checkouts, exclusions, ignore_rules
from memrato.sync.clone import Clone
from memrato.sync.private_text import SplitNote
from memrato.system import files, hostname
from memrato.system.git.runner import as_bytes, as_text
from memrato.system.hashes import short_hash

# One conflict in a merged text. The group is their version.
_CONFLICT = re.compile(
    r"(?s)<{7} ours[\r\n].*?(?<=[\r\n])={7}(?:\r\n?|\n)(.*?)>{7} theirs(?:\r\n?|\n)"
)
_LIKE_A_MARKER = re.compile(rb"<{7}|>{7}|(?<!=)={7}(?!=)")


def merge(
    clone: Clone, name: str, base: bytes, ours: bytes, theirs: bytes
) -> tuple[bytes, bool]:
    """Return the merged file, never with markers, and whether it has all of our edit.

    Our private spans are no edit that could collide, and are in it either way.
    """
    note = SplitNote(name, ours, published=base + theirs)
    if (
        name.lower().endswith(notes.SUFFIXES)
        and b"\0" not in base + note.public + theirs
    ):
        merged, clean = _merge_entries(base, note.public, theirs)
    else:
        merged, clean = _merge_lines(clone, name, base, note.public, theirs)
    whole = note.around(merged)
    return (theirs, False) if whole is None else (whole, clean)


def _merge_entries(base: bytes, ours: bytes, theirs: bytes) -> tuple[bytes, bool]:
    """Merge a note. Their wording stands in a conflict, and our other edits stay."""
    merged = entries.merge(as_text(base), as_text(ours), as_text(theirs))
    if merged.clean:
        return as_bytes(merged.text), True
    if _LIKE_A_MARKER.search(ours + theirs):
        return theirs, False
    return as_bytes(_CONFLICT.sub(r"\1", merged.text)), False


def _merge_lines(
    clone: Clone, name: str, base: bytes, ours: bytes, theirs: bytes
) -> tuple[bytes, bool]:
    """Merge any other file with git. In a conflict, their whole file stands."""
    versions = {
        clone.scratch / "ours": ours,
        clone.scratch / "base": base,
        clone.scratch / "theirs": theirs,
    }
    for path, content in versions.items():
        path.write_bytes(content)
    # A log only grows, so the lines of both machines belong in it.
    options = ["--union"] if name.endswith(".jsonl") else []
    result = clone.repo.run("merge-file", "--stdout", *options, *map(str, versions))
    return (as_bytes(result.out), True) if result.ok else (theirs, False)


def set_aside(clone: Clone, name: str, content: bytes, *, local: bool = False) -> None:
    """Keep a version of the file as a conflict copy, which syncs only if it may."""
    local = local or _must_stay_here(clone, name, content)
    copy = copy_name(name, content, local=local)
    check_folder(clone, copy)
    files.write(clone.folder / copy, content, private=True)


def stays_by_name(clone: Clone, name: str) -> bool:
    """Tell whether the file is held back for its name, and would sync under another."""
    return bool(
        code_checkouts.other_work(clone.store, [name])
        or ignore_rules.by_git(clone.folder, [name])
        or exclusions.by_name(clone, [name])
    )


def copy_name(name: str, content: bytes, *, local: bool = False) -> str:
    """Name a conflict copy, also by content, so that a second sync makes no other."""
    path = PurePosixPath(name)
    flattened = "--".join((*path.parent.parts, path.stem))
    # A file's name can have 255 bytes.
    stem = flattened.encode(errors="replace")[-160:].decode(errors="ignore")
    host = re.sub(r"[^\w-]", "-", hostname.current())[:40]
    digest = short_hash(content, digits=8)
    folder = notes.CONFLICT_FOLDERS[local]
    return f"{folder}/{stem.lstrip('._')}.{host}.{digest}{path.suffix[:20]}"


def check_folder(clone: Clone, copy: str) -> None:
    """Refuse to keep a copy behind a symlink, or where a file has the folder's name."""
    folder = (clone.folder / copy).parent
    if os.path.realpath(folder) != str(folder) or folder.is_file():
        raise MemratoError(
            f"Two edits collide, and {folder} is not a plain folder to keep one in. "
            "Move it."
        )


def _must_stay_here(clone: Clone, name: str, content: bytes) -> bool:
    return bool(
        stays_by_name(clone, name)
        or clone.filters([name])
        or SplitNote(name, content).spans
    )
