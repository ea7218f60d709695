"""Making the commit that joins ours and the remote's. No note of the store is touched here."""

from memrato.sync import change_pairs, collisions, trees
from memrato.sync.change_pairs import Meeting, Side
from memrato.sync.clone import Clone
from memrato.sync.trees import Blob, Version


def merge(clone: Clone, base: str, our_commit: str, their_commit: str) -> str:
    ours, theirs = Side(clone, base, our_commit), Side(clone, base, their_commit)
    # An edit outweighs a deletion.
    deleted = [
        path for path in ours.old if path not in ours.new and path not in theirs.new
    ]
    blobs: dict[str, Blob | None] = dict.fromkeys(deleted)
    renamed = change_pairs.across_renames(clone, ours, theirs)
    for meeting in renamed:
        if meeting.theirs:
            blobs[meeting.theirs.path] = None
    for meeting in renamed:
        blobs |= _joined(clone, meeting)
    met = {meeting.ours for meeting in renamed}
    for path, version in ours.new.items():
        if version in met:
            continue
        if theirs.is_in_the_way(path):
            blobs |= _set_aside(clone, version)
        else:
            blobs |= _joined(
                clone, Meeting(path, ours.old.get(path), version, theirs.new.get(path))
            )
    tree = trees.new_tree(clone, their_commit, blobs)
    return trees.new_commit(clone, tree, "Merge", their_commit, our_commit)


def _joined(clone: Clone, meeting: Meeting) -> dict[str, Blob]:
    """The file, and the copy of our version if the two collide."""
    name, base, ours, theirs = meeting
    if not (ours and theirs) or ours.blob == theirs.blob:
        only = theirs or ours
        return {name: _under(clone, name, only)} if only else {}
    if not (ours.blob.is_file and theirs.blob.is_file):
        return _set_aside(clone, ours)
    original = (
        next(trees.contents(clone, [base])) if base and base.blob.is_file else b""
    )
    merged, clean = collisions.merge(
        clone, name, original, *trees.contents(clone, [ours, theirs])
    )
    blobs = {name: _stored(clone, theirs.blob.mode, name, merged)}
    return blobs if clean else blobs | _set_aside(clone, ours)


def _under(clone: Clone, name: str, version: Version) -> Blob:
    """Under another name, the file may fall under a filter."""
    if name == version.path:
        return version.blob
    return _stored(
        clone, version.blob.mode, name, next(trees.contents(clone, [version]))
    )


def _stored(clone: Clone, mode: str, name: str, content: bytes) -> Blob:
    """The reverse of `trees.contents`, which leaves line endings as the commits have them."""
    return trees.new_blob(clone, mode, name if clone.filters([name]) else "", content)


def _set_aside(clone: Clone, version: Version) -> dict[str, Blob]:
    copy = collisions.copy_name(version.path, version.blob.id.encode())
    if clone.filters([version.path, copy]):
        # The copy's name need not fall under the filter that encrypts the note, so it stays here.
        collisions.set_aside(
            clone, version.path, next(trees.contents(clone, [version])), local=True
        )
        return {}
    collisions.check_folder(clone, copy)
    return {copy: version.blob}
