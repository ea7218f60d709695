"""Corrections that the person makes in session after session, found with no model."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memrato.archive.database import Archive
from memrato.archive.queries import Archived
from memrato.insights.messages import PersonMessage
from memrato.insights.usage import NamedSession, named
from memrato.learning.statements import any_of
from memrato.learning.statements.sentences import own_lines
from memrato.text.patterns import lazy_pattern
from memrato.text.strings import one_line
from memrato.text.terms import terms

# Alternatives are divided by spaces, and `_` stands for a space inside one.
_OPENING = any_of(r"""
    no+[,.!] no_(?:no|use|don'?t|not|we|i|you)\b nope\b wrong[,.!] again[,:]
    stop_\w+ing\b quit_\w+ing\b don'?t_ do_not_ never_ always_
    (?:that'?s|this_is)_(?:not|wrong)\b remember(?:,|:|_to_|_that_|_we_)
    why_(?:did|are|do)_you_ we_(?:don'?t|do_not|never|always)_
    (?:use|run|we_use|it'?s)_[^.!?\n]{1,60}?_(?:not|instead_of|rather_than)_
    nein\b non, 不要 不对 别
""")
_ANYWHERE = any_of(r"""
    i_(?:already_|just_)?(?:told_you|said|asked_you) i'?ve_told_you how_many_times
    you_(?:keep|forgot|always|never|still)
    (?:don'?t|do_not|never)_(?:ever|use|add|touch|edit|run|commit|push)
""")
_LEAD_IN = r"(?:(?:please|ugh|ok|okay|wait|hey|and|but|also|actually),? )*"
# Two patterns that each begin with a plain character are quicker than one.
_AT_OPENING = lazy_pattern(rf"[\n.!?。！] ?{_LEAD_IN}(?:{_OPENING}|{_ANYWHERE}\b)")
_INSIDE = lazy_pattern(rf" {_ANYWHERE}\b")
# These say that something is corrected, and not what.
_VAGUE = frozenset(
    terms("""
        nope wrong stop quit always remember told said ask already many times keep
        forgot instead ugh ok okay wait hey actually dont thats work right good fine
        thanks worry mind know think want need mean like try go ahead fix problem
    """)
)
_OPENING_LENGTH = 600
_MOST_TERMS = 20
_ALIKE = 0.66
_MOST_GROUPS_TRIED_PER_TERM = 40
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
    """Whether the text begins as a correction does."""
    # People correct at the start of a message. What follows is often pasted.
    opening = "\n" + text[:_OPENING_LENGTH].lower().replace("’", "'")
    return bool(_AT_OPENING.search(opening) or _INSIDE.search(opening))


def repeated(archive: Archive, messages: list[PersonMessage]) -> list[Correction]:
    """Return those made in two sessions or more, the most widespread first."""
    said: list[_Said] = []
    for message in reversed(messages):
        if message.is_reply and has_cue(message.text):
            said += _corrections(message)
    groups = [group for group in _grouped(said) if len(_sessions(group)) > 1]
    groups.sort(key=lambda group: (-len(_sessions(group)), -len(group)))
    return [
        Correction(
            text=group[0].text,
            times=len(group),
            sessions=[named(archive, session) for session in _sessions(group)],
        )
        for group in groups[:_MOST_SHOWN]
    ]


def _sessions(group: list[_Said]) -> list[Archived]:
    return list({each.session.item: each.session for each in group}.values())


def _corrections(message: PersonMessage) -> Iterator[_Said]:
    # Twice the opening is read, so that a sentence which begins in it is whole.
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
    """Put each into the group whose first member is most like it, or into a new one."""
    groups: list[list[_Said]] = []
    groups_with_term: dict[str, list[int]] = defaultdict(list)
    group_of: dict[frozenset[str], int] = {}
    for each in said:
        number = group_of.get(each.terms)
        if number is None:
            number = _closest_group(each.terms, groups, groups_with_term)
        if number is None:
            number = len(groups)
            groups.append([])
            for term in each.terms:
                groups_with_term[term].append(number)
        group_of[each.terms] = number
        groups[number].append(each)
    return groups


def _closest_group(
    own: frozenset[str],
    groups: list[list[_Said]],
    groups_with_term: dict[str, list[int]],
) -> int | None:
    """Return the number of the group that shares most terms, if it shares enough."""
    shared: Counter[int] = Counter()
    for term in own:
        shared.update(groups_with_term[term][:_MOST_GROUPS_TRIED_PER_TERM])
    likeness = {
        number: 2 * count / (len(own) + len(groups[number][0].terms))
        for number, count in shared.items()
        if count > 1
    }
    if not likeness:
        return None
    best = max(likeness, key=lambda number: likeness[number])
    return best if likeness[best] >= _ALIKE else None
