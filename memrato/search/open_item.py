"""Open an id: a session, an entry, a note, or a store or category to browse."""

from collections import Counter
from typing import Any, NamedTuple

from memrato.archive import lookup, passages, queries
from memrato.archive.access import Access
from memrato.archive.database import Archive
from memrato.archive.lookup import IndexedItem
from memrato.errors import MemratoError
from memrato.notes import notes, stores
from memrato.search import indexer
from memrato.search.indexer import QUIET, Coverage, Observer
from memrato.search.note_links import NoteLinks
from memrato.search.public_lines import public_lines
from memrato.system import files
from memrato.text.markdown import links
from memrato.text.strings import counted
from memrato.transcripts.session import Turn


class Row(NamedTuple):
    id: str
    title: str
    date: str = ""


class Listing(NamedTuple):
    """The stores, or what a store or a category holds."""

    id: str
    rows: list[Row]


class Page(NamedTuple):
    """An entry, a note or a document, without its secrets and private spans."""

    id: str
    kind: str
    source: str
    title: str
    date: str
    path: str
    line: int
    text: str
    tags: list[str]
    links: list[Row]
    """A link that leads nowhere has an empty id."""
    backlinks: list[Row]


class Conversation(NamedTuple):
    id: str
    source: str
    title: str
    date: str
    path: str
    project: str
    branch: str
    parent: str
    digest: dict[str, Any] | None
    files: list[str]
    subagents: list[Row]
    turns: list[Turn]
    """People number them from 1."""


def show(
    access: Access, name: str = "", observer: Observer = QUIET
) -> Listing | Page | Conversation:
    """`name` is only ever looked up among the ids in reach, and never opened as a path."""
    name = name.encode(errors="replace").decode().strip().rstrip("/")

    def work(archive: Archive) -> Listing | Page | Conversation:
        # This project is quicker to catch up on, and usually enough.
        for tried in (Access(access.place), access)[: 1 + access.everywhere]:
            coverage = indexer.catch_up(
                archive, tried, observer, sessions=bool(name) and "/" not in name
            )
            if found := _open(archive, tried, coverage, name):
                return found
        raise MemratoError(
            f"Nothing here has the id {name!r}. `memrato search` and `memrato show` list ids."
        )

    return indexer.with_archive(work, observer)


def _open(
    archive: Archive, access: Access, coverage: Coverage, name: str
) -> Listing | Page | Conversation | None:
    if not name:
        return Listing(
            "",
            [
                _store_row(collection.store, len(collection.files))
                for collection in coverage.shelves
                if collection.store and collection.kind == "note"
            ],
        )
    store = next(
        (
            store
            for store in stores.visible(access.place)
            if store.name == name.partition("/")[0]
        ),
        None,
    )
    if store and store.name == name:
        return _browse(archive, coverage, name, store.flat)
    item = lookup.by_id(archive, coverage.areas, name.removesuffix(".md"))
    if item and item.path not in coverage.stale:
        return (
            _conversation(archive, item)
            if item.kind == "session"
            else _page(archive, coverage, item)
        )
    listing = _browse(archive, coverage, name, flat=True)
    return listing if listing.rows else None


def _store_row(store: stores.Store, count: int) -> Row:
    traits = ["primary"] * store.primary + ["read-only"] * (not store.writable)
    return Row(store.name, ", ".join([counted(count, "note"), *traits]))


def _browse(archive: Archive, coverage: Coverage, name: str, flat: bool) -> Listing:
    inside = lookup.with_prefix(archive, coverage.areas, f"{name}/")
    categories: Counter[str] = Counter()
    rows = []
    for item in inside:
        category, deeper, _ = item.key.removeprefix(f"{name}/").partition("/")
        if deeper and not flat:
            categories[category] += 1
        else:
            rows.append(_row(item))
    return Listing(
        name,
        [Row(f"{name}/{each}/", counted(n, "note")) for each, n in categories.items()]
        + rows,
    )


def _row(item: IndexedItem) -> Row:
    return Row(item.key, item.title, lookup.day(item.ended))


def _conversation(archive: Archive, item: IndexedItem) -> Conversation:
    session = queries.session(archive, item.id)
    children = archive.execute(
        "SELECT item FROM sessions WHERE parent = ?", [item.key]
    ).fetchall()
    subagents = [lookup.get(archive, child) for (child,) in children]
    return Conversation(
        id=item.key,
        source=item.source,
        title=item.title,
        date=lookup.day(item.ended),
        path=item.path,
        project=session.project,
        branch=session.branch,
        parent=session.parent,
        digest=session.digest,
        files=[
            path.removeprefix(f"{session.folder}/")
            for path in queries.touched(archive, item.id)
        ],
        subagents=[_row(child) for child in subagents if child.area == item.area],
        turns=queries.turns(archive, item.id),
    )


def _page(archive: Archive, coverage: Coverage, item: IndexedItem) -> Page:
    parts = passages.read(archive, item.id)
    about = (
        item.key,
        item.kind,
        item.source,
        item.title,
        lookup.day(item.ended),
        item.path,
    )
    if item.kind == "entry" or item.source == "bon":
        return Page(
            *about, parts[0].line, "\n\n".join(part.text for part in parts), [], [], []
        )
    note = notes.parse(
        "\n".join(line for _, line in public_lines(files.read_text(item.path)))
    )
    known = NoteLinks(archive, _notes(archive, coverage))
    outgoing = _link_rows(note.links, known.targets(item))
    backlinks = [_row(each) for each in known.backlinks(item)]
    return Page(
        *about, note.body_line, note.body.strip(), note.tags, outgoing, backlinks
    )


def _link_rows(names: list[str], targets: dict[str, IndexedItem]) -> list[Row]:
    """Leave out the links to attachments, which are neither notes nor broken."""
    rows = []
    for name in names:
        if links.key(name) in targets:
            rows.append(_row(targets[links.key(name)]))
        elif links.is_broken(name, targets):
            rows.append(Row("", name))
    return rows


def _notes(archive: Archive, coverage: Coverage) -> list[IndexedItem]:
    names = {collection.source for collection in coverage.shelves if collection.store}
    return [
        item
        for name in sorted(names)
        for item in lookup.with_prefix(archive, coverage.areas, f"{name}/")
    ]
