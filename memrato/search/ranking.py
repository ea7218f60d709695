"""Rank items by BM25 over their passages, then by how closely the terms stand together.

The index only says which passages hold a term. Scoring them here, and not with FTS5's bm25(), lets one
list hold a one-line entry and a day-long session, and keeps what lies beyond the wall out of the weights.
"""

import heapq
import json
import math
from bisect import bisect_left
from collections import Counter
from itertools import islice
from typing import NamedTuple

from memrato.archive.database import Archive
from memrato.archive.passages import HEADING, LAST_NUMBER, NUMBER_BITS
from memrato.search.query import Query, Term

_SATURATION = 1.2
_LENGTH_EFFECT = 0.4
_CLOSENESS = 0.6
_NEIGHBOURS = ((0, 1.0), (1, 0.7), (-1, 0.7), (2, 0.4), (-2, 0.4))
_HEADING_BONUS = 0.3
_IN_PERIOD = 1.0
_BEFORE, _AFTER = 4 * 86400, 7 * 86400
_FEW = 3
_LOOSE_WEIGHT = 0.5
_LOOKED_AT_CLOSELY = 40
_ANCHORS = 16

Candidates = dict[int, tuple[int, float, float]]
"""The length, start and end of each item that may be found."""


class Ranked(NamedTuple):
    item: int
    passage: int


class _Found(NamedTuple):
    term: Term
    passages: list[int]
    counts: dict[int, int]
    """How many passages of each candidate hold the term."""


def rank(
    archive: Archive, query: Query, candidates: Candidates, limit: int
) -> tuple[list[Ranked], str]:
    """The best items, and a full-text expression for all that matched."""
    found = [
        each for term in query.terms for each in _look_up(archive, term, candidates)
    ]
    spans = query.period.spans() if query.period else []
    total = sum([about[0] for about in candidates.values()])
    scores = _by_frequency(found, candidates, max(total / max(len(candidates), 1), 1))
    for each in found:
        if each.term.required:
            scores = {
                item: score for item, score in scores.items() if item in each.counts
            }
    found = sorted(
        (each for each in found if each.counts),
        key=lambda each: sum(each.counts.values()),
    )
    timely = _timeliness(candidates, spans)
    weighed = [
        (score * timely.get(item, 1), candidates[item][2], item)
        for item, score in scores.items()
    ]
    rarities = [
        each.term.weight * _rarity(sum(each.counts.values()), total) for each in found
    ]
    final = []
    for score, ended, item in heapq.nlargest(max(limit, _LOOKED_AT_CLOSELY), weighed):
        closeness, passage = _closest(item, found, rarities)
        final.append(
            (
                score + _CLOSENESS * closeness * timely.get(item, 1),
                ended,
                Ranked(item, passage),
            )
        )
    return [ranked for _, _, ranked in heapq.nlargest(limit, final)], " OR ".join(
        f.term.match for f in found
    )


def _look_up(archive: Archive, term: Term, candidates: Candidates) -> list[_Found]:
    (listed,) = archive.execute(
        "SELECT group_concat(rowid) FROM words(?)", [term.match]
    ).fetchone()
    passages = json.loads(f"[{listed or ''}]")
    counts = Counter([passage >> NUMBER_BITS for passage in passages])
    found = _Found(
        term,
        passages,
        {item: count for item, count in counts.items() if item in candidates},
    )
    if len(found.counts) < _FEW and term.looser:
        (loose,) = _look_up(
            archive,
            Term(term.looser, weight=_LOOSE_WEIGHT if found.counts else 1),
            candidates,
        )
        if len(loose.counts) > len(found.counts):
            return [found, loose]
    if not found.counts and term.misspelt:
        return _look_up(
            archive,
            Term(term.misspelt, weight=_LOOSE_WEIGHT, only_ranks=True),
            candidates,
        )
    return [found]


def _rarity(holding: int, total: int) -> float:
    return math.log(1 + (max(total - holding, 0) + 0.5) / (holding + 0.5))


def _by_frequency(
    found: list[_Found], candidates: Candidates, average: float
) -> dict[int, float]:
    fixed, per_passage = (
        _SATURATION * (1 - _LENGTH_EFFECT),
        _SATURATION * _LENGTH_EFFECT / average,
    )
    scores: dict[int, float] = {}
    for each in sorted(found, key=lambda each: each.term.only_ranks):
        weight = (
            each.term.weight
            * _rarity(len(each.counts), len(candidates))
            * (_SATURATION + 1)
        )
        for item, count in each.counts.items():
            if not each.term.only_ranks or item in scores:
                gain = (
                    weight * count / (count + fixed + per_passage * candidates[item][0])
                )
                scores[item] = scores.get(item, 0) + gain
    return scores


def _timeliness(
    candidates: Candidates, spans: list[tuple[float, float]]
) -> dict[int, float]:
    """Most inside a span, and less for some days around it: people misremember, and report late."""
    return {
        item: 1
        + _IN_PERIOD * (1 - max((started - end) / _AFTER, (first - ended) / _BEFORE, 0))
        for first, end in spans
        for item, (_, started, ended) in candidates.items()
        if ended > first - _BEFORE and started < end + _AFTER
    }


def _closest(
    item: int, found: list[_Found], rarities: list[float]
) -> tuple[float, int]:
    """The best passage, counting what its neighbours hold for less. `found` has the rarest term first."""
    base = item << NUMBER_BITS
    held = [
        (
            set(
                each.passages[
                    (at := bisect_left(each.passages, base)) : at + each.counts[item]
                ]
            ),
            rarity,
        )
        for each, rarity in zip(found, rarities, strict=True)
        if item in each.counts
    ]
    richest = held[0][0]
    for passages, _ in held[1:]:
        richest = richest & passages or richest
    anchors = [
        min(richest - {base} or richest),
        *islice((p for passages, _ in held for p in passages), _ANCHORS),
    ]
    score, anchor = max(
        ((_around(anchor, held), anchor) for anchor in anchors),
        key=lambda pair: pair[0],
    )
    in_heading = sum(rarity for passages, rarity in held if base + HEADING in passages)
    return score + _HEADING_BONUS * in_heading, anchor & LAST_NUMBER


def _around(anchor: int, held: list[tuple[set[int], float]]) -> float:
    score = 0.0
    for passages, rarity in held:
        for distance, share in _NEIGHBOURS:
            if anchor + distance in passages:
                score += rarity * share
                break
    return score
