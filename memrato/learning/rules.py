"""The model-free backend: find what a person states as lasting in one of their messages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memrato.learning.statements.clauses import ENOUGH, Clause, lasting_clause
from memrato.learning.statements.cues import LASTING
from memrato.learning.statements.placement import place
from memrato.learning.statements.sentences import Sentence, own_lines
from memrato.learning.statements.vocabulary import PROJECT, TOOL

_LISTED_AS_RULE, _STRESSED, _A_FAULT, _IN_A_SPEC = 3.0, 2.0, -1.0, -2.0
_LONGEST_SENTENCE = 400
_NO_SENTENCE = Sentence("", "", under_rules_heading=False)

_ORDERS_A_PROGRAM = re.compile(
    r"(?i)\b(?:build|create|make|write)(?: me)? an? (?:\S+ ){0,5}"
    r"(?:app|game|website|site|tool|script|cli|bot)\b"
)
_STRESSES_PREVIOUS = re.compile(
    rf" (?:ever|always|never|period)\W*$| (?:(?:that|this|it|please|(?:do|skip) \w+|learned that) )?{LASTING}"
    r"(?: \S+){0,2}$"
)
_ASKS_TO_FIX_PREVIOUS = re.compile(
    r" (?:(?:please|can you) )?(?:fix (?:that|this)|why(?: is that)?)\W*$"
)
_GIVES_REASON = re.compile(
    r" (?:otherwise|because|if you (?:do|don'?t)|(?:the )?reason|(?:it|they|that) (?:will |would )?"
    r"(?:break|cause|fail|corrupt|leak|make|get|mess|wreck)s?)\b[^?]{0,160}$"
)
_POINTS_BACK = re.compile(
    rf"(?i)(?:that|those) (?:files?|folder|one|table|module)\b|(?:it|they)(?= )(?! is an? {PROJECT})"
)
_NAMED_THING = re.compile(
    r"`[^`]{1,80}`|(?<![\w./-])[\w-]{1,40}(?:[./_][\w-]{1,40})+/?"
)
# A first word such as "src/api", "npm" or "iOS" is a name, and keeps its case.
_PLAIN_WORD = re.compile(rf"(?!{TOOL}\b)[^\W\d_]+(?:'\w+)?,? ")


@dataclass(frozen=True)
class Statement:
    text: str
    quote: str
    section: str
    layer: str
    confidence: float


def find_statements(message: str) -> list[Statement]:
    """The lasting rules, facts and preferences that the message states, in order and without repeats."""
    context = _IN_A_SPEC if _ORDERS_A_PROGRAM.search(message[:200]) else 0
    found = (
        statement
        for line in own_lines(message)
        for statement in _statements_in(line, context)
    )
    return list({statement.text: statement for statement in found}.values())


def _statements_in(line: list[Sentence], context: float) -> Iterator[Statement]:
    quoted = ""
    padded = [_NO_SENTENCE, *line, _NO_SENTENCE]
    for before, sentence, after in zip(padded, line, padded[2:], strict=False):
        is_spent = quoted.endswith(sentence.text) or _STRESSES_PREVIOUS.match(
            sentence.words
        )
        if is_spent or len(sentence.text) > _LONGEST_SENTENCE:
            continue
        stress = _STRESSED * bool(_STRESSES_PREVIOUS.match(after.words))
        stress += _A_FAULT * bool(_ASKS_TO_FIX_PREVIOUS.match(after.words))
        clause = lasting_clause(
            sentence, context + stress + _LISTED_AS_RULE * sentence.under_rules_heading
        )
        if clause and (statement := _statement(clause, before, sentence, after)):
            quoted = statement.quote
            yield statement


def _statement(
    clause: Clause, before: Sentence, sentence: Sentence, after: Sentence
) -> Statement | None:
    text, quote = sentence.text[clause.start : clause.end], sentence.text
    if pronoun := _POINTS_BACK.match(text):
        # An entry is read without the message, so "that file" has to become the one thing that was named.
        named = _NAMED_THING.findall(
            before.text[-_LONGEST_SENTENCE:] + " " + quote[: clause.start]
        )
        if len(named) != 1:
            return None
        text, quote = (
            named[0] + text[pronoun.end() :],
            before.text[-_LONGEST_SENTENCE:] + quote,
        )
    if clause.end == len(sentence.text) and _GIVES_REASON.match(after.words):
        text, quote = text + after.text, quote + after.text
    layer, section = place(sentence.words[clause.start : clause.end], sentence.words)
    confidence = round(min(0.9, 0.66 + 0.08 * (clause.weight - ENOUGH)), 2)
    return Statement(_as_entry(text), quote.strip(), section, layer, confidence)


def _as_entry(text: str) -> str:
    entry = " ".join(text.split()).rstrip(".!,;。！ ")
    if entry.endswith(")") and "(" not in entry:
        entry = entry[:-1].rstrip()
    return (
        entry[0].upper() + entry[1:]
        if _PLAIN_WORD.match(entry) and entry.split()[0].islower()
        else entry
    )
