"""Reading and making git objects, without touching the store's files or its index."""

import os
import socket
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from memrato.errors import MemratoError
from memrato.sync.clone import Clone
from memrato.system.git import revisions
from memrato.text.secrets import redact

PLAIN = "100644"
FILE_MODES = (PLAIN, "100755")
_BLOBS_AT_ONCE = 500


class Blob(NamedTuple):
    mode: str
    id: str

    @property
    def is_file(self) -> bool:
        """Not a symlink or a submodule."""
        return self.mode in FILE_MODES


class Change(NamedTuple):
    path: str
    old: Blob | None
    new: Blob | None


class Version(NamedTuple):
    path: str
    blob: Blob


def host() -> str:
    return socket.gethostname().removesuffix(".local")


def changes(clone: Clone, old: str, new: str) -> list[Change]:
    """Between two commits or trees. An empty name is the empty tree."""
    old, new = (name or clone.output("mktree") for name in (old, new))
    return list(
        parse_changes(clone.output("diff-tree", "-r", "-z", "--no-renames", old, new))
    )


def parse_changes(raw: str) -> Iterator[Change]:
    """Git's raw diff format, in which a merge has a colon, a mode and an id for each parent."""
    fields = raw.split("\0")
    for summary, path in zip(fields[::2], fields[1::2], strict=False):
        parents, parts = summary.count(":"), summary.strip("\n:").split()
        old, new = Blob(parts[0], parts[parents + 1]), Blob(parts[parents], parts[-2])
        yield Change(
            path, old if int(old.mode) else None, new if int(new.mode) else None
        )


def is_attributes(path: str) -> bool:
    """Whether the file can say which others go through a filter."""
    return path.rpartition("/")[2] == ".gitattributes"


def merge_base(clone: Clone, ours: str, theirs: str) -> str:
    """Empty if they have no history in common."""
    if not (ours and theirs):
        return ""
    return ours if ours == theirs else clone.run("merge-base", ours, theirs).out.strip()


def contents(clone: Clone, versions: list[Version]) -> Iterator[bytes]:
    """As a person reads them: what a filter encrypted comes back as plain text."""
    filtered = clone.filters([path for path, blob in versions if blob.is_file])
    stored = _stored_contents(clone, [blob for _, blob in versions])
    for (path, blob), content in zip(versions, stored, strict=True):
        if path not in filtered:
            yield content
        elif (
            result := clone.run("cat-file", "--filters", f"--path={path}", blob.id)
        ).ok:
            yield as_bytes(result.out)
        else:
            raise MemratoError(
                f"The git filter {filtered[path]} cannot read {path} in {clone.folder}. "
                f"Unlock the store, or repair the filter. Git says: {redact(result.err.strip())}"
            )


def _stored_contents(clone: Clone, blobs: list[Blob]) -> Iterator[bytes]:
    for start in range(0, len(blobs), _BLOBS_AT_ONCE):
        batch = blobs[start : start + _BLOBS_AT_ONCE]
        wanted = "".join(f"{blob.id}\n" for blob in batch)
        for content in revisions.batch_contents(
            clone.output("cat-file", "--batch", stdin=wanted)
        ):
            if content is None:
                raise MemratoError(
                    f"{clone.folder} lacks a git object. Run `git fsck` there."
                )
            yield content


def content_at(clone: Clone, commit: str, path: str) -> bytes:
    """As it would be on disk. Empty if that commit has no such file."""
    return (
        as_bytes(clone.run("cat-file", "--filters", f"{commit}:{path}").out)
        if commit
        else b""
    )


def new_blob(clone: Clone, mode: str, path: str, content: bytes) -> Blob:
    """Filtered and converted as `git add` would a file at that path. With no path, stored as it is."""
    options = [f"--path={path}"] if path else []
    text = content.decode(errors="surrogateescape")
    return Blob(
        mode, clone.output("hash-object", "-w", *options, "--stdin", stdin=text)
    )


def new_index(clone: Clone, commit: str) -> dict[str, str]:
    """The environment for a throwaway index of a commit. Git refuses paths such as `..` and `.git` here."""
    index = {"GIT_INDEX_FILE": str(clone.scratch / os.urandom(8).hex())}
    clone.output("read-tree", commit or "--empty", env=index)
    return index


def new_tree(
    clone: Clone,
    commit: str,
    blobs: Mapping[str, Blob | None],
    paths: Iterable[str] = (),
) -> str:
    """A commit's tree, with `blobs` put in or taken out, and `paths` as they now are on disk."""
    index = new_index(clone, commit)
    if gone := [path for path, blob in blobs.items() if not blob]:
        clone.output(
            "update-index",
            "--force-remove",
            "-z",
            "--stdin",
            stdin=listed(gone),
            env=index,
        )
    if entries := [
        f"{blob.mode} {blob.id}\t{path}" for path, blob in blobs.items() if blob
    ]:
        clone.output(
            "update-index", "-z", "--index-info", stdin=listed(entries), env=index
        )
    if names := listed(paths):
        options = ("--add", "--remove", "--replace", "-z", "--stdin")
        clone.output("update-index", *options, stdin=names, env=index)
    return clone.output("write-tree", env=index)


def new_commit(clone: Clone, tree: str, message: str, *parents: str) -> str:
    subject, newline, body = redact(message).partition("\n")
    stand_ins = {"name": "memrato", "email": f"memrato@{host()}"}
    identity = {
        f"GIT_{role}_{key.upper()}": value
        for role in ("AUTHOR", "COMMITTER")
        for key, value in stand_ins.items()
        if not (
            clone.settings.get(f"user.{key}")
            or os.environ.get(f"GIT_{role}_{key.upper()}")
        )
    }
    options = [option for parent in parents if parent for option in ("-p", parent)]
    text = f"{subject} ({host()}){newline}{body}\n"
    return clone.output("commit-tree", *options, tree, stdin=text, env=identity)


def listed(items: Iterable[str]) -> str:
    return "".join(f"{item}\0" for item in items)


def as_bytes(output: str) -> bytes:
    return output.encode(errors="surrogateescape")
