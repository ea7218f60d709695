"""Passages: the turns of a session or the blocks of a note, each one row of the full-text index."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from memrato.archive.database import Archive
from memrato.archive.fulltext import searchable

# A passage's id is its item's id, then its number. So a match names its item with no lookup.
NUMBER_BITS = 20
LAST_NUMBER = (1 << NUMBER_BITS) - 1
HEADING = 0


class Passage(NamedTuple):
    number: int
    """From 1. Number 0 is the item's heading: its title, tags or digest."""
    speaker: str
    line: int
    text: str
    details: str = ""
    """Of a turn, as JSON: its id, time, model, tokens and tool calls, then each reply in it."""

    def words(self) -> str:
        """All that is searched: the text, and the commands and paths of a turn's calls."""
        calls = json.loads(self.details)[4] if self.details else []
        return with_calls(self.text, [command or path for _, command, path, _ in calls])


def with_calls(text: str, arguments: list[str]) -> str:
    return "\n".join([text, *arguments])


def read(
    archive: Archive, item: int, first: int = 1, last: int = LAST_NUMBER
) -> list[Passage]:
    rows = archive.execute(
        f"SELECT id & {LAST_NUMBER}, speaker, line, text, details FROM passages WHERE id BETWEEN ? AND ?",
        _ids(item, first, last),
    )
    return [Passage(*row) for row in rows]


def last_calling(archive: Archive, item: int, argument: str) -> int:
    """The number of the last turn with `argument` in one of its calls; 0 if there is none."""
    query = (
        "SELECT max(id) FROM passages WHERE id BETWEEN ? AND ? AND instr(details, ?)"
    )
    (found,) = archive.execute(
        query, [*_ids(item, 1, LAST_NUMBER), argument]
    ).fetchone()
    return int(found or 0) & LAST_NUMBER


def add(
    archive: Archive,
    item: int,
    passages: list[Passage],
    words: Iterable[str] | None = None,
) -> None:
    """`words` spares computing each passage's `words()`, for a caller that has them."""
    base = item << NUMBER_BITS
    ids = [base + passage.number for passage in passages]
    rows = [
        (base + number, speaker, line, text, details)
        for number, speaker, line, text, details in passages
    ]
    archive.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", rows)
    texts = map(searchable, words or map(Passage.words, passages))
    archive.executemany(
        "INSERT INTO words (rowid, text) VALUES (?, ?)", zip(ids, texts, strict=True)
    )


def remove(
    archive: Archive, item: int, first: int = HEADING, last: int = LAST_NUMBER
) -> None:
    if old := read(archive, item, first, last):
        # The index keeps no copy of the text, so it must be told which words to take out.
        archive.executemany(
            "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)",
            [
                ((item << NUMBER_BITS) + passage.number, searchable(passage.words()))
                for passage in old
            ],
        )
        archive.execute(
            "DELETE FROM passages WHERE id BETWEEN ? AND ?", _ids(item, first, last)
        )


def remove_item(archive: Archive, item: int) -> None:
    remove(archive, item)
    remove_description(archive, item)
    archive.execute("DELETE FROM landmarks WHERE item = ?", [item])


def remove_description(archive: Archive, item: int) -> None:
    archive.execute("DELETE FROM items WHERE id = ?", [item])
    for table in ("sessions", "touched", "mentions"):
        archive.execute(f"DELETE FROM {table} WHERE item = ?", [item])


def reindex(archive: Archive) -> None:
    """Build the full-text index afresh from the passages."""
    archive.execute("INSERT INTO words (words) VALUES ('delete-all')")
    rows = archive.execute("SELECT id, speaker, line, text, details FROM passages")
    archive.executemany(
        "INSERT INTO words (rowid, text) VALUES (?, ?)",
        ((row[0], searchable(Passage(*row).words())) for row in rows),
    )


def request_purge(archive: Archive) -> None:
    """A secret was removed. Purging is slow, so it waits until all files are indexed."""
    archive.execute("INSERT OR IGNORE INTO due VALUES ('purge')")


def is_purge_due(archive: Archive) -> bool:
    return bool(archive.execute("SELECT 1 FROM due WHERE task = 'purge'").fetchone())


def purge(archive: Archive) -> bool:
    """Commit, and erase removed words from the index's old segments, free pages and the journal.

    False if another process keeps the journal from being emptied.
    """
    reindex(archive)
    archive.execute("DELETE FROM due WHERE task = 'purge'")
    archive.commit()
    archive.execute("VACUUM")
    (busy, _, _) = archive.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy


def _ids(item: int, first: int, last: int) -> tuple[int, int]:
    return (item << NUMBER_BITS) + first, (item << NUMBER_BITS) + last
