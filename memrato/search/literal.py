"""Grep the files of memory and notes."""

from typing import NamedTuple

from memrato.archive.access import Access
from memrato.errors import MemratoError
from memrato.notes import stores
from memrato.search import collections, indexer
from memrato.search.filters import NO_FILTERS, Filters
from memrato.search.indexer import QUIET, Observer
from memrato.search.public_lines import public_lines
from memrato.system import files


class MatchingLine(NamedTuple):
    path: str
    line: int
    text: str


def grep(
    access: Access, text: str, filters: Filters = NO_FILTERS, observer: Observer = QUIET
) -> list[MatchingLine]:
    """The lines that hold `text`, whatever its case. Of the filters, `kinds` and `store` apply."""
    wanted = text.casefold()
    covered = indexer.with_archive(
        lambda archive: collections.covered(archive, access), observer
    )
    store = stores.find(access.place, filters.store) if filters.store else None
    found = []
    for collection in covered:
        chosen = (
            not filters.kinds
            or collection.kind in filters.kinds
            or collection.source in filters.kinds
        )
        if (
            chosen
            and collection.key not in collections.BY_PROJECT
            and store in (None, collection.store)
        ):
            for path in sorted(collection.files):
                content = _content(collection, path, observer)
                lines = public_lines(content) if wanted in content.casefold() else []
                found += [
                    MatchingLine(path, number, line)
                    for number, line in lines
                    if wanted in line.casefold()
                ]
    return list(dict.fromkeys(found))


def _content(collection: collections.Collection, path: str, observer: Observer) -> str:
    try:
        return (
            collection.layer.read().text if collection.layer else files.read_text(path)
        )
    except MemratoError as error:
        if observer.warn:
            observer.warn(str(error))
        return ""
