"""Split a message into the sentences that its author wrote, leaving out what they pasted or quoted."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memrato.learning.statements import any_of
from memrato.learning.statements.vocabulary import ADVERB, PERIOD, PRONOUN, ROLE, TOOL
from memrato.text.patterns import lazy_pattern

_FENCE = lazy_pattern(r"""\s*(```|~~~|\"\"\")""")
_OPENING_TAG = lazy_pattern(r"\s*<([a-z][\w-]{2,40})(?: [^<>]{0,200})?>")
_BULLET = lazy_pattern(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")
_MACHINE_LINE = lazy_pattern(
    r"""(?x)
    ^(?:\s*[>|$#+@{}\[<]|\s*(?://|/\*|--\ |\.\.\.)|\t|\ {2,}(?![-*•\d\s])|\s*\d+[-:/|]\d*[-:/\s])
  | ^\s*(?:[\w.]*(?:Error|Exception|Warning)\b[:\[ ]|npm\ [A-Z]{3})
  | ^\s*(?:error|fatal|panic|hint|help|warn|remote)[:\[!]
  | ^\s*(?:ERROR|WARN|INFO|DEBUG|FAIL|FAILED|PASS|TRACE|FATAL|Traceback|E\ \ |at\ \S+[(:]|File\ ")
  | ^\s*(?:Given|Then|And\ I|Scenario:|Feature:|As\ an?\ \w+,?\ I\ want)\b
  | ^\s*\S+:\d+[:\s] | [{;]\s*$ | \ \ \ \S
    """
)
_PASTED_KIND = any_of("""
    says? said wrote writes sent replied reads? left posted asked told output logs? errors? trace(?:back)?
    warnings? specs? ticket issue requirements? criteria story brief e?mail message comments? review feedback
    docs? readme article post draft copy text prompt template transcript translate summari[sz]e proofread
    reword rewrite paste[d]? following getting got prints? shows? snippet paragraph quote changelog plan
    should must wants?
""")
_INTRODUCES_PASTE = lazy_pattern(rf"(?i)\b{_PASTED_KIND}\b[^.?!:]{{0,60}}:\s*$")
_INTRODUCES_RULES = lazy_pattern(
    r"(?i)\b(?:(?:ground|house|team|project|few|some|my|our) (?:rules|conventions|preferences)|to remember"
    r"|remember (?:these|this|the following)|from now on|going forward|future reference)\b[^.?!:]{0,40}:\s*$"
)
_QUOTED = lazy_pattern(
    r"""`[^`]{1,300}`|"[^"]{1,400}"|“[^“”]{1,400}”|「[^「」]{1,400}」|«[^«»]{1,400}»"""
    r"""|(?<![\w'])'(?:[^']|(?<=\w)'(?=\w)){1,300}'(?!\w)"""
)
# A capital in the middle of a sentence, apart from "I", shouted words and those that the cues know.
_NAME = lazy_pattern(
    rf"(?<=[a-z,] )(?!(?i:{TOOL}|{PERIOD}s?|{ROLE}|{ADVERB}|{PRONOUN}|utc|prs?|not|no|do|don't|must"
    r"|use)\b)[A-Z]"
)
_SENTENCE_END = lazy_pattern(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<![.!?])[.!?]+(?=\s|$)|[。！？]|(?<=\.)\"(?= )"
)


class Sentence(NamedTuple):
    text: str
    # As long as the text, but in lower case, with quotations blanked and ^ for the first letter of a name.
    words: str
    under_rules_heading: bool


def own_lines(message: str) -> Iterator[list[Sentence]]:
    """The sentences of each line, with the space before them, so that neighbours can be joined verbatim."""
    for line, under_rules_heading in _unpasted_lines(message):
        yield list(_sentences(line, under_rules_heading))


def _sentences(line: str, under_rules_heading: bool) -> Iterator[Sentence]:
    words = _QUOTED.sub(_blanked, line.replace("’", "'").replace("İ", "I"))
    words = _NAME.sub("^", words).lower()
    start = 0
    for end in [*(mark.end() for mark in _SENTENCE_END.finditer(words)), len(line)]:
        if line[start:end].strip():
            yield Sentence(
                line[start:end].rstrip(), words[start:end].rstrip(), under_rules_heading
            )
        start = end


def _blanked(quoted: re.Match[str]) -> str:
    """A quoted name reads as one word. A quoted sentence keeps its full stop, which may end the outer one."""
    inside = quoted[0][1:-1]
    if quoted[0][0] == "`" or inside.count(" ") < 3:
        return "^" + "x" * (len(quoted[0]) - 1)
    return '"' + "x" * (len(inside) - 1) + ("." if inside[-1] in ".!?" else "x") + '"'


def _unpasted_lines(message: str) -> Iterator[tuple[str, bool]]:
    pasted = listing_rules = block_started = False
    for line in _outside_blocks(message):
        if not line.strip():
            if block_started:
                pasted = listing_rules = False
            continue
        block_started = True
        if line.startswith("#") and not _INTRODUCES_RULES.search(line[-120:] + ":"):
            return  # A heading starts a document, and nothing marks where that ends.
        if pasted or _MACHINE_LINE.search(line[:400]):
            continue
        if _INTRODUCES_RULES.search(line[-120:]):
            listing_rules, block_started = True, False
            continue
        bullet = _BULLET.match(line)
        yield line[bullet.end() if bullet else 0 :], listing_rules and bool(bullet)
        if _INTRODUCES_PASTE.search(line[-120:]):
            pasted, block_started = True, False


def _outside_blocks(message: str) -> Iterator[str]:
    """The lines outside code fences and tagged blocks. A block leaves a line that reads as a quotation."""
    closer = ""
    for line in message.splitlines():
        if closer:
            if closer in line:
                closer = ""
                yield from (">", "")
        elif fence := _FENCE.match(line):
            closer = "" if fence[1] in line[fence.end() :] else fence[1]
        elif tag := _OPENING_TAG.match(line):
            closer = "" if f"</{tag[1]}>" in line else f"</{tag[1]}>"
        else:
            yield line
