"""Choose the layer and the section for a statement."""

from memrato.learning.statements import any_of, phrase
from memrato.learning.statements.vocabulary import PROJECT, ROLE, TOOL

_OWN_MACHINE = phrase(
    r"my (?:\S+ )?(?:machine|laptop|mac|macbook|box|checkout|clone|setup)|my local"
)
_PERSONAL = phrase(
    r"^i(?:'?m|'d| am| would)? (?!mean|said|told)\w+|i (?:\w+ )?(?:prefer|like|hate)"
    r"|my (?:shell|editor|os|timezone)"
    r"|(?:call|ask|give|tell|show|to|for) me|my (?:projects|repos)|(?:your )?(?:answers|replies|explanations)"
    r"|prefiero|prefiro|je préfère"
)
# Inline code, which is blanked to "^xxx", or a path ties a preference to the project that it was said in.
_THIS_PROJECT = phrase(rf"(?:this|our) {PROJECT}|here|\^x{{2,}}|\w+/\w*")
_TEAM = phrase("we|our")
_DECISION = any_of(r"""
    decided decision agreed settled chose picked opted went_with going_with ruled_out rejected dropped ditched
    moved migrated switched phasing sticking standardi[sz]ed on_purpose by_design deliberate(?:ly)?
    intentional(?:ly)?
""")
_GOTCHA = any_of(r"""
    gotcha pitfall quirk careful beware watch_out heads[_-]up turns_out otherwise or_else silently
    even_(?:on|if|tho\w*) fails? breaks? crash(?:es)? hangs? flaky overwritten wiped
    (?:doesn't|don't|won't)_work only_(?:works|understands|passes|reachable) rejects unless stale
""")
_RULE = any_of(
    "always never must should don't do_not convention rule every lives? go(?:es)?_(?:in|under)"
)
_STACK = any_of(rf"""
    uses? using runs?_on (?:built|written|hosted|defined|stored)_(?:in|on|with)
    (?:handled|managed|tracked)_(?:by|in|with) we'?re_on deploys? targets? supports? database stack backend
    frontend this_is_an? {ROLE}_(?:\S+_){{0,3}}(?:is|are)_(?:in_)?(?:{TOOL}|\^\S+) usamos benutzen verwenden
    используем
""")
_SECTIONS = [
    ("Decisions", phrase(_DECISION)),
    ("Gotchas", phrase(_GOTCHA)),
    ("Conventions", phrase(_RULE)),
    ("Stack", phrase(_STACK)),
]


def place(statement: str, sentence: str) -> tuple[str, str]:
    """The layer and section. The lead-in ("careful, ...") is a hint, so this reads the whole sentence too."""
    if _OWN_MACHINE.search(statement):
        return "local", "Preferences"
    if _PERSONAL.search(statement) and not _TEAM.search(statement):
        return ("local" if _THIS_PROJECT.search(sentence) else "global"), "Preferences"
    return "project", next(
        (name for name, sign in _SECTIONS if sign.search(sentence)), "Conventions"
    )
