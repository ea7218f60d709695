"""Reading a store's commits and making new ones, apart from its files and its index."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from memrato.errors import MemratoError
from memrato.sync.clone import Clone
from memrato.system import hostname
from memrato.system.git import objects
from memrato.system.git.objects import Blob
from memrato.system.git.runner import Git, as_bytes
from memrato.text.secrets import redact

_BLOBS_AT_ONCE = 500


class Version(NamedTuple):
    """A file as some commit has it. Its path says which git filter applies."""

    path: str
    blob: Blob


def contents(clone: Clone, versions: list[Version]) -> Iterator[bytes]:
    """Yield each version's content, decrypted if a git filter encrypts it."""
    filters = clone.filters([path for path, blob in versions if blob.is_file])
    stored = _stored_contents(clone, [version.blob.id for version in versions])
    for version, as_stored in zip(versions, stored, strict=True):
        if version.path in filters:
            yield _decrypted(clone, version, filters[version.path])
        else:
            yield as_stored


def content(clone: Clone, version: Version) -> bytes:
    return next(contents(clone, [version]))


def content_at(clone: Clone, commit: str | None, path: str) -> bytes:
    """Return a commit's file as it would be on disk. A missing one reads as empty."""
    text = objects.checked_out_text(clone.repo, commit, path) if commit else None
    return as_bytes(text or "")


def new_tree(
    clone: Clone,
    commit: str | None,
    blobs: Mapping[str, Blob | None],
    from_disk: Iterable[str] = (),
) -> str:
    """Make a commit's tree anew, with `blobs` put in or taken out, and some files."""
    with clone.scratch_index(commit) as index:
        index.update(blobs)
        index.add_from_disk(from_disk)
        return index.write_tree()


def new_commit(clone: Clone, tree: str, message: str, *parents: str | None) -> str:
    """Make a commit whose subject ends in this machine's name. No branch moves."""
    subject, newline, body = redact(message).partition("\n")
    text = f"{subject} ({hostname.current()}){newline}{body}\n"
    existing = [parent for parent in parents if parent]
    return objects.write_commit(_with_identity(clone), tree, existing, text)


def _with_identity(clone: Clone) -> Git:
    """Stand in as the author where the person has given git no name or address."""
    stand_ins = {"name": "memrato", "email": f"memrato@{hostname.current()}"}
    identity = {}
    for key, stand_in in stand_ins.items():
        for role in ("AUTHOR", "COMMITTER"):
            variable = f"GIT_{role}_{key.upper()}"
            if not (clone.settings.get(f"user.{key}") or os.environ.get(variable)):
                identity[variable] = stand_in
    return clone.repo.with_env(**identity)


def _stored_contents(clone: Clone, blob_ids: list[str]) -> Iterator[bytes]:
    for start in range(0, len(blob_ids), _BLOBS_AT_ONCE):
        batch = blob_ids[start : start + _BLOBS_AT_ONCE]
        for stored in objects.read_blobs(clone.repo, batch):
            if stored is None:
                raise MemratoError(
                    f"{clone.folder} lacks a git object. Run `git fsck` there."
                )
            yield stored


def _decrypted(clone: Clone, version: Version, filter_name: str) -> bytes:
    path, blob = version
    result = clone.repo.run("cat-file", "--filters", f"--path={path}", blob.id)
    if not result.ok:
        raise MemratoError(
            f"The git filter {filter_name} cannot read {path} in {clone.folder}. "
            "Unlock the store, or repair the filter. "
            f"Git says: {redact(result.err.strip())}"
        )
    return as_bytes(result.out)
