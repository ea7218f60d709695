"""Reading and writing blobs and commits, apart from any branch, index or file."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from memrato.system.git.runner import Git, as_bytes, as_text, zsplit

PLAIN_FILE = "100644"
SYMLINK = "120000"
SUBMODULE = "160000"


class Blob(NamedTuple):
    """What a tree or an index has at a path."""

    mode: str
    id: str

    @property
    def is_file(self) -> bool:
        """Tell whether it is a regular file, and not a symlink or a submodule."""
        return self.mode.startswith("100")


def listed_blob(mode: str, blob_id: str) -> Blob | None:
    """Read two columns of git's output, where a mode of zeros stands for no file."""
    return Blob(mode, blob_id) if int(mode) else None


def blob_at(repo: Git, tree: str, path: str) -> Blob | None:
    """Return what a commit or tree has at the path."""
    listed = repo.output("ls-tree", tree, "--", f":(literal){path}")
    if not listed:
        return None
    mode, _, blob_id = listed.split()[:3]
    return Blob(mode, blob_id)


def file_names(repo: Git, tree: str) -> list[str]:
    return zsplit(repo.output("ls-tree", "-r", "-z", "--name-only", tree))


def folder_names(repo: Git, tree: str) -> list[str]:
    return zsplit(repo.output("ls-tree", "-r", "-d", "-z", "--name-only", tree))


def read_blobs(repo: Git, names: Collection[str]) -> Iterator[bytes | None]:
    """Yield each blob as git stores it, or None if git lacks it, from one process.

    A name is a blob's id or `COMMIT:PATH`.
    """
    if not names:
        return
    wanted = "".join(f"{name}\n" for name in names)
    data = as_bytes(repo.output("cat-file", "--batch", stdin=wanted)) + b"\n"
    position = 0
    while position < len(data):
        # The header is `ID blob SIZE`, or `NAME missing`.
        start = data.index(b"\n", position) + 1
        size = data[position:start].split()[-1]
        if size.isdigit():
            end = start + int(size)
            yield data[start:end]
            position = end + 1
        else:
            yield None
            position = start


def checked_out_text(repo: Git, commit: str, path: str) -> str | None:
    """Return a file as checking out the commit would write it, or None if it would not.

    So it is decrypted by its filter, and its line endings are converted.
    """
    result = repo.run("cat-file", "--filters", f"{commit}:{path}")
    return result.out if result.ok else None


def write_blob(repo: Git, content: bytes, path: str | None = None) -> str:
    """Store the content, and return its id.

    With a path, it is filtered and converted as `git add` would a file there.
    """
    options = [f"--path={path}"] if path else []
    return repo.output("hash-object", "-w", *options, "--stdin", stdin=as_text(content))


def empty_tree(repo: Git) -> str:
    """Return its id, which depends on the repository's hash function."""
    return repo.output("mktree")


def write_commit(
    repo: Git, tree: str, parents: Iterable[str], message: str, *, sign: bool = False
) -> str:
    """Store a commit, and return its id. No branch moves, and no git hook runs."""
    options = ["-S"] if sign else []
    for parent in parents:
        options += ["-p", parent]
    return repo.output("commit-tree", *options, tree, stdin=message)
