"""Find the part of a sentence that states something lasting."""

import re
from typing import NamedTuple

from memrato.learning.statements.cues import weigh
from memrato.learning.statements.languages import lead_in_length, states_a_rule
from memrato.learning.statements.lead_ins import strip_lead_ins, strip_tail
from memrato.learning.statements.sentences import Sentence

ENOUGH = 2.5
_PLAIN_FACT = 1.0
_MOST_CLAUSES = 6
_CLAUSE_BREAK = re.compile(
    r"[,;:] | [-—–]+ |—| \(| (?=(?:because|since|but|and remember|and from now|btw|fyi) )"
)
# What follows one of these in a sentence is someone else's claim, a supposition or text to be written.
_NOT_ASSERTED = re.compile(
    r"\b(?:says?|saying|(?<!\bi )(?:said|told)|wrote|claims?|reads|tells|thinks?|suggest\w*|asks|if|whether"
    r"|maybe"
    r"|suppose|imagine|translate|(?:error|warning|message|text|copy|label|title|comment|ticket|spec)(?=:)"
    r"|for now"
    r"|today|for this(?! (?:repo|project))|(?:last|old|previous) (?:job|company|team))\b"
)


class Clause(NamedTuple):
    start: int
    end: int
    weight: float


def lasting_clause(sentence: Sentence, context: float) -> Clause | None:
    """From the first clause that weighs enough to the end of the sentence, so that the reason is kept."""
    words = sentence.words
    if states_a_rule(sentence.text.lower()) and not words.endswith(("?", "？")):
        return Clause(lead_in_length(sentence.text), len(words), ENOUGH)
    background = None
    for opening in _clause_openings(words):
        start, stress = strip_lead_ins(words, opening)
        end, afterthought = strip_tail(words, start)
        text = words[start:end]
        if text.endswith(("?", ":")) or text.count(" ") < 2:
            continue
        weight = weigh(text) + max(stress, afterthought) + context
        if weight >= ENOUGH:
            return Clause(
                start if background is None or stress else background, end, weight
            )
        # "The CDN caches pages, you have to purge it" makes no sense without its first half.
        if weigh(_CLAUSE_BREAK.split(text, maxsplit=1)[0]) < _PLAIN_FACT:
            background = None
        elif background is None:
            background = start
    return None


def _clause_openings(words: str) -> list[int]:
    doubt = _NOT_ASSERTED.search(words)
    breaks = _CLAUSE_BREAK.finditer(words, 0, doubt.start() if doubt else len(words))
    return [0, *(clause_break.end() for clause_break in breaks)][:_MOST_CLAUSES]
