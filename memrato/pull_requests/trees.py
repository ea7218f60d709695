"""Reading and making commits with git's plumbing, away from the person's branch, index and files."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from memrato.errors import MemratoError
from memrato.memory import layers
from memrato.project import Place
from memrato.system import files, git
from memrato.system.git import filters
from memrato.text.markdown.document import Document

_REGULAR = "100644"


def root(place: Place) -> Path:
    if not place.repository:
        raise MemratoError(f"{place.folder} is not in a git repository.")
    return place.repository.root


def path_of(place: Place, layer: str) -> str:
    """As git names the layer's file, or the file that it links to."""
    found = layers.require(place, layer)
    found.read()  # Refuses a link that leads out of the project.
    return Path(os.path.realpath(found.path)).relative_to(root(place)).as_posix()


def documents(place: Place, commit: str) -> dict[str, Document]:
    """Each of the team's layers, as the commit has it."""
    return {
        layer: Document(read(root(place), commit, path_of(place, layer)))
        for layer in layers.SHARED
    }


def read(top: Path, commit: str, path: str) -> str:
    """Nothing if the commit has no such file."""
    listed = commit and git.output(top, "ls-tree", commit, "--", f":(literal){path}")
    if not listed:
        return ""
    mode, _, blob = listed.split()[:3]
    if not mode.startswith("100"):
        raise MemratoError(
            f"{path} is not a plain file in commit {commit[:8]}. Make it one there first."
        )
    return blob_text(top, blob, path, f" in commit {commit[:8]}")


def blob_text(top: Path, blob: str, path: str, where: str = "") -> str:
    """Decrypted, if a git filter encrypts that path."""
    how = (
        ["--filters", f"--path={path}"] if filters.filters_of(top, [path]) else ["blob"]
    )
    result = git.run(top, "cat-file", *how, blob)
    try:
        result.out.encode()
    except UnicodeEncodeError as error:
        raise MemratoError(
            f"{path}{where} is not UTF-8. Commit it as UTF-8 first."
        ) from error
    if not result.ok:
        raise MemratoError(
            f"Cannot read {path}{where}. Run `git fetch`, and try again."
        )
    return result.out


def _new_blob(top: Path, path: str, text: str) -> str:
    """Line endings stay as the commit has them. A filter is applied: it may be what encrypts the file."""
    if not (name := filters.filters_of(top, [path]).get(path)):
        return git.output(top, "hash-object", "-w", "--stdin", stdin=text)
    # Unless a filter is required, git takes the text as it is when the filter is missing or fails.
    strictly = ("-c", f"filter.{name}.required=true", "-c", "core.safecrlf=false")
    result = git.run(
        top, *strictly, "hash-object", "-w", f"--path={path}", "--stdin", stdin=text
    )
    if not result.ok:
        raise MemratoError(
            f"{path} goes through the git filter {name}, which is missing here or failed. "
            "Unlock the repository, or repair the filter."
        )
    return result.out.strip()


class Index:
    """A scratch index, or without a file the person's own."""

    def __init__(self, top: Path, file: Path | None = None) -> None:
        self._top = top
        self.env = {"GIT_INDEX_FILE": str(file)} if file else {}

    def git(self, *arguments: str) -> str:
        # A split index would leave a shared file behind in the git folder.
        options = ("-c", "core.splitIndex=false") if self.env else ()
        return git.output(self._top, *options, *arguments, env=self.env)

    def tree(self) -> str:
        # A partial clone would otherwise download every file that it lacks.
        return self.git("write-tree", "--missing-ok")

    def entry(self, path: str) -> tuple[str, str] | None:
        """The file's mode and blob."""
        fields = self.git("ls-files", "--stage", "--", f":(literal){path}").split()
        return (fields[0], fields[1]) if fields else None

    def put(self, path: str, text: str) -> None:
        files.check_size(path, text.encode())
        blob = _new_blob(self._top, path, text)
        self.set(path, ((self.entry(path) or (_REGULAR,))[0], blob))

    def set(self, path: str, entry: tuple[str, str] | None) -> None:
        if entry:
            self.git("update-index", "--add", "--cacheinfo", *entry, path)
        else:
            self.git("update-index", "--force-remove", "--", path)


@contextlib.contextmanager
def scratch_index(top: Path, commit: str) -> Iterator[Index]:
    with tempfile.TemporaryDirectory(prefix="memrato-") as folder:
        index = Index(top, Path(folder, "index"))
        index.git("read-tree", commit or "--empty")
        yield index
