"""Bring the archive up to date."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from memrato.archive import database as archives
from memrato.archive import passages, unplaced
from memrato.archive.access import SESSIONS, Access, all_areas, remember_location
from memrato.archive.database import Archive
from memrato.errors import MemratoError
from memrato.project import Place
from memrato.search import changed_files, collections
from memrato.search.changed_files import ChangedFile
from memrato.system.locks import Busy

T = TypeVar("T")

_COMMIT_SECONDS = 1
_SEARCH_WAITS_SECONDS = 3
_OUT_OF_MEMORY = (
    "needs more memory than there is, and was skipped. `memrato index` tries it again."
)


class Observer(NamedTuple):
    """How long work and trouble reach the person."""

    progress: Callable[[Sequence[ChangedFile]], Iterable[ChangedFile]] = iter
    warn: Callable[[str], None] | None = None


QUIET = Observer()


class IndexReport(NamedTuple):
    files: int
    """How many new or changed files were read."""
    updated: dict[str, int]
    """How many items they held, by kind."""
    sessions: int
    """How many the archive now holds within the scope, without subagents."""
    problems: list[str]


class Coverage(NamedTuple):
    """What is in reach, and up to date."""

    shelves: list[collections.Collection]
    areas: dict[int, str]
    """The project of each area in reach, by its id."""
    stale: list[str]
    """Files that have left a shelf while another process was the writer."""


class _Outcome(NamedTuple):
    """Of reading one file."""

    kinds: Counter[str]
    problem: str


def with_archive(work: Callable[[Archive], T], observer: Observer = QUIET) -> T:
    """Run `work`. If the archive proves damaged, tell the person and run it on a new one."""
    try:
        with archives.opened() as archive:
            return work(archive)
    except archives.Damaged as damage:
        from memrato.system import log, notices

        log.write(str(damage))
        (observer.warn or notices.post)(str(damage))
    with archives.opened() as archive:
        return work(archive)


def index(
    place: Place,
    paths: Sequence[Path] = (),
    *,
    rebuild: bool = False,
    observer: Observer = QUIET,
) -> IndexReport:
    """Index all sources, or only the transcripts at `paths`."""
    for path in paths:
        if not path.exists():
            raise MemratoError(
                f"{path} does not exist. Name a transcript, an export or a folder of them."
            )
    remember_location(place)
    named = [(os.path.abspath(path), "") for path in paths]
    return with_archive(
        lambda archive: _index(archive, Access(place, True), named, rebuild, observer),
        observer,
    )


def index_ended(place: Place, transcripts: Iterable[Path]) -> list[str]:
    """Archive sessions of `place` that just ended, with their subagents. Returns the problems met."""
    remember_location(place)
    roots = [
        (os.path.abspath(root), "claude_code")
        for path in transcripts
        for root in (path, path.with_suffix(""))
    ]

    def work(archive: Archive) -> list[str]:
        with archives.writing(archive):
            return _apply(
                archive, changed_files.in_transcripts(archive, roots), QUIET, place
            )[1]

    return with_archive(work)


def catch_up(
    archive: Archive,
    access: Access,
    observer: Observer = QUIET,
    *,
    sessions: bool = True,
) -> Coverage:
    """Index what changed within reach, unless another process is writing for long."""
    if sessions:
        remember_location(access.place)
        _apply_unless_busy(archive, changed_files.in_reach(archive, access), observer)
        if unplaced.recognised(archive, access.place):
            with suppress(Busy), archives.writing(archive, _SEARCH_WAITS_SECONDS):
                unplaced.settle(archive, access.place)
    covered = collections.covered(archive, access)
    pending = changed_files.in_shelves(archive, covered)
    applied = _apply_unless_busy(archive, pending, observer)
    areas = [
        area
        for collection in (SESSIONS, *collections.BY_PROJECT)
        for area in access.areas(archive, collection)
    ]
    found = {area.id: area.project for area in areas}
    for collection in covered:
        if collection.files and collection.key not in collections.BY_PROJECT:
            root = collection.layer.root if collection.layer else None
            found |= {
                area.id: str(root or "") for area in all_areas(archive, collection.key)
            }
    return Coverage(
        covered,
        found,
        [] if applied else [change.path for change in pending if not change.stamp],
    )


def _apply_unless_busy(
    archive: Archive, pending: list[ChangedFile], observer: Observer
) -> bool:
    if not pending:
        return True
    try:
        with archives.writing(archive, _SEARCH_WAITS_SECONDS):
            problems = _apply(archive, pending, observer)[1]
    except Busy:
        problems, pending = (
            ["Another process is indexing, so the newest changes may be missing."],
            [],
        )
    for problem in problems:
        if observer.warn:
            observer.warn(problem)
    return bool(pending)


def _index(
    archive: Archive,
    access: Access,
    named: list[tuple[str, str]],
    rebuild: bool,
    observer: Observer,
) -> IndexReport:
    with archives.writing(archive):
        if rebuild:
            _start_afresh(archive)
        # What a tracker's database holds can change while its files do not.
        archive.execute(
            "UPDATE files SET changed = 0 WHERE shelf = 'bon' AND CAST(path AS TEXT) LIKE '%backend'"
        )
        archive.execute(
            "UPDATE files SET changed = 0 WHERE instr(problem, ?)", [_OUT_OF_MEMORY]
        )
        archive.commit()
        pending = changed_files.in_transcripts(
            archive, named or changed_files.roots(archive, access)
        )
        updated, _ = _apply(archive, pending, observer)
        unplaced.settle(archive, access.place)
        covered = [] if named else collections.covered(archive, access)
        mirrored = changed_files.in_shelves(archive, covered)
        updated += _apply(archive, mirrored, observer)[0]
    areas = ",".join(str(area.id) for area in access.areas(archive))
    query = f"SELECT count(*) FROM items JOIN sessions ON item = id WHERE parent = '' AND area IN ({areas})"
    (sessions,) = archive.execute(query).fetchone()
    return IndexReport(
        len(pending) + len(mirrored),
        dict(updated),
        sessions,
        _problems(archive, covered, named),
    )


def _start_afresh(archive: Archive) -> None:
    """Drop all that can be read again. Sessions stay, since their transcripts may be gone."""
    passages.reindex(archive)
    for (item,) in archive.execute(
        "SELECT id FROM items WHERE kind != 'session'"
    ).fetchall():
        passages.remove_item(archive, item)
    archive.execute("DELETE FROM files")
    archive.commit()


def _problems(
    archive: Archive,
    covered: list[collections.Collection],
    named: list[tuple[str, str]],
) -> list[str]:
    keys = {SESSIONS, *(collection.key for collection in covered)}
    starts = tuple(os.fsencode(root) for root, _ in named) or b""
    rows = archive.execute("SELECT shelf, path, problem FROM files WHERE problem != ''")
    return [
        problem
        for key, path, problem in rows
        if key in keys and path.startswith(starts) and os.path.lexists(path)
    ]


def _apply(
    archive: Archive,
    pending: list[ChangedFile],
    observer: Observer,
    place: Place | None = None,
) -> tuple[Counter[str], list[str]]:
    """Returns how many items were indexed, by kind, and the problems met."""
    outcomes: dict[str, _Outcome] = {}
    while too_large := _apply_until_memory_ends(
        archive, pending, observer, place, outcomes
    ):
        # It may be half written. Undoing that undoes the files since the last commit too, so they are redone.
        archive.rollback()
        problem = f"{too_large.path} {_OUT_OF_MEMORY}"
        outcomes[too_large.path] = _Outcome(Counter(), problem)
        changed_files.record(archive, too_large, problem)
        archive.commit()
    if passages.is_purge_due(archive):
        passages.purge(archive)
    updated: Counter[str] = Counter()
    for outcome in outcomes.values():
        updated.update(outcome.kinds)
    return updated, [
        outcome.problem for outcome in outcomes.values() if outcome.problem
    ]


def _apply_until_memory_ends(
    archive: Archive,
    pending: list[ChangedFile],
    observer: Observer,
    place: Place | None,
    outcomes: dict[str, _Outcome],
) -> ChangedFile | None:
    """Each commit holds whole files, so an interruption loses only the last moment's work."""
    committed = time.monotonic()
    read = _reader(archive, pending, place)
    for change in observer.progress(pending):
        if changed_files.is_recorded(archive, change):
            continue
        kinds: Counter[str] = Counter()
        problem = ""
        try:
            kinds.update(read(change))
        except MemratoError as error:
            problem = str(error)
            if isinstance(error.__cause__, OSError):
                change = change._replace(
                    stamp=(0, 0)
                )  # It may become readable without changing.
        except MemoryError:
            return change
        outcomes[change.path] = _Outcome(kinds, problem)
        changed_files.record(archive, change, problem)
        if time.monotonic() - committed > _COMMIT_SECONDS:
            archive.commit()
            committed = time.monotonic()
    return None


def _reader(
    archive: Archive, pending: list[ChangedFile], place: Place | None
) -> Callable[[ChangedFile], Iterable[str]]:
    """Gives the kind of each item indexed. Readers are slow to import, and most searches need none."""
    if not pending or pending[0].collection not in (None, changed_files.FOLDERS):
        return lambda change: _mirror(archive, change)
    from memrato.archive.ingest import Keeper

    keeper = Keeper(archive, place)

    def keep(change: ChangedFile) -> Iterator[str]:
        size, before = (
            stamp[0] if stamp else 0 for stamp in (change.stamp, change.before)
        )
        if size and not change.collection:
            # What was skipped in the earlier part is named only by reading that again.
            grown = 0 < before < size and not changed_files.has_problem(archive, change)
            for session in keeper.keep(Path(change.path), grown=grown):
                yield "subagent" if session.parent else "session"

    return keep


def _mirror(archive: Archive, change: ChangedFile) -> Iterator[str]:
    from memrato.search import mirror

    assert change.collection
    return mirror.mirror(archive, change.collection, change.path)
