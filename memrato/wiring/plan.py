"""Changes to several files that are all worked out first, and then made together or not at all."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

from memrato.errors import MemratoError
from memrato.system import files
from memrato.system.git import sparse
from memrato.wiring.site import Site


@dataclass(frozen=True)
class Edit:
    path: Path
    purpose: str
    before: str | None
    after: str | None
    """None stands for no file."""

    @property
    def verb(self) -> str:
        return (
            "created"
            if self.before is None
            else "removed"
            if self.after is None
            else "updated"
        )


class Plan:
    def __init__(self, site: Site) -> None:
        self.site = site
        # By real path, since two of a client's files may be links to one.
        self._edits: dict[str, Edit] = {}

    @property
    def edits(self) -> list[Edit]:
        return [edit for edit in self._edits.values() if edit.before != edit.after]

    def read(self, path: Path) -> str | None:
        if planned := self._edits.get(os.path.realpath(path)):
            return planned.after
        sparse.download(path)
        return (
            sparse.read_text(path)
            if path.exists() or sparse.is_left_out(path)
            else None
        )

    def put(self, path: Path, purpose: str, text: str | None) -> None:
        planned = self._edits.get(os.path.realpath(path))
        # One that a sparse checkout left out is written even if it is unchanged, for the client to read.
        on_disk = files.read_text(path) if path.exists() else None
        before = planned.before if planned else on_disk
        self._edits[os.path.realpath(path)] = Edit(path, purpose, before, text)

    def apply(self) -> list[Edit]:
        left_out = [edit.path for edit in self.edits if sparse.is_left_out(edit.path)]
        with contextlib.ExitStack() as undo:
            for edit in self.edits:
                self._write(edit.path, edit.after)
                undo.callback(self._write, edit.path, edit.before)
            undo.pop_all()
        for path in left_out:
            sparse.mark_present(path)
        return self.edits

    def _write(self, path: Path, text: str | None) -> None:
        if text is not None:
            files.write(path, text, private=not self.site.project)
            return
        try:
            path.resolve().unlink()
        except OSError as error:
            raise MemratoError(
                f"Cannot remove {path}: {error.strerror}. Check its folder."
            ) from error
        with contextlib.suppress(
            OSError
        ):  # Ends at the first folder that holds anything.
            for folder in path.parents:
                if folder == self.site.root:
                    break
                folder.rmdir()
