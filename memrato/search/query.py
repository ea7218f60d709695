"""Turn whatever a person types into terms. Nothing they type is ever full-text syntax."""

import re
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from memrato.archive.fulltext import UNSPACED, has_unspaced, searchable
from memrato.errors import MemratoError
from memrato.search import dates
from memrato.text.terms import STOP_WORDS, split_camel_case

_LONGEST_QUERY = 10_000
_MOST_TERMS = 48
_LONGEST_ALIAS = 5
_PUNCTUATION = "!\"$%&'()*,-./:;<=>?@[\\]^_`{|}~“”‘’…—–，。？！：；、"
_SURE_LETTERS = 5
_PAIR_WEIGHT = 0.3
# Words that frame a question about the past, and seldom stand in its answer.
_ASKING = """
    kind kinds sort thing things likely mention mentioned discuss discussed talk talked say said tell told
    remember happen happened recently lately earlier previously
"""
_ASKING_WEIGHT = 0.3
# The forms that a stemmer cannot join.
_IRREGULAR = """
    begin,began,begun break,broke,broken bring,brought build,built buy,bought catch,caught child,children
    choose,chose,chosen come,came draw,drew,drawn drive,drove,driven eat,ate,eaten fall,fell,fallen feel,felt
    find,found fly,flew,flown forget,forgot,forgotten freeze,froze,frozen get,got give,gave,given go,went,gone
    grow,grew,grown hang,hung hear,heard hide,hid,hidden hold,held index,indices keep,kept know,knew,known
    learn,learnt leave,left lose,lost make,made mean,meant meet,met override,overrode,overridden
    overwrite,overwrote,overwritten pay,paid person,people rebuild,rebuilt rewrite,rewrote,rewritten run,ran
    say,said see,saw,seen sell,sold send,sent speak,spoke,spoken spend,spent stick,stuck take,took,taken
    teach,taught tell,told think,thought throw,threw,thrown understand,understood win,won write,wrote,written
"""


class Term(NamedTuple):
    match: str
    """A full-text expression for any of its forms."""
    looser: str = ""
    """What to try when that finds little."""
    required: bool = False
    weight: float = 1
    only_ranks: bool = False
    """It raises what other terms found, and finds nothing by itself."""
    misspelt: str = ""
    """What to rank by if it is found nowhere."""


class Query(NamedTuple):
    terms: list[Term]
    period: dates.Period | None = None
    only_when: bool = False
    """It names a time and nothing else."""


def parse(text: str, glossary: list[list[str]], today: date) -> Query:
    if len(text) > _LONGEST_QUERY:
        raise MemratoError(
            f"The query is over {_LONGEST_QUERY:,} characters. Search for a part of it."
        )
    text = text.encode(errors="replace").decode().replace("\0", " ").replace("’", "'")
    pieces = re.split(r'["“”]([^"“”]*)["“”]', text)
    # In a question, quotes mark a name that may be remembered wrongly.
    exact = not text.rstrip().endswith("?")
    quoted = [
        Term(any_of([piece]), required=exact)
        for piece in pieces[1::2]
        if _has_word(piece)
    ]
    typed = [
        word
        for word in _spaced(" ".join(pieces[::2] if exact else pieces)).split()
        if _has_word(word)
    ]
    mention = dates.find([_bare(word).lower() for word in typed], today)
    when = " ".join(typed[at] for at in mention.words) if mention else ""
    typed = [
        word for at, word in enumerate(typed) if not mention or at not in mention.words
    ]
    terms = quoted + _terms(typed, glossary)
    if when:
        terms.append(Term(any_of([when]), only_ranks=bool(terms)))
    only_when = bool(when) and len(terms) == 1
    terms += _pairs(typed) if terms else []
    if not terms and not mention:
        # Nothing but stop words, so they are what is asked for.
        terms = [Term(any_of([_bare(word)])) for word in typed]
    return Query(
        list(dict.fromkeys(terms))[:_MOST_TERMS],
        mention.period if mention else None,
        only_when,
    )


def _terms(typed: list[str], glossary: list[list[str]]) -> list[Term]:
    aliases: dict[str, list[str]] = {}
    for names in glossary:
        for name in names:
            # `IT` is an alias only in capitals, or every question would hold it.
            aliases.setdefault(
                name if name.lower() in STOP_WORDS else name.lower(), []
            ).extend(names)
    terms = []
    at = 0
    while at < len(typed):
        size, names = _alias_at(
            list(map(_bare, typed[at : at + _LONGEST_ALIAS])), aliases
        )
        terms += [Term(any_of(names))] if names else _word_terms(typed[at], aliases)
        at += size
    return terms


def _alias_at(words: list[str], aliases: dict[str, list[str]]) -> tuple[int, list[str]]:
    for size in range(len(words), 0, -1):
        name = " ".join(words[:size])
        if names := aliases.get(name) or aliases.get(name.lower()):
            return size, names
    return 1, []


def _word_terms(typed: str, aliases: dict[str, list[str]]) -> list[Term]:
    word = _bare(typed)
    if not word.isascii() and has_unspaced(word) and re.match(UNSPACED, word):
        return _unspaced_terms(word, aliases)
    parts = re.findall(r"[^\W_]+", word.lower())
    if (
        all(part in STOP_WORDS for part in parts)
        and (len(parts) == 1 or "'" in word)
        and word[-1] not in "+#"
    ):
        return []
    if typed.endswith("*"):
        return [Term(any_of([word]) + "*")]
    if len(parts) > 1:
        near = f"NEAR({' '.join(any_of([part]) for part in parts)}, 6)"
        return [
            Term(
                any_of(
                    [word, "".join(parts)]
                    if word.replace("-", "_").isidentifier()
                    else [word]
                ),
                near,
            )
        ]
    humps = "" if word[1:].islower() else split_camel_case(word)
    forms = next(
        (
            row.split(",")
            for row in _IRREGULAR.split()
            if word.lower() in row.split(",")
        ),
        [],
    )
    term = Term(
        any_of([word, humps, *forms]),
        weight=_ASKING_WEIGHT if word.lower() in _ASKING.split() else 1,
    )
    if len(word) >= 4:
        term = term._replace(looser=any_of([word]) + "*")
    if len(word) > _SURE_LETTERS + 1 and word.isalpha():
        term = term._replace(misspelt=any_of([word[:_SURE_LETTERS]]) + "*")
    return [term]


def _pairs(typed: list[str]) -> list[Term]:
    """Words that stand together in the query count for more where they do in the text."""
    words = [
        word if word.isalnum() and word not in STOP_WORDS else ""
        for word in (_bare(w).lower() for w in typed)
    ]
    pairs = [
        f"{first} {second}"
        for first, second in pairwise(words)
        if first and second and second.isascii()
    ]
    return [
        Term(any_of([pair]), weight=_PAIR_WEIGHT, only_ranks=True) for pair in pairs
    ]


def _unspaced_terms(run: str, aliases: dict[str, list[str]]) -> list[Term]:
    """No dictionary says where the words are, so the whole run counts, and each pair of characters."""
    pairs = [run[at : at + 2] for at in range(len(run) - 1)] if len(run) > 2 else []
    named = [Term(any_of(names)) for alias, names in aliases.items() if alias in run]
    return [
        Term(any_of([run])),
        *named,
        *(Term(any_of([pair]), weight=0.6) for pair in pairs),
    ]


def _spaced(text: str) -> str:
    return re.sub(f"{UNSPACED}+", r" \g<0> ", text) if has_unspaced(text) else text


def _bare(word: str) -> str:
    bare = word.strip(_PUNCTUATION).lstrip("#+")
    return (
        bare.removesuffix("'s")
        if bare[:-2].lower() not in STOP_WORDS and len(bare) > 2
        else bare
    )


def _has_word(text: str) -> bool:
    return any(map(str.isalnum, text))


def any_of(phrases: list[str]) -> str:
    """A full-text expression in which each phrase is only text."""
    quoted = [
        '"' + searchable(phrase.lower()).replace('"', " ") + '"'
        for phrase in phrases
        if phrase
    ]
    return " OR ".join(dict.fromkeys(quoted))
