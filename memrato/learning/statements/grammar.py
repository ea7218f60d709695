"""The parts of a clause that the shapes are put together from."""

from memrato.learning.statements import any_of
from memrato.learning.statements.vocabulary import (
    ACTION,
    ADVERB,
    DETERMINER,
    OBLIGATION,
    PROJECT,
    PRONOUN,
    TOOL,
)

OFTEN = rf"(?:{ADVERB} ){{0,2}}"
NOT = r"(?:don't|do not)"
BE = r"(?:is|are|r)(?: not|n't)?"
CANNOT = r"(?:can't|cannot|can not)"
NAME = rf"(?:{TOOL}|\^\S+)"
PARTICULAR = r"(?:the|this|that|these|those|it|them|my|your|me|about|anything|yet)\b"
_ENDS_SUBJECT = any_of(
    "to so but when if i it is are was were should because why says? thinks? we you"
)
# Up to six words that are neither a command nor a remark about "it", "this" or "I".
SUBJECT = (
    rf"(?:this {PROJECT}|that (?:file|folder|table|module)|everything"
    rf"|(?!(?:{PRONOUN}|please|no|not|never|always|only|just|{NOT}) "
    rf"|{ACTION} (?:{DETERMINER}|{PRONOUN}|me|all|some|up) )[^\s,]+"
    rf"(?: (?!{_ENDS_SUBJECT} )[^\s,]+){{0,5}}?) {OFTEN}"
)
KIND = rf"(?!the |an? |my ){SUBJECT}"
NOT_A_HABIT = any_of(r"""
    \w+ed \w+ing needs? want wanna should could can can't cannot might may will won't would must have had has
    are were was did didn't got get saw see seem know think hit ran lost broke found made went took forgot
    said spoke left sent wrote built came gave put just still already do don't haven't aren't weren't
    shouldn't couldn't be been really actually also all both always never only now ever gonna gotta look mean
    keep_\w+ing \w+_(?:it|that|this)
""")
NOT_A_COMMAND = any_of(
    r"\w+[^e]ed \w+[^s]s \w+[^r]ing mind seen been heard got had thought knew saw the an? on in again"
)
CHOSE = any_of(r"""
    (?:decided|agreed)(?!_to_(?:grab|meet|take|call_it|wait|postpone|push_the|skip_(?:it|the))) settled_on
    chose picked standardi[sz]ed opted went_with going_with ruled_out rejected dropped abandoned ditched
    banned deprecated retired stopped_using got_rid_of replaced adopted gave_up_on landed_on
    (?:moved|migrated|switched)_(?:\S+_){0,3}?(?:off|away|from|to|over) (?:sticking|staying)_(?:with|on)
    phasing_out (?:moving|migrating)_(?:off|away) no_longer
""")
FROWNED_ON = r"(?:is|are)(?: not|n't| never) (?:ok|okay|acceptable|welcome|an option)|(?:is|are) out,"
WE = r"(?:we(?:'?ve|'?re| have| are)?|(?:the|our|my) team(?: has)?)"
YOU_MUST = rf"you(?: {OBLIGATION}| need| {CANNOT}|(?:'?re| are) not allowed)"
