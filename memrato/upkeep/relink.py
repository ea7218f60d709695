"""Keeping links alive when notes move, and repairing the index."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator

from memrato.text.markdown import links
from memrato.text.markdown.links import Link
from memrato.upkeep import catalog, move_text, roles
from memrato.upkeep.catalog import Card
from memrato.upkeep.draft import Draft
from memrato.upkeep.plan import Action


class Relinker:
    """`cards` are all the store's notes, and `open_cards` those that may be changed."""

    def __init__(
        self, store: str, cards: dict[str, Card], open_cards: dict[str, Card]
    ) -> None:
        self._store = store
        self._cards, self._open = cards, open_cards
        self._holders = Counter(key for card in cards.values() for key in card.names)
        self._linkers: dict[bytes, list[str]] = defaultdict(list)
        for name, card in cards.items():
            for link in catalog.link_digests(card):
                self._linkers[link].append(name)

    def is_held_in_place(self, old: str, new: str) -> bool:
        """Whether moving the file would break a link in a note that upkeep may not change."""
        linkers = (
            name
            for link in self._redirects(old, new)
            for name in self._linkers.get(link, ())
        )
        return any(
            name not in self._open and self._cards[name].role != "conflict"
            for name in linkers
        )

    def follow(self, draft: Draft, moves: dict[str, str]) -> Iterator[Action]:
        """Point the links to each note that moved at the note that now has its text."""
        redirects = {
            link: to
            for old, new in moves.items()
            for link, to in self._redirects(old, new).items()
        }
        linkers = {
            name
            for link in redirects
            for name in self._linkers.get(link, ())
            if name in self._open
        }
        for name in sorted(
            name for name in linkers.union(draft.changed()) if not draft.is_gone(name)
        ):
            text = draft.read(name)
            if (
                new := links.repoint(
                    text, name, lambda link: redirects.get(catalog.link_digest(link))
                )
            ) != text:
                draft.write(name, new)
                yield Action(
                    "relink", name, reason="its links follow the notes that moved"
                )

    def repair_index(self, draft: Draft) -> Iterator[Action]:
        """Mend the links that can only mean one note, and list the notes that this run made."""
        for index in (
            name for name, card in self._open.items() if card.role == "index"
        ):
            text = draft.read(index)
            mended = links.repoint(
                text, index, lambda link: self._only_match(draft, link)
            )
            listed = {link.target for link in links.find(mended, index)}
            made = [
                name
                for name in draft.changed()
                if name not in self._cards and name not in listed
            ]
            made = [
                name
                for name in made
                if roles.of(name) in roles.TOPICS and not self._is_named(name, listed)
            ]
            lines = [
                f"- [{_label(name)}]({links.written(name, index)})" for name in made
            ]
            if lines or mended != text:
                draft.write(index, move_text.append(mended, lines) if lines else mended)
                done = ["mended dead links"] * (mended != text) + [
                    f"listed {name}" for name in made
                ]
                yield Action("repair_index", index, reason=", ".join(done))

    def _redirects(self, old: str, new: str) -> dict[bytes, str]:
        """The new target of each link, by its digest, that would break."""
        card = self._cards[old]
        if new in self._cards:
            still = set(self._cards[new].names)
        else:  # Its title and aliases move with it.
            still = set(card.names) - links.keys_of(self._store, old)
            still |= links.keys_of(self._store, new)
        lost = [
            key for key in card.names if key not in still and self._holders[key] == 1
        ]
        targets = {Link(old, False): new} | {
            Link(key, True): new.removesuffix(".md") for key in lost
        }
        return {catalog.link_digest(link): target for link, target in targets.items()}

    def _only_match(self, draft: Draft, link: Link) -> str | None:
        if (
            link.is_wiki
            or link.target.startswith("../")
            or not draft.is_free(link.target)
        ):
            return None
        present = [
            name for name in {*self._open, *draft.changed()} if not draft.is_gone(name)
        ]
        matches = [
            name
            for name in present
            if posixpath.basename(name) == posixpath.basename(link.target)
        ]
        return matches[0] if len(matches) == 1 else None

    def _is_named(self, name: str, targets: set[str]) -> bool:
        return not links.keys_of(self._store, name).isdisjoint(map(links.key, targets))


def _label(name: str) -> str:
    return (
        posixpath.splitext(posixpath.basename(name))[0]
        .replace("[", "")
        .replace("]", "")
    )
