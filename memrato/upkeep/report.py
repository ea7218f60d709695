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
from memrato.upkeep import catalog, roles
from memrato.upkeep.catalog import Card, Progress
from memrato.upkeep.similar_notes import Pair, Similarity

_DUPLICATE = 0.6
_RELATED = 0.15
_RECENT_NOTES = 50
_LINKS_PER_NOTE = 2
_CROSS_LINKS = 10
_SET_ASIDE = "a version that was set aside; merge it by hand, then delete it"
_MAY_BE_LOCAL = (LOCAL, catalog.UNREADABLE)


@dataclass(frozen=True)
class Finding:
    note: str
    """Its path from the store's top."""
    detail: str
    """The date of a stale note, the other note of a pair, the broken link, or what is wrong."""


@dataclass(frozen=True)
class Report:
    store: str
    notes: int
    inbox: int
    findings: dict[str, list[Finding]]
    """Under conflicts, unreadable, broken_links, duplicates, stale and cross_links; the worst first."""
    totals: dict[str, int]
    """How many there are of each, whatever the limit."""


def of(
    place: Place,
    store_name: str | None = None,
    *,
    limit: int | None = None,
    with_local: bool = False,
    progress: Progress = iter,
) -> Report:
    """Of the place's scope or else the personal store, unless another store that it sees is named.

    Without `with_local` it is fit for a model: it names no note that is marked local or ignored by git.
    """
    store = stores.find(place, store_name or place.scope or PERSONAL)
    cards = catalog.read(store, progress)
    hidden = set() if with_local else withheld_notes.by_name(store, cards)
    shown = {
        n: card
        for n, card in cards.items()
        if n not in hidden and (with_local or card.withheld not in _MAY_BE_LOCAL)
    }
    topics = {name: card for name, card in shown.items() if card.role in roles.TOPICS}
    similarity = Similarity(topics)
    attachments = {name for name in notes.conflict_copies(store) if name not in cards}
    attachments -= set() if with_local else withheld_notes.by_name(store, attachments)
    findings = {
        "conflicts": [
            *_conflicts(shown),
            *(Finding(name, _SET_ASIDE) for name in sorted(attachments)),
        ],
        "unreadable": [
            Finding(name, "not UTF-8, too large or not permitted")
            for name, card in shown.items()
            if card.withheld == catalog.UNREADABLE
        ],
        "broken_links": _broken_links(place, store, cards, shown),
        "duplicates": [
            Finding(pair.note, pair.other) for pair in similarity.pairs(_DUPLICATE)
        ],
        "stale": _stale(topics, place.config["stale_days"]),
        "cross_links": _cross_links(topics, similarity),
    }
    return Report(
        store.name,
        len(shown),
        sum(card.role == "inbox" for card in shown.values()),
        {kind: found[:limit] for kind, found in findings.items()},
        {kind: len(found) for kind, found in findings.items()},
    )


def _conflicts(cards: dict[str, Card]) -> Iterator[Finding]:
    for name, card in cards.items():
        if card.role == "conflict":
            yield Finding(name, _SET_ASIDE)
        elif card.withheld == withheld_notes.DISPUTED:
            yield Finding(name, card.withheld)


def _stale(cards: dict[str, Card], days: int) -> list[Finding]:
    today = clock.now().date()
    old = sorted(
        (card.day, name)
        for name, card in cards.items()
        if catalog.age(card, today) >= days
    )
    return [Finding(name, day) for day, name in old]


def _broken_links(
    place: Place, store: Store, cards: dict[str, Card], shown: dict[str, Card]
) -> list[Finding]:
    names = {key for card in cards.values() for key in card.names}
    unknown = [
        (name, target, is_wiki)
        for name, card in shown.items()
        if card.role not in ("archive", "conflict")
        for target, is_wiki in card.links
        if target not in names and target not in cards
        if (
            links.is_broken(target, names)
            if is_wiki
            else _is_missing_note(store, target)
        )
    ]
    elsewhere = (
        _names_elsewhere(place, store)
        if any(is_wiki for *_, is_wiki in unknown)
        else set()
    )
    return [
        Finding(name, f"[[{target}]]" if is_wiki else target)
        for name, target, is_wiki in unknown
        if not (is_wiki and links.key(target) in elsewhere)
    ]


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


def _cross_links(cards: dict[str, Card], similarity: Similarity) -> list[Finding]:
    """For the notes that changed last, since those are the ones on the person's mind."""
    recent = heapq.nlargest(_RECENT_NOTES, cards, key=lambda name: cards[name].stamp[0])
    chosen: list[Finding] = []
    uses: Counter[str] = Counter()
    for pair in similarity.related(recent, _RELATED):
        is_new = Finding(pair.other, pair.note) not in chosen and not _are_linked(
            cards, pair
        )
        if (
            is_new
            and pair.score < _DUPLICATE
            and max(uses[pair.note], uses[pair.other]) < _LINKS_PER_NOTE
        ):
            chosen.append(Finding(pair.note, pair.other))
            uses.update((pair.note, pair.other))
    return chosen[:_CROSS_LINKS]


def _are_linked(cards: dict[str, Card], pair: Pair) -> bool:
    return any(
        links.key(target) in cards[other].names if is_wiki else target == other
        for note, other in ((pair.note, pair.other), (pair.other, pair.note))
        for target, is_wiki in cards[note].links
    )
