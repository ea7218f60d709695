"""The words around a statement that are no part of it, and how strongly each says "keep this"."""

import re

from memrato.learning.statements import any_of

_FILLER = any_of(r"""
    (?:no|nope|nah|yes|yeah|yep|right|well|wait|again|sorry|hey|look|wrong)(?=[,.!:])
    (?:good|great|nice|cool|thanks)(?=[,.!:])
    no(?=_(?:no|we|i|don'?t|never|always|use|this|the|it'?s|that'?s)\b) ok(?:ay)? oh(?:_right)? ah ugh hmm+
    also and but so plus actually please pls btw by_the_way anyway one_more_thing
    (?:like|as)_i_(?:said|mentioned) because since cause you_(?:should|must)(?=_(?:always|never))
""")
_RULE = any_of("rule convention policy gotcha preference pitfall quirk")
_KIND_OF_RULE = any_of("""
    new a one our the general house team project repo standing hard golden ground style known big personal
""")
_ASKS_TO_KEEP = any_of(rf"""
    from_(?:now|here)_on(?:_out)? (?:going|moving)_forward(?!_and) in_(?:the_)?future
    for_(?:the_)?future(?:_\w+)? (?:as_)?i_(?:already_)?told_you(?:_before|_already)? how_many_times(?=:)
    \w+_(?:rule|convention|gotcha)(?=:) (?:for_)?next_time as_a_(?:general_)?rule(?:_of_thumb)?
    rule_of_thumb(?:_here)? lesson_learned note_to_self
    (?:{_KIND_OF_RULE}_){{0,2}}{_RULE}s?(?:_here|_(?:in|for|on)_this_\w+)?(?:(?=[:,])|_is(?:_that|_to)?)
    worth_(?:remembering|knowing|noting)(?:_that)?
    (?:remember|memori[sz]e|save|note)_this(?:_for_\w+(?:_time)?)?(?=:)
    (?:add|save)_(?:this_)?to_(?:your_)?memory(?:_that)? make_a_note(?:_that)? let'?s_agree_(?:to|that)
    decision(?=:) for_the_record in_general
""")
_DRAWS_ATTENTION = any_of(r"""
    (?:just_)?(?:a_)?heads[_-]up (?:just_)?fyi (?:quick_|side_)?note(?:_that|(?=[:,])) n\.?b\.?
    (?:keep|bear)_in_mind(?:_that)? psa reme?m?e?ber(?!_(?:to|when|how|what|me)\b)(?:_that)?
    (?:don'?t|do_not)_forget(?!_to\b)(?:_that)? reminder(?:_that)? (?:be_)?careful(?=[,:]) watch_out(?=[,:])
    beware(?:_that)? be_aware(?:_that)? important(?=:) caveat(?=:) (?:just_)?so_you_know
    for_(?:context|reference) (?:context|background)(?=:) turns_out(?:_that)? til
""")
_LEAD_IN = re.compile(
    rf"(?:(?P<keep>{_ASKS_TO_KEEP})|(?P<attention>{_DRAWS_ATTENTION})|{_FILLER}"
    r"|(?P<to>(?:remember|don'?t forget) to))(?![\w'-])[\s,:;.!—–-]*"
)
_WEIGHTS = {"keep": 2.5, "attention": 2.0, "aside": 1.0, "to": 0.5, None: 0.0}
_STRESSING_TAIL = any_of(r"""
    from_(?:now|here)_on going_forward keep_that_in_mind(?:_for_the_future)? learned_that_the_hard_way
    watch_out_for_that
""")
_NEXT_STEP = any_of(
    "fix redo change swap update revert undo rewrite convert switch move rename remove replace try"
)
# An afterthought, or a request that follows the statement in the same sentence.
_TAIL = re.compile(
    rf"(?:,| [-—–]|;)? (?:(?P<keep>{_STRESSING_TAIL})"
    r"|(?P<aside>btw|by the way|fyi|just so you know|remember\??)"
    r"|please|pls|thanks|ok\?)[.! ]*$"
    r"|(?:[,;]| [-—–])(?: so| and)? (?:(?:can|could|would) you"
    rf"|(?:please )?{_NEXT_STEP} (?:it|that|this|the[sm]e?)\b)"
)


def strip_lead_ins(words: str, start: int) -> tuple[int, float]:
    """Where the statement proper starts, and the weight of what stood before it."""
    weight = 0.0
    start += len(words[start:]) - len(words[start:].lstrip())
    while lead_in := _LEAD_IN.match(words, start):
        start, weight = lead_in.end(), max(weight, _WEIGHTS[lead_in.lastgroup])
    return start, weight


def strip_tail(words: str, start: int) -> tuple[int, float]:
    """Where the statement proper ends, and the weight of what follows it."""
    tail = _TAIL.search(words, start)
    return (tail.start(), _WEIGHTS[tail.lastgroup]) if tail else (len(words), 0.0)
