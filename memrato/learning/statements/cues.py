"""Weigh the signs that a clause states something lasting against the signs that it is about the moment."""

import re

from memrato.learning.statements import any_of, phrase
from memrato.learning.statements.shapes import shape_weight
from memrato.learning.statements.vocabulary import (
    OBLIGATION,
    PERIOD,
    PROJECT,
    SYMPTOM,
    TOOL,
    WIDGET,
)

LASTING = any_of(r"""
    from_(?:now|here)_on(?:_out)? (?:going|moving)_forward(?!_and) in_(?:the_)?future for_future_\w+
    henceforth as_a_(?:general_)?rule by_convention
    (?:our|team|house|company|project|standing|hard)_(?:convention|rule|policy) no_exceptions
    under_(?:any|no)_circumstances (?:all|any|every)_(?:of_)?(?:my_|our_)?(?:projects?|repos?|sessions?)
    (?:anything|everything|whatever|code)_you_(?:write|add|touch|generate)
    (?:when|any_?|every_)(?:ever|time)_you (?:goes|applies)_(?:for|to)_(?:all|every|any)\w*
    (?:that'?s|is)_(?:the|a|our)_(?:rule|convention|policy|standard) the_hard_way bit(?:es|ten)?_(?:us|me)
    burn(?:ed|t)_(?:us|me|by) (?:remember|memori[sz]e)_(?:that|this)(?=\W*$)
    (?:each|every)_(?:reply|answer|response) keep_that_in_mind cost_(?:me|us)
""")
_THIS_PROJECT = any_of(rf"""
    (?:in|for|across|throughout|on)_(?:this|our|the_whole|the_entire)_{PROJECT} around_here
    (?:project|repo)[_-]wide (?:in|for|to)_(?:all_|any_)?new_\w+ on_purpose by_design in_general
    (?:every|each)_(?:pr|commit) (?:that'?s|it'?s)_(?:just_how_it_is|a_(?:\w+_)?requirement|a_known_\w+)
    watch_out_for_(?:that|it) beware
""")
_ROUTINE = any_of(r"""
    (?:before|after)_(?:you_|every_|each_|any_)?(?:commit|push|merg|open|releas|deploy|chang|edit)\w*(?!,)
    before_you_(?:tell|say|call|hand|finish) (?:and|but|so|you)_(?:always|never)_(?!\w+(?:ed|s)\b)\w+
    (?:in|for|on|of|to)_every_\w+ (?<=,_)(?:never|always|everywhere) ever(?=\W*$) every_?time(?=\W*$)
    always(?=\W*$)
""")
_EVERYWHERE = any_of(r"""
    everywhere anywhere any_?more by_hand manually directly by_default here(?=\W*$) on_the_wire on_every_\w+
    (?:in|to|for|outside(?:_of)?)_(?:shared_|committed_|public_|commit_|log_)(?:\w+)
    (?:in|to|outside(?:_of)?)_\w{3,}[^si\W]s(?!\.\w)
""")
_CONSEQUENCE = any_of(rf"""
    otherwise or_(?:else|it|the_\w+|you|they|\w+_(?:will|fails?|breaks?|\w+s_the)) silently unless
    without_(?:any_)?(?:error|warning)
    so_(?:no|don't|you|never|always|any|use|it_only|(?:\S+_){{1,3}}(?:{OBLIGATION}|won't|can't|don't|breaks?))
    which_is_why even_(?:on|for|if)
    (?:they're|it'?s|they_are|they_get|it_gets)_(?:re|auto-?)?(?:generated|built|overwritten)
""")
_ADVICE = (
    r"(?:(?<=, )|so )(?:don't|do not|avoid|keep|stick|make sure|be careful|always|never)"
    r"(?! (?:it|going|worry))"
)
_REGULARITY = any_of(
    rf"every_(?:\S+_)?{PERIOD} on_{PERIOD}s nightly (?:per|an?)_(?:second|minute|hour)"
)
_CONTRAST = (
    r"(?<=\w )(?:not|never|instead of|rather than) (?!the\b|\d|working|loading|sure)\S+(?=\W*$)"
    r"|(?<=, )(?:no|not|never) (?!the\b|\d|need)"
)
_SHARED = any_of(
    "our prod production staging ci upstream vendor provider locally fiscal"
)
_GENERAL = any_of(r"""
    any(?:thing|one)? everything nobody most_of only only_ever usually stays? whenever each overnight when_an?
    the_rest_of_the_code caught_us (?:we|you)_(?:can't|only) (?:and|but)_we_\w+ leave_(?:it|them)_alone
""")
_ASKS_FOR_A_CHANGE = r"(?<=, )(?!leave|treat|keep|source|avoid|warm|and|so|or|but)\w+ (?:it|them|some|a look)|i think"
_PASSING = any_of(r"""
    for_now right_now today tonight tomorrow yesterday
    this_(?:time|once|morning|afternoon|week|run|session|chat|pass)
    (?:for|in)_th(?:is|at)_(?:one(?:-off)?|pr|task|ticket|change|demo|test|fix|commit|script|branch|bit|case)
    at_the_moment temporar(?:y|ily) for_(?:the_(?:moment|demo|time_being)|a_(?:bit|sec|while)) yet just_this
    in_the_next_\w+ last_night until_(?:i|then|lunch) atm asap
    before_(?:standup|lunch|the_(?:demo|meeting|call)) while_(?:i|we)
    (?:by|until|at)_(?:eod|noon|\d+(?:am|pm)) in_(?:an_hour|\d+_min\w*) i_(?:only_)?(?:just|have_\d+)
    by_(?:accident|mistake) accidentally i'?ll i'?m_going deadline meeting
""")
_DOUBT = any_of(r"""
    maybe perhaps not_sure i_wonder wondering might probably i_guess thinking what_if hypothetically suppose
    used_to (?:last|old|previous)_(?:company|job|team) apparently supposedly undecided lol haven't_decided
    what_do_you_think
""")
_COMPLAINT = any_of(r"""
    all_of_a_sudden for_some_reason seems? looks_like no_idea (?:when|whenever|after|if)_i_\w+ even_though_i
    line_\d+ since_(?:the|your|my|this) the_(?:wrong|old_(?:logo|version|layout)) find_out_why
    that'?s_the_(?:bug|problem|issue) (?:implement|build|add)_(?:that|it|this)
    and_(?:it|the_\w+)_(?:doesn't|won't|breaks|fails)
""")
_POINTING = rf"(?:this|these|those|(?:in|on|for|to|of|with) that) (?!(?:{PROJECT}|is|way|out)\b)\w+|you just \w+"
_SIGNS = [
    (weight, phrase(pattern))
    for weight, pattern in (
        (2, LASTING),
        (2, _THIS_PROJECT),
        (1.5, _ROUTINE),
        (1, _EVERYWHERE),
        (1, _CONSEQUENCE),
        (1, _ADVICE),
        (1, _REGULARITY),
        (1, _CONTRAST),
        (1, _SHARED),
        (0.5, rf"{TOOL}|\^\S+"),
        (0.5, _GENERAL),
        (-1, _ASKS_FOR_A_CHANGE),
        (-3, _PASSING),
        (-3, _DOUBT),
        (-2, _COMPLAINT),
        (-1.5, _POINTING),
    )
]
# These count only before the reason: "..., or the build fails" is a warning, not a bug report.
_SIGNS_IN_MAIN_PART = [(-1.5, phrase(SYMPTOM)), (-1.5, phrase(WIDGET))]
_REASON = re.compile(r"[,;(]| (?:so|or|otherwise|because|since|unless|if|before) ")
_RULE_OR_DECISION = phrase(
    r"^(?:always|never|don't|do not|stop)|we (?:always|never|only|don't|use|\w+ed)"
)
_QUESTION = re.compile(
    r"(?:(?:can|could|would|will|should|shall|do|does|did|is|are|isn'?t|aren'?t|have|has|was|were)"
    r" (?:you|we|i|it|there|this|that|these|the|our|they|all)|what(?! (?:\S+ ){1,3}calls? )'?s?|why|how'?s?"
    r"|which|who"
    r"|where|any idea)\b"
)


def weigh(clause: str) -> float:
    """About 3 for a clause that plainly states something lasting. It is given as a sentence's `words`."""
    if _QUESTION.match(clause):
        return -9
    weight = shape_weight(clause) + sum(
        weight for weight, sign in _SIGNS if sign.search(clause)
    )
    if not _RULE_OR_DECISION.match(clause):
        main_part = _REASON.split(clause, maxsplit=1)[0]
        weight += sum(
            weight for weight, sign in _SIGNS_IN_MAIN_PART if sign.search(main_part)
        )
    return weight
