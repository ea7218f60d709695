"""Corrections that the person makes in one session after another, found with no model."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memrato.archive.database import Archive
from memrato.archive.queries import Archived
from memrato.insights.messages import PersonMessage
from memrato.insights.usage import NamedSession, named
from memrato.learning.statements import any_of
from memrato.learning.statements.sentences import own_lines
from memrato.text.strings import one_line
from memrato.text.terms import terms

_OPENING = any_of(r"""
    no+[,.!] no_(?:no|use|don'?t|not|we|i|you)\b nope\b wrong[,.!] again[,:] stop_\w+ing\b quit_\w+ing\b
    don'?t_ do_not_ never_ always_ (?:that'?s|this_is)_(?:not|wrong)\b remember(?:,|:|_to_|_that_|_we_)
    why_(?:did|are|do)_you_ we_(?:don'?t|do_not|never|always)_
    (?:use|run|we_use|it'?s)_[^.!?\n]{1,60}?_(?:not|instead_of|rather_than)_
    nein\b non, 不要 不对 别
""")
_ANYWHERE = any_of(r"""
    i_(?:already_|just_)?(?:told_you|said|asked_you) i'?ve_told_you how_many_times
    you_(?:keep|forgot|always|never|still) (?:don'?t|do_not|never)_(?:ever|use|add|touch|edit|run|commit|push)
""")
_LEAD_IN = r"(?:(?:please|ugh|ok|okay|wait|hey|and|but|also|actually),? )*"
# Two patterns that each begin with a plain character are quicker than one.
_AT_OPENING = re.compile(rf"[\n.!?。！] ?{_LEAD_IN}(?:{_OPENING}|{_ANYWHERE}\b)")
_INSIDE = re.compile(rf" {_ANYWHERE}\b")
# These say that something is corrected, and not what.
_VAGUE = frozenset(
    terms("""
        nope wrong stop quit always remember told said ask already many times keep forgot instead ugh ok okay
        wait hey actually dont thats work right good fine thanks worry mind know think want need mean like try
        go ahead fix problem
    """)
)
_OPENING_LENGTH = 600
_MOST_TERMS = 20
_ALIKE = 0.66
_MOST_HOLDERS = 40
_MOST_SHOWN = 10


class Correction(NamedTuple):
    text: str
    """In the newest of its wordings."""
    times: int
    sessions: list[NamedSession]
    """Newest first."""


class _Said(NamedTuple):
    text: str
    terms: frozenset[str]
    session: Archived


def has_cue(text: str) -> bool:
    # People correct at the start of a message. What follows is often pasted.
    opening = "\n" + text[:_OPENING_LENGTH].lower().replace("’", "'")
    return bool(_AT_OPENING.search(opening) or _INSIDE.search(opening))


def repeated(archive: Archive, messages: list[PersonMessage]) -> list[Correction]:
    """Those made in two sessions or more, the most widespread first."""
    cued = [
        message
        for message in reversed(messages)
        if message.is_reply and has_cue(message.text)
    ]
    said = [each for message in cued for each in _corrections(message)]
    groups = [
        (group, {each.session.item: each.session for each in group})
        for group in _grouped(said)
    ]
    groups.sort(key=lambda pair: (-len(pair[1]), -len(pair[0])))
    return [
        Correction(
            group[0].text,
            len(group),
            [named(archive, session) for session in sessions.values()],
        )
        for group, sessions in groups[:_MOST_SHOWN]
        if len(sessions) > 1
    ]


def _corrections(message: PersonMessage) -> Iterator[_Said]:
    # The second half lets a sentence that begins in the opening end.
    for line in own_lines(message.text[: 2 * _OPENING_LENGTH]):
        lead = ""
        for sentence in line:
            if lead or has_cue(sentence.words):
                about = frozenset(terms(sentence.text)) - _VAGUE
                if 0 < len(about) <= _MOST_TERMS:
                    yield _Said(one_line(lead + sentence.text), about, message.session)
                # After a bare "No." the next sentence says what is meant.
                lead = "" if about else sentence.text


def _grouped(said: list[_Said]) -> list[list[_Said]]:
    """Each joins the group whose first member shares enough of its terms, or else begins one."""
    groups: list[list[_Said]] = []
    holders: dict[str, list[int]] = defaultdict(list)
    exact: dict[frozenset[str], int] = {}
    for each in said:
        if each.terms not in exact:
            shared = Counter(
                number
                for term in each.terms
                for number in holders[term][:_MOST_HOLDERS]
            )
            likeness = {
                number: 2 * count / (len(each.terms) + len(groups[number][0].terms))
                for number, count in shared.items()
                if count > 1
            }
            best = max(likeness, key=likeness.__getitem__, default=None)
            if best is None or likeness[best] < _ALIKE:
                best = len(groups)
                groups.append([])
                for term in each.terms:
                    holders[term].append(best)
            exact[each.terms] = best
        groups[exact[each.terms]].append(each)
    return groups
