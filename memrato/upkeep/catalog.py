"""What upkeep knows of each note, cached so that only changed notes are read again."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from memrato import __version__
from memrato.errors import MemratoError
from memrato.notes import notes
from memrato.notes.stores import Store
from memrato.sync import withheld_notes
from memrato.system import cache, files, inputs
from memrato.text.markdown import links
from memrato.text.markdown.links import Link
from memrato.text.secrets import redact
from memrato.text.strings import one_line, shorten, visible
from memrato.text.terms import terms
from memrato.upkeep import roles
from memrato.upkeep.contexts import UpkeepContext
from memrato.upkeep.roles import Role

Progress = Callable[[Sequence[str]], Iterable[str]]
UNREADABLE = "cannot be read"

_TERMS = 48
_TERMS_FROM_CHARACTERS = 20_000
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Card(NamedTuple):
    """A note's record. It is cached, so it holds no secret and nothing private."""

    stamp: tuple[int, int, int]
    """The file's modification time, change time and size."""
    role: Role
    day: str
    """When it was last current: its own date if it states one, or else the file's."""
    title: str = ""
    names: tuple[str, ...] = ()
    """What a `[[link]]` may call it."""
    links: tuple[tuple[str, bool], ...] = ()
    """Each `Link` as a plain tuple, which the cache can store."""
    private_links: tuple[bytes, ...] = ()
    """The `link_digest` of each link inside a private span."""
    terms: str = ""
    """Its most frequent ones, with spaces between."""
    withheld: str | None = None
    """Why its content keeps upkeep away from it."""


def read(store: Store, progress: Progress = iter) -> dict[str, Card]:
    """Return each note's card by its path from the store's top, in order."""
    start = len(os.path.join(store.folder, ""))
    entries = {
        entry.path[start:].replace(os.sep, "/"): entry for entry in notes.walk(store)
    }
    cards = _cached_cards(store, _stamps(entries), progress)
    for name in [name for name in cards if entries[name].is_symlink()]:
        # The file behind a symlink may be injected under the symlink's name, and moving
        # either would break that.
        real = Path(os.path.realpath(entries[name])).relative_to(store.folder)
        for protected in cards.keys() & {name, real.as_posix()}:
            cards[protected] = cards[protected]._replace(role="protected")
    return cards


def open_to_upkeep(context: UpkeepContext, cards: dict[str, Card]) -> dict[str, Card]:
    """Keep the notes that a model may be told of, and that a run may change."""
    closed = withheld_notes.by_name(context.store, cards) | context.imported
    return {
        name: card
        for name, card in cards.items()
        if name not in closed
        and not card.withheld
        and card.role not in ("protected", "conflict")
    }


def link_digest(link: Link) -> bytes:
    """Return a hash that is the same for all links to one place."""
    target = links.key(link.target) if link.is_wiki else link.target
    return inputs.digest(repr((target, link.is_wiki)).encode())


def link_digests(card: Card) -> list[bytes]:
    return [*(link_digest(Link(*link)) for link in card.links), *card.private_links]


def age(card: Card, today: date) -> int:
    return (today - date.fromisoformat(card.day)).days


def _stamps(entries: dict[str, os.DirEntry[str]]) -> dict[str, tuple[int, int, int]]:
    stamps = {}
    for name in sorted(entries):
        try:
            status = entries[name].stat()
        except OSError:
            continue
        stamps[name] = status.st_mtime_ns, status.st_ctime_ns, status.st_size
    return stamps


def _cached_cards(
    store: Store, stamps: dict[str, tuple[int, int, int]], progress: Progress
) -> dict[str, Card]:
    key = f"{__version__} {store.folder}"
    known: dict[str, Any] = cache.load("upkeep", key) or {}
    changed = [
        name
        for name, stamp in stamps.items()
        if name not in known or known[name][0] != stamp
    ]
    for name in progress(changed):
        known[name] = tuple(_card(store, name, stamps[name]))
    if changed or len(known) != len(stamps):
        cache.save("upkeep", key, {name: known[name] for name in stamps})
    return {name: Card._make(known[name]) for name in stamps}


def _card(store: Store, name: str, stamp: tuple[int, int, int]) -> Card:
    path, modified = store.folder / name, date.fromtimestamp(stamp[0] / 1e9).isoformat()
    try:
        text = files.read_text(path)
    except MemratoError:
        return Card(
            stamp,
            roles.of(name),
            modified,
            names=tuple(links.keys_of(store.name, name)),
            withheld=UNREADABLE,
        )
    withheld = withheld_notes.by_content(text)
    public = redact(visible(text)) if withheld or "<" in text else text
    note = notes.parse(public, path.stem)
    shown = links.find(public, name)
    hidden = set(links.find(text, name)).difference(shown) if public != text else ()
    return Card(
        stamp=stamp,
        role=roles.of(name, _kind(note)),
        day=_stated_day(note) or modified,
        title=shorten(one_line(note.title), 120),
        names=tuple(links.keys_of(store.name, name, [note.title, *note.aliases])),
        links=tuple((link.target, link.is_wiki) for link in shown),
        private_links=tuple(map(link_digest, hidden)),
        terms=" ".join(_frequent_terms(note)),
        withheld=withheld,
    )


def _frequent_terms(note: notes.Note) -> list[str]:
    counts = Counter(terms(f"{note.title}\n{note.body[:_TERMS_FROM_CHARACTERS]}"))
    # Longer words win a tie, so that two versions of one text keep the same ones.
    longest_first = sorted(sorted(counts), key=len, reverse=True)
    return sorted(longest_first, key=counts.__getitem__, reverse=True)[:_TERMS]


def _stated_day(note: notes.Note) -> str:
    changed = [str(note.fields.get(field, "")) for field in ("updated", "modified")]
    stated = " ".join([note.date, *changed])
    try:
        return date.fromisoformat(max(_DAY.findall(stated), default="")).isoformat()
    except ValueError:
        return ""


def _kind(note: notes.Note) -> str:
    """Claude Code writes a note's `type` at the top, or under `metadata`."""
    nested = note.fields.get("metadata")
    return str(
        note.fields.get("type")
        or (nested.get("type", "") if isinstance(nested, dict) else "")
    )
