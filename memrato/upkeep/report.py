"""What needs a person's eye in a store. It calls no model and changes nothing."""

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from memrato.notes import notes, stores
from memrato.notes.stores import PERSONAL, Store
from memrato.project import Place
from memrato.sync import withheld_notes
from memrato.sync.exclusions import LOCAL
from memrato.system import clock
from memrato.text.markdown import links
from memrato.text.markdown.links import Link
from memrato.upkeep import catalog, roles
from memrato.upkeep.catalog import Card, Progress
from memrato.upkeep.similar_notes import Pair, SimilarNotes

_DUPLICATE = 0.6
_RELATED = 0.15
_RECENT_NOTES = 50
_LINKS_PER_NOTE = 2
_CROSS_LINKS = 10
_SET_ASIDE = "a version that was set aside; merge it by hand, then delete it"
_MAY_BE_LOCAL = (LOCAL, catalog.UNREADABLE)


@dataclass(frozen=True)
class StoreFinding:
    note: str
    """Its path from the store's top."""
    detail: str
    """A stale note's date, a pair's other note, a broken link, or what is wrong."""


@dataclass(frozen=True)
class StoreReport:
    store: str
    notes: int
    inbox: int
    findings: dict[str, list[StoreFinding]]
    """By kind, such as `broken_links`, with the worst first."""
    totals: dict[str, int]
    """How many there are of each, whatever the limit."""


def of(
    place: Place,
    store_name: str | None = None,
    *,
    limit: int | None = None,
    with_local: bool = False,
    progress: Progress = iter,
) -> StoreReport:
    """Report on the named store, or else on the place's scope or the personal store.

    Without `with_local` it is fit for a model: it names no note that is marked local or
    ignored by git.
    """
    store = stores.find(place, store_name or place.scope or PERSONAL)
    cards = catalog.read(store, progress)
    shown = cards if with_local else _not_local(store, cards)
    topics = {name: card for name, card in shown.items() if card.role in roles.TOPICS}
    similarity = SimilarNotes(topics)
    findings = {
        "conflicts": [
            *_conflicts(shown),
            *_other_conflict_copies(store, cards, with_local),
        ],
        "unreadable": _unreadable(shown),
        "broken_links": _broken_links(place, store, cards, shown),
        "duplicates": [
            StoreFinding(pair.note, pair.other) for pair in similarity.pairs(_DUPLICATE)
        ],
        "stale": _stale(topics, place.config["stale_days"]),
        "cross_links": _cross_links(topics, similarity),
    }
    return StoreReport(
        store.name,
        len(shown),
        sum(card.role == "inbox" for card in shown.values()),
        {kind: found[:limit] for kind, found in findings.items()},
        {kind: len(found) for kind, found in findings.items()},
    )


def _not_local(store: Store, cards: dict[str, Card]) -> dict[str, Card]:
    hidden = withheld_notes.by_name(store, cards)
    return {
        name: card
        for name, card in cards.items()
        if name not in hidden and card.withheld not in _MAY_BE_LOCAL
    }


def _other_conflict_copies(
    store: Store, cards: dict[str, Card], with_local: bool
) -> list[StoreFinding]:
    """List the conflict copies of files that are not notes."""
    names = {name for name in notes.conflict_copies(store) if name not in cards}
    if not with_local:
        names -= withheld_notes.by_name(store, names)
    return [StoreFinding(name, _SET_ASIDE) for name in sorted(names)]


def _unreadable(cards: dict[str, Card]) -> list[StoreFinding]:
    return [
        StoreFinding(name, "not UTF-8, too large or not permitted")
        for name, card in cards.items()
        if card.withheld == catalog.UNREADABLE
    ]


def _conflicts(cards: dict[str, Card]) -> Iterator[StoreFinding]:
    for name, card in cards.items():
        if card.role == "conflict":
            yield StoreFinding(name, _SET_ASIDE)
        elif card.withheld == withheld_notes.DISPUTED:
            yield StoreFinding(name, card.withheld)


def _stale(cards: dict[str, Card], days: int) -> list[StoreFinding]:
    today = clock.now().date()
    old = sorted(
        (card.day, name)
        for name, card in cards.items()
        if catalog.age(card, today) >= days
    )
    return [StoreFinding(name, day) for day, name in old]


def _broken_links(
    place: Place, store: Store, cards: dict[str, Card], shown: dict[str, Card]
) -> list[StoreFinding]:
    unknown = list(_unknown_links(store, cards, shown))
    if not any(link.is_wiki for _, link in unknown):
        return [StoreFinding(name, link.target) for name, link in unknown]
    elsewhere = _names_elsewhere(place, store)
    broken = []
    for name, link in unknown:
        if not link.is_wiki:
            broken.append(StoreFinding(name, link.target))
        elif links.is_broken(link.target, elsewhere):
            broken.append(StoreFinding(name, f"[[{link.target}]]"))
    return broken


def _unknown_links(
    store: Store, cards: dict[str, Card], shown: dict[str, Card]
) -> Iterator[tuple[str, Link]]:
    """Yield each link that leads to no note of this store, after the note it is in."""
    names = {key for card in cards.values() for key in card.names}
    for name, card in shown.items():
        if card.role in ("archive", "conflict"):
            continue
        for target, is_wiki in card.links:
            if target in names or target in cards:
                continue
            if is_wiki:
                is_unknown = links.is_broken(target, names)
            else:
                is_unknown = _is_missing_note(store, target)
            if is_unknown:
                yield name, Link(target, is_wiki)


def _is_missing_note(store: Store, target: str) -> bool:
    return (
        notes.contains(store, store.folder / target)
        and not (store.folder / target).exists()
    )


def _names_elsewhere(place: Place, store: Store) -> set[str]:
    others = [other for other in stores.visible(place) if other.name != store.name]
    return {
        key
        for other in others
        for card in catalog.read(other).values()
        for key in card.names
    }


def _cross_links(
    cards: dict[str, Card], similarity: SimilarNotes
) -> list[StoreFinding]:
    """Suggest links for the notes that changed last, which are on the person's mind."""
    recent = heapq.nlargest(_RECENT_NOTES, cards, key=lambda name: cards[name].stamp[0])
    chosen: list[StoreFinding] = []
    uses: Counter[str] = Counter()
    for pair in similarity.related(recent, _RELATED):
        if pair.score >= _DUPLICATE or _are_linked(cards, pair):
            continue
        has_room = max(uses[pair.note], uses[pair.other]) < _LINKS_PER_NOTE
        if has_room and StoreFinding(pair.other, pair.note) not in chosen:
            chosen.append(StoreFinding(pair.note, pair.other))
            uses.update((pair.note, pair.other))
    return chosen[:_CROSS_LINKS]


def _are_linked(cards: dict[str, Card], pair: Pair) -> bool:
    return any(
        links.key(target) in cards[other].names if is_wiki else target == other
        for note, other in ((pair.note, pair.other), (pair.other, pair.note))
        for target, is_wiki in cards[note].links
    )
