"""Bringing the store's files up to a commit, in a way that a kill or an edit in between cannot spoil.

The old and new versions are first unpacked inside `.git`, and a plan is written. Each new version is then
renamed into place, so what is still unpacked is what is still to do. The branch moves last.
"""

import contextlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from memrato.errors import MemratoError
from memrato.sync import (
    code_checkouts,
    collisions,
    exclusions,
    renames,
    trees,
    work_tree,
)
from memrato.sync.clone import Clone
from memrato.sync.private_text import SplitNote
from memrato.sync.trees import Blob, Change
from memrato.system import files
from memrato.system.state import StateFile


class _Route(NamedTuple):
    """For a renamed file with something in it that no commit has: private spans, or an edit that is held."""

    committed: str
    """Its name in the old commit."""
    source: str
    """Its name on disk."""
    target: str
    """The name that it is to have on disk."""


@dataclass(frozen=True)
class _CheckoutPlan:
    """What a checkout is about to do, so that the next run can finish a killed one."""

    old: str
    new: str
    stage: str
    """The folder under `incoming/` that has the files of both commits."""
    routes: dict[str, _Route]


_PLAN = StateFile(
    _CheckoutPlan,
    remedy="Delete it, and look over the store's changes with `git status`.",
    version=2,
    upgrades={1: lambda plan: plan | {"routes": {}}},
)


def advance(clone: Clone, old: str, new: str) -> int:
    """Returns how many files that changes. Call it inside `clone.writing()`."""
    changes = _incoming(clone, old, new)
    code_checkouts.check_incoming(clone, [change.path for change in changes])
    stage = clone.state / "incoming" / os.urandom(8).hex()
    new_rules = any(trees.is_attributes(change.path) for change in changes)
    _unpack(
        clone,
        old,
        [change.path for change in changes if change.old],
        stage / "old",
        own_rules=False,
    )
    _unpack(
        clone,
        new,
        [change.path for change in changes if change.new],
        stage / "new",
        own_rules=new_rules,
    )
    routes = _routes(clone, changes, stage)
    _PLAN.write(_plan(clone), _CheckoutPlan(old, new, stage.name, routes))
    _carry_out(clone, changes, stage, routes)
    clone.move_head(old, new)
    _tidy(clone)
    return len(changes)


def finish(clone: Clone) -> None:
    """Complete what a killed run began, unless the person has committed since."""
    plan = _PLAN.read(_plan(clone))
    if plan and plan.old == clone.head():
        changes = _incoming(clone, plan.old, plan.new)
        _carry_out(clone, changes, clone.state / "incoming" / plan.stage, plan.routes)
        clone.move_head(plan.old, plan.new)
    elif plan and plan.new == clone.head():
        clone.update_index(plan.old, plan.new)
    _tidy(clone)


def _plan(clone: Clone) -> Path:
    return clone.state / "plan.json"


def _tidy(clone: Clone) -> None:
    _PLAN.remove(_plan(clone))
    shutil.rmtree(clone.state / "incoming", ignore_errors=True)


def _incoming(clone: Clone, old: str, new: str) -> list[Change]:
    """Links are left out, since any later write to such a note would follow them out of the store."""
    changes = [
        Change(path, _if_file(before), _if_file(after))
        for path, before, after in trees.changes(clone, old, new)
        if not exclusions.by_place(clone.store, path)
    ]
    return [change for change in changes if change.old or change.new]


def _if_file(blob: Blob | None) -> Blob | None:
    return blob if blob and blob.is_file else None


def _unpack(
    clone: Clone, commit: str, paths: list[str], folder: Path, *, own_rules: bool
) -> None:
    """With `own_rules`, the commit's `.gitattributes` say what is to be decrypted, and not those on disk."""
    env = trees.new_index(clone, commit)
    if own_rules:
        folder.mkdir(parents=True)
        env["GIT_WORK_TREE"] = str(folder)
    clone.output(
        "checkout-index",
        f"--prefix={folder}/",
        "-z",
        "--stdin",
        stdin=trees.listed(paths),
        env=env,
    )


def _routes(clone: Clone, changes: list[Change], stage: Path) -> dict[str, _Route]:
    """By the file's name in the new commit."""
    edited = [
        change
        for change in changes
        if change.old and not _is_as_committed(clone, change.path, stage)
    ]
    if not edited:
        return {}
    here = work_tree.renamed(clone, work_tree.status(clone).changed)
    there = renames.pair(
        _fingerprints(
            stage / "old", [change.path for change in changes if not change.new]
        ),
        _fingerprints(
            stage / "new", [change.path for change in changes if not change.old]
        ),
    )
    routes = {}
    for name, _, new in edited:
        source = here.get(name, name)
        if new and source != name and renames.keeps_filter(clone, name, source):
            routes[name] = _Route(name, source, source)
        elif name in there and _can_move(clone, source, there[name]):
            routes[there[name]] = _Route(name, source, there[name])
    return routes


def _is_as_committed(clone: Clone, name: str, stage: Path) -> bool:
    path = clone.folder / name
    return path.is_file() and _is_same(
        path.read_bytes(), (stage / "old" / name).read_bytes()
    )


def _fingerprints(folder: Path, names: list[str]) -> dict[str, renames.Fingerprint]:
    return {name: renames.fingerprint((folder / name).read_bytes()) for name in names}


def _can_move(clone: Clone, source: str, target: str) -> bool:
    if work_tree.is_linked(clone, source) or work_tree.is_linked(clone, target):
        return False
    if not _is_free_for(clone.folder / source, clone.folder / target):
        return False
    return renames.keeps_filter(clone, source, target) and not collisions.stays_by_name(
        clone, source
    )


def _is_free_for(source: Path, target: Path) -> bool:
    """On macOS, a name that differs only in case is the same file."""
    return source.is_file() and (not target.exists() or target.samefile(source))


def _carry_out(
    clone: Clone, changes: list[Change], stage: Path, routes: dict[str, _Route]
) -> None:
    for name, route in routes.items():
        source, target = clone.folder / route.source, clone.folder / route.target
        if (stage / "new" / name).exists() and _is_free_for(source, target):
            _make_room(target)
            source.rename(target)
            _remove_empty_folders(clone, source)
    moved = {route.source for route in routes.values()}
    for change in sorted(changes, key=lambda change: bool(change.new)):
        route = routes.get(change.path, _Route(change.path, change.path, change.path))
        old, new = stage / "old" / route.committed, stage / "new" / change.path
        if work_tree.is_linked(clone, route.target) or (
            change.path in moved and not change.new
        ):
            continue
        if not change.new:
            _delete(clone, change.path, old)
        elif new.exists():
            has_old = change.old or change.path in routes
            _place(
                clone,
                change._replace(path=route.target),
                old.read_bytes() if has_old else None,
                new,
            )


def _delete(clone: Clone, name: str, old: Path) -> None:
    """An edit outweighs a deletion. Private spans outlast it, since no other machine knew of them."""
    path = clone.folder / name
    if not (path.is_file() and old.is_file()):
        return
    committed = old.read_bytes()
    note = SplitNote(name, path.read_bytes(), committed)
    if not _is_same(note.public, committed):
        return
    if not note.spans:
        path.unlink()
        _remove_empty_folders(clone, path)
    elif spans := note.around(b""):
        files.write(path, spans)


def _remove_empty_folders(clone: Clone, path: Path) -> None:
    with contextlib.suppress(OSError):
        for folder in path.relative_to(clone.folder).parents[:-1]:
            (clone.folder / folder).rmdir()


def _place(clone: Clone, change: Change, old: bytes | None, new: Path) -> None:
    path = clone.folder / change.path
    _make_room(path)
    if not path.exists():
        new.replace(path)
        return
    if not (change.old and change.new) or change.old.mode == change.new.mode:
        shutil.copymode(path, new)
    theirs, draft = new.read_bytes(), clone.scratch / "draft"
    # An editor takes no lock, so the file is read again just before it is replaced, and once more after.
    with path.open("rb") as replaced:
        while True:
            current = path.read_bytes()
            unedited = _is_same(current, theirs) or (
                old is not None and _is_same(current, old)
            )
            if not unedited:
                draft.write_bytes(_with_edit(clone, change.path, old, current, theirs))
                shutil.copymode(new, draft)
            if path.read_bytes() == current:
                break
        same_file = os.path.samestat(os.fstat(replaced.fileno()), path.stat())
        (new if unedited else draft).replace(path)
        if same_file and (late := replaced.read()) != current:
            collisions.set_aside(clone, change.path, late)
    files.remove(new)


def _make_room(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            path.rmdir()
    except OSError as error:
        raise MemratoError(
            f"{error.filename} is in the way of a file from the remote ({error.strerror}). Move it."
        ) from error


def _with_edit(
    clone: Clone, name: str, old: bytes | None, ours: bytes, theirs: bytes
) -> bytes:
    """For a file that has private spans, is held back, or was edited since the commit a moment ago."""
    note = SplitNote(name, ours, published=(old or b"") + theirs)
    unedited = _is_same(note.public, old or b"") or _is_same(note.public, theirs)
    if old is not None and not unedited:
        merged, clean = collisions.merge(clone, name, old, ours, theirs)
        loses_mark = exclusions.is_marked_local(
            ours
        ) and not exclusions.is_marked_local(merged)
        if clean and not loses_mark:
            return merged
    with_spans = note.around(theirs)
    if with_spans is None or not unedited:
        collisions.set_aside(clone, name, ours)
    return theirs if with_spans is None else with_spans


def _is_same(one: bytes, other: bytes) -> bool:
    """Git may be set to convert line endings."""
    return one == other or one.replace(b"\r\n", b"\n") == other.replace(b"\r\n", b"\n")
