"""Grep the files of memory and notes."""

from typing import NamedTuple

from memrato.archive.access import Reach
from memrato.errors import MemratoError
from memrato.notes import stores
from memrato.search import collections, indexer
from memrato.search.filters import NO_FILTERS, Filters
from memrato.search.indexer import QUIET, Observer
from memrato.search.public_lines import public_lines
from memrato.system import files


class Line(NamedTuple):
    path: str
    line: int
    text: str


def grep(
    reach: Reach, text: str, filters: Filters = NO_FILTERS, observer: Observer = QUIET
) -> list[Line]:
    """The lines that hold `text`, whatever its case. Of the filters, `kinds` and `store` apply."""
    wanted = text.casefold()
    covered = indexer.with_archive(
        lambda archive: collections.covered(archive, reach), observer
    )
    store = stores.find(reach.place, filters.store) if filters.store else None
    found = []
    for shelf in covered:
        chosen = (
            not filters.kinds
            or shelf.kind in filters.kinds
            or shelf.source in filters.kinds
        )
        if (
            chosen
            and shelf.key not in collections.BY_PROJECT
            and store in (None, shelf.store)
        ):
            for path in sorted(shelf.files):
                content = _content(shelf, path, observer)
                lines = public_lines(content) if wanted in content.casefold() else []
                found += [
                    Line(path, number, line)
                    for number, line in lines
                    if wanted in line.casefold()
                ]
    return list(dict.fromkeys(found))


def _content(shelf: collections.Shelf, path: str, observer: Observer) -> str:
    try:
        return shelf.layer.read().text if shelf.layer else files.read_text(path)
    except MemratoError as error:
        if observer.warn:
            observer.warn(str(error))
        return ""
