"""Two edits of one file: merging them, and keeping the local one aside where they collide."""

import os
import re
from pathlib import PurePosixPath

from memrato.errors import MemratoError
from memrato.memory import merge as entries
from memrato.notes import notes
from memrato.sync import code_checkouts, exclusions, ignore_rules, trees
from memrato.sync.clone import Clone
from memrato.sync.private_text import SplitNote
from memrato.system import files
from memrato.system.hashes import short_hash

_DISPUTE = re.compile(
    r"(?s)<{7} ours[\r\n].*?(?<=[\r\n])={7}(?:\r\n?|\n)(.*?)>{7} theirs(?:\r\n?|\n)"
)


def merge(
    clone: Clone, name: str, base: bytes, ours: bytes, theirs: bytes
) -> tuple[bytes, bool]:
    """The file as it should be, never with markers, and whether all of our edit is in it.

    Our private spans are no edit that could collide, and are in it either way.
    """
    note = SplitNote(name, ours, published=base + theirs)
    merged, clean = _merge_public(clone, name, base, note.public, theirs)
    whole = note.around(merged)
    return (theirs, False) if whole is None else (whole, clean)


def _merge_public(
    clone: Clone, name: str, base: bytes, ours: bytes, theirs: bytes
) -> tuple[bytes, bool]:
    if name.lower().endswith(notes.SUFFIXES) and b"\0" not in base + ours + theirs:
        return _merge_note(base, ours, theirs)
    versions = {"ours": ours, "base": base, "theirs": theirs}
    for side, content in versions.items():
        (clone.scratch / side).write_bytes(content)
    # A ledger only grows, so the lines of both sides belong in it.
    options = ["--union"] if name.endswith(".jsonl") else []
    result = clone.run(
        "merge-file",
        "--stdout",
        *options,
        *(str(clone.scratch / side) for side in versions),
    )
    return (trees.as_bytes(result.out), True) if result.ok else (theirs, False)


def _merge_note(base: bytes, ours: bytes, theirs: bytes) -> tuple[bytes, bool]:
    """Their wording stands where the two collide, and our other edits are kept in place."""
    merged = entries.merge(
        *(text.decode(errors="surrogateescape") for text in (base, ours, theirs))
    )
    if merged.clean:
        return trees.as_bytes(merged.text), True
    if re.search(
        rb"<{7}|>{7}|(?<!=)={7}(?!=)", ours + theirs
    ):  # Lines that would be taken for markers.
        return theirs, False
    return trees.as_bytes(_DISPUTE.sub(r"\1", merged.text)), False


def set_aside(clone: Clone, name: str, content: bytes, *, local: bool = False) -> None:
    """Keep a version of the file as a conflict copy."""
    local = (
        local
        or stays_by_name(clone, name)
        or bool(clone.filters([name]) or SplitNote(name, content).spans)
    )
    copy = copy_name(name, content, local=local)
    check_folder(clone, copy)
    files.write(clone.folder / copy, content, private=True)


def stays_by_name(clone: Clone, name: str) -> bool:
    """Under another name, such a file would travel."""
    names = [name]
    return bool(
        code_checkouts.among(clone.store, names)
        or ignore_rules.by_git(clone.folder, names)
        or exclusions.by_name(clone, names)
    )


def copy_name(name: str, content: bytes, *, local: bool = False) -> str:
    """The same for the same collision, so that a repeated sync makes no second copy."""
    path = PurePosixPath(name)
    stem = (
        "--".join((*path.parent.parts, path.stem))
        .encode(errors="replace")[-160:]
        .decode(errors="ignore")
    )
    host = re.sub(r"[^\w-]", "-", trees.host())[:40]
    digest = short_hash(content, digits=8)
    return f"{notes.CONFLICT_FOLDERS[local]}/{stem.lstrip('._')}.{host}.{digest}{path.suffix[:20]}"


def check_folder(clone: Clone, copy: str) -> None:
    folder = (clone.folder / copy).parent
    if os.path.realpath(folder) != str(folder) or folder.is_file():
        raise MemratoError(
            f"Two edits collide, and {folder} is not a plain folder to keep one in. Move it."
        )
