"""Which entries a prompt is about.

The entries that share most with the prompt are each given odds of being its subject, from a few signs.
The prompt hook imports this, so all that can be worked out ahead is kept in the index.
"""

import marshal
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import inf, log

from memrato.injection.vocabulary import (
    EVERYDAY,
    ORDINARY,
    RELATED,
    SYNONYMS,
    TECHNICAL,
)
from memrato.text.terms import name_parts, terms, words

MOST_ENTRIES = 3

# What each sign adds to the log of the odds: a logistic fit to model-labelled prompts, rounded.
_WORTH = {
    "shared weight": 5.6,
    "shared terms": 5.3,
    "shared phrases": 0.9,
    "shared names": 1.6,
    "other names": -2.4,
    "entry terms": -5.6,
    "entry weight": 3.2,
    # Together, these three count against a prompt that says much else, and against a short, vague one.
    "prompt terms": 7.1,
    "prompt weight": -16.4,
    "prompt mean weight": 14.0,
    "technical share": 4.0,
    "question": 1.7,
    # Each further word in memory, and each further passage of a prompt, is one more chance of a lucky match.
    "vocabulary": -0.8,
    "passages": -1.2,
}
_THRESHOLD = -13.6
_RUNNER_UP_GAP = 5.0

# Weights are relative to that of an unlisted term in a single entry.
_EVERYDAY_WEIGHT = 0.4
_COMMON_WEIGHT = 0.65
_PARTIAL_MATCH = 0.6
_REPEAT_BONUS = 0.3
_UNSEEN_TEXTS = 20  # Counted as further texts that share nothing, so that no word seems common in a few.

_SHORTEST_PREFIX = 4
_LONGEST_PASSAGE = 300
_LONGEST_PROMPT = 3000
_MOST_CANDIDATES = 40

_NAME = re.compile(r"--\w+|\b[^\W_]+(?:[-_./]+[^\W_]+)+|\b[a-z]+[A-Z]\w+")
_ASKING = frozenset(
    {"how", "what", "when", "where", "which", "why", "is", "are", "does", "should"}
)
_REQUESTING = frozenset({("can", "you"), ("could", "you"), ("would", "you")})


def build_index(texts: Sequence[str]) -> bytes:
    """A cache for `relevant`, valid for this release alone."""
    aliases = {
        alias: group[0]
        for group in map(terms, SYNONYMS.strip().splitlines())
        for alias in group[1:]
    }
    held = [_terms(text, aliases) for text in texts]
    holders: dict[str, list[int]] = {}
    for entry, found in enumerate(held):
        for term in dict.fromkeys(found):
            holders.setdefault(term, []).append(entry)
    weights = _weights(holders, len(texts), aliases)
    plain_terms = list(filter(str.isalpha, holders))
    fields = {
        "aliases": aliases,
        "related": _related(aliases),
        "technical": set(_terms(TECHNICAL, aliases))
        - set(_terms(EVERYDAY + ORDINARY, aliases)),
        "by_prefix": _by_prefix(plain_terms),
        "vocabulary": len(plain_terms),
        "packed_holders": {
            term: marshal.dumps(found) for term, found in holders.items()
        },
        "weights": weights,
        "phrasings": [f" {' '.join(found)} " for found in held],
        "names": [" ".join(_names(text)) for text in texts],
    }
    return marshal.dumps(fields)


def relevant(index: bytes, prompt: str) -> list[int]:
    """The few texts that the prompt is about, best first; none rather than a weak match."""
    odds: dict[int, float] = {}
    for entry, signs in _Index(index).candidates(prompt):
        odds[entry] = max(
            sum(_WORTH[sign] * size for sign, size in signs.items()),
            odds.get(entry, -inf),
        )
    best = max(odds.values(), default=-inf)
    if best <= _THRESHOLD:
        return []
    return [
        entry
        for entry in _highest(odds, MOST_ENTRIES)
        if odds[entry] >= best - _RUNNER_UP_GAP
    ]


class _Index:
    aliases: dict[str, str]
    related: dict[str, str]
    technical: set[str]
    by_prefix: dict[str, str]
    vocabulary: int
    packed_holders: dict[str, bytes]
    weights: dict[str, float]
    phrasings: list[str]
    names: list[str]

    def __init__(self, data: bytes) -> None:
        vars(self).update(marshal.loads(data))

    def candidates(self, prompt: str) -> Iterator[tuple[int, dict[str, float]]]:
        """Entries with their signs. Each log is padded, so that a very short text is no extreme."""
        passages = _passages(prompt)
        luck = {
            "vocabulary": log(self.vocabulary + 200),
            "passages": log(len(passages) or 1),
        }
        for passage in passages:
            in_order = _terms(passage, self.aliases)
            said = {term: self.weights.get(term, 1) for term in in_order}
            phrases = {f" {first} {second} " for first, second in pairwise(in_order)}
            names = set(_names(passage))
            of_passage = luck | self._passage_signs(passage, said)
            shared = self._shared_weights(said)
            for entry in _highest(
                shared, max(_MOST_CANDIDATES // len(passages), MOST_ENTRIES)
            ):
                phrasing = self.phrasings[entry]
                every = phrasing.split()
                held = dict.fromkeys(every)
                same = [term for term in held if term in said]
                repeated = sum(said[term] for term in same if every.count(term) > 1)
                signs = {
                    "shared weight": log(
                        shared[entry] + _REPEAT_BONUS * repeated + 0.3
                    ),
                    "shared terms": log(len(same) + 1),
                    "shared phrases": log(sum(map(phrasing.__contains__, phrases)) + 1),
                    "shared names": log(
                        len(names.intersection(self.names[entry].split())) + 1
                    ),
                    "other names": log(
                        len(names.difference(self.names[entry].split())) + 1
                    ),
                    "entry terms": log(len(held) + 3),
                    "entry weight": log(sum(map(self.weights.__getitem__, held)) + 1),
                }
                yield entry, signs | of_passage

    def _passage_signs(self, passage: str, said: dict[str, float]) -> dict[str, float]:
        weight = sum(said.values())
        return {
            "prompt terms": log(len(said) + 3),
            "prompt weight": log(weight + 3),
            "prompt mean weight": weight / (len(said) + 1),
            "technical share": len(self.technical.intersection(said)) / (len(said) + 1),
            "question": _is_question(passage),
        }

    def _shared_weights(self, said: dict[str, float]) -> dict[int, float]:
        shared: dict[int, float] = {}
        for term, weight in said.items():
            matches: dict[int, float] = {}
            for other in self._akin(term):
                partial = _PARTIAL_MATCH * min(weight, self.weights.get(other, 1))
                matches |= dict.fromkeys(self._holders(other), partial)
            matches |= dict.fromkeys(self._holders(term), weight)
            for entry, match in matches.items():
                shared[entry] = shared.get(entry, 0) + match
        return shared

    def _holders(self, term: str) -> list[int]:
        packed = self.packed_holders.get(term)
        return marshal.loads(packed) if packed else []

    def _akin(self, term: str) -> list[str]:
        """Terms of like meaning, and those that begin this one or that it begins."""
        alike = self.by_prefix.get(term[:_SHORTEST_PREFIX], "").split()
        nested = [
            other for other in alike if other.startswith(term) or term.startswith(other)
        ]
        return [
            other
            for other in self.related.get(term, "").split() + nested
            if other != term
        ]


def _passages(prompt: str) -> list[str]:
    """A short prompt whole; a long one by sentence, from its two ends, where the person's own words are."""
    if len(prompt) <= _LONGEST_PASSAGE:
        return [prompt]
    if len(prompt) > _LONGEST_PROMPT:
        prompt = f"{prompt[: _LONGEST_PROMPT // 2]}\n{prompt[-_LONGEST_PROMPT // 2 :]}"
    return [
        passage
        for passage in dict.fromkeys(re.split(r"(?<=[.?!])\s|\n", prompt))
        if passage.strip()
    ]


def _is_question(passage: str) -> bool:
    said = words(passage)
    asks = (
        "?" in passage
        or "\N{FULLWIDTH QUESTION MARK}" in passage
        or not _ASKING.isdisjoint(said[:1])
    )
    return asks and _REQUESTING.isdisjoint(pairwise(said))


def _highest(scores: dict[int, float], count: int) -> list[int]:
    return sorted(scores, key=scores.__getitem__, reverse=True)[:count]


def _terms(text: str, aliases: dict[str, str]) -> list[str]:
    return [aliases.get(term, term) for term in terms(text) + name_parts(text)]


def _names(text: str) -> list[str]:
    """Flags, paths and identifiers, whole."""
    return [name.casefold() for name in _NAME.findall(text)]


def _weights(
    holders: dict[str, list[int]], texts: int, aliases: dict[str, str]
) -> dict[str, float]:
    total = texts + _UNSEEN_TEXTS
    rarities = {
        term: log(total / (len(found) + 0.5)) / log(total / 1.5)
        for term, found in holders.items()
    }
    scraps = [term for term in holders if term.isdigit() or len(term) == 1]
    listed = dict.fromkeys(
        _terms(ORDINARY + TECHNICAL, aliases) + scraps, _COMMON_WEIGHT
    )
    listed |= dict.fromkeys(_terms(EVERYDAY, aliases), _EVERYDAY_WEIGHT)
    return rarities | {
        term: weight * rarities.get(term, 1) for term, weight in listed.items()
    }


def _related(aliases: dict[str, str]) -> dict[str, str]:
    groups = [_terms(line, aliases) for line in RELATED.splitlines()]
    return _joined(
        (term, other) for group in groups for term in group for other in group
    )


def _by_prefix(found: list[str]) -> dict[str, str]:
    return _joined((term[:_SHORTEST_PREFIX], term) for term in found)


def _joined(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each key's terms as one string, which loads faster than a list."""
    joined: dict[str, str] = {}
    for key, term in pairs:
        joined[key] = f"{joined.get(key, '')} {term}"
    return joined
