"""The grammatical shapes of a lasting statement, each with a weight."""

from memrato.learning.statements import phrase
from memrato.learning.statements.grammar import (
    BE,
    CANNOT,
    CHOSE,
    FROWNED_ON,
    KIND,
    NAME,
    NOT,
    NOT_A_COMMAND,
    NOT_A_HABIT,
    OFTEN,
    PARTICULAR,
    SUBJECT,
    WE,
    YOU_MUST,
)
from memrato.learning.statements.vocabulary import (
    ACTION,
    ARRANGED,
    BEHAVES,
    DETERMINER,
    OBLIGATION,
    PROJECT,
    PRONOUN,
    RELATES,
    ROLE,
    STANDING,
)

# Each shape is filed under an example of it. These need no other sign.
_PLAIN = {
    "never edit a merged migration": (
        rf"(?:you (?:{OBLIGATION} )?)?(?:always|never(?: ever)?|{NOT} ever)(?<!you always)(?<!you never)"
        rf" (?!{NOT_A_COMMAND}\b)\S+"
    ),
    "stop adding emoji": (
        r"(?:stop|quit) (?!wasting|messing|trying|working|running|guessing)\w+ing"
        r"(?! (?:it|that|this|and|for)\b)|(?:prefer|favou?r) (?!the )(?:\S+ ){1,5}over"
    ),
    "when you add a route, register it": (
        r"(?:if|when(?:ever)?|any ?time|every time|before|after) (?:you )?(?!i )\w+ "
        r"(?:an?|any|new|anything) [^,]+"
        rf",? (?:always |also |make sure |you \w+ to )?{ACTION}"
    ),
    "validate all input": (
        rf"(?:use|keep|wrap|validate|prefix|name|route|pin) (?:\S+ ){{0,4}}?(?:all|every|any|everything)"
        rf" (?!{PARTICULAR}|of |in |else)\S+"
    ),
    "you're not allowed to deploy": (
        r"you(?:'?re| are) not allowed|let'?s (?:agree|standardi[sz]e|always|never|make it a rule)"
    ),
    "ask me before installing": (
        r"(?:ask|check with|confirm with|tell|warn)(?: me)?(?: first)? before"
        r"|(?:when|whenever|if) i (?:ask|say)"
    ),
    "let's go with postgres": (
        rf"let'?s (?:go with|stick (?:with|to)|settle on|adopt) {NAME}"
        rf"|let'?s use {NAME} (?:for|as) (?!this|that|the)\w+"
    ),
    "the right way to build is make": (
        r"the (?:right|correct|proper|only|supported|preferred) way (?:to|of)|the way we"
    ),
    "keep your answers short": (
        r"(?:keep|make) (?:your |all )?(?:answers|replies|responses|explanations|summaries|commits|prs)"
    ),
    "we deploy from main": (
        rf"(?:we|our team|everyone here) {OFTEN}(?:{NOT} {OFTEN})?(?!{NOT_A_HABIT}\b)[a-z-]+,? \S+"
    ),
    "we settled on kafka": (
        rf"{WE} {OFTEN}(?:(?:tried|looked at|considered|evaluated) .{{1,60}} (?:and|but) )?{CHOSE}"
        r"(?! (?:your|the other|that|it and|option))"
    ),
    "the decision is to stay": r"(?:the |our )?(?:decision|verdict)(?: is| was|:)|decided (?:to|on|against)",
    "stuck on java 11": (
        rf"(?:we(?:'?re| are) |{SUBJECT}{BE} )?{OFTEN}(?:stuck|pinned|locked) (?:on|to|at) {NAME}"
    ),
    "we're on postgres": (
        rf"we(?:'?re| are) {OFTEN}(?:(?:on|using|running) {NAME}|an? \S+ (?:shop|team)|(?:not )?allowed)"
    ),
    "we have to support old phones": (
        rf"we (?:{OBLIGATION}|{CANNOT}) {OFTEN}"
        r"(?:support|target|stay|comply|use|ship|store|keep supporting)"
    ),
    "we have a naming rule": (
        rf"we (?:{OBLIGATION} (?:always|never)|(?:always|never) (?:have|want|need|put)"
        r"|have a (?:\S+ )?(?:rule|policy))"
    ),
    "i'd rather have fewer tests": r"i(?:'d| would) (?:much|always|generally) rather|i'd rather have",
    "skipping hooks is not ok": (
        rf"{SUBJECT}(?:{BE} (?:a no-?go|a must|the only \S+ (?:allowed|that))|{FROWNED_ON})"
    ),
    "i prefer tabs": (
        rf"i {OFTEN}(?:prefer|hate|dislike|can't stand|(?:{NOT} )?like)"
        r" (?!(?:the|this|that|it(?! when)|these|those|how|what|your|option|much|where)\b)\S+"
    ),
    "i always want a plan": (
        rf"i (?:always|never|generally|usually|{NOT} ever) (?:want|use|review|work)"
        r"|i(?:'d| would) (?:always )?(?:rather|prefer) (?:you|we)|i want you to (?:always|never)"
        r"|i(?:'?m| am) (?:not )?a (?:big )?fan of (?!the |this |that )\S+"
    ),
    "i don't want emoji in commits": (
        rf"i {NOT} (?:want|need) (?!{PARTICULAR}|to |an? |any )\S+ (?:\S+ )?(?:in|that|on|unless|at)"
    ),
    "i'm on fish": (
        rf"i(?:'?m| am) (?:colou?r ?blind|dyslexic|new to|not a native|an? \S+ person|(?:on|using) {NAME})"
        r"|call me"
        rf"|i {OFTEN}(?:use|run|work (?:on|in)|develop on) {NAME}"
        r"|my (?:\S+ )?(?:shell|editor|os|timezone|preference) is"
    ),
    "this is a django app": (
        rf"(?:this|the {PROJECT}|this {PROJECT}|ours)(?: is|'?s) an? (?:\S+ ){{1,4}}"
        rf"(?:{PROJECT}|api|cli|monolith)"
    ),
    "our database is postgres": (
        rf"(?:\S+ ){{0,2}}{ROLE}(?: here| (?:in|on|for) \S+ \S+)? {BE} {OFTEN}"
        rf"(?:(?:in|on|via|with) )?{NAME}"
    ),
    "it's gradle, not maven": rf"it'?s {NAME},? not {NAME}|{NAME} is (?:what we use|our)",
    "by org we mean a tenant": (
        r"what (?:\S+ ){1,3}calls?|by \S+ (?:we|i) mean|(?:when|whenever) (?:we|i) say"
        r"|\S+ (?:stands for|is short for)"
    ),
    "every query must filter by tenant": (
        rf"(?:all|every|any|no(?! need)|anything|everything|nothing|new|nobody) (?:[^\s,]+ ){{0,7}}?{OFTEN}"
        rf"(?:{OBLIGATION}|needs?|{RELATES}|(?:{BE}|gets?) {ARRANGED})"
    ),
    "the old api is deprecated": (
        rf"{SUBJECT}(?:{BE} (?:\S+ ){{0,3}}?{STANDING}"
        r"|(?:lives?|belongs?) (?:in|under|next|at|on|with|\w+side))"
    ),
    "sessions are kept in redis": (
        rf"{SUBJECT}(?:{BE}|gets?) {OFTEN}{ARRANGED}"
        r" (?:by|in|on|with|via|through|from|as|under|at|to|between|across|using|per|\^\S+)"
    ),
    "the compiler only supports c99": (
        rf"{SUBJECT}(?:{BE} )?only (?:supports?|understands?|accepts?|allows?|speaks?|ha(?:s|ve)|takes?"
        r"|(?:works?|runs?|builds?|pass(?:es)?|reachable|available|accessible) "
        r"(?:on|with|in|from|over|via|through|if))"
    ),
    "secrets come from the vault": (
        rf"{KIND}(?:{RELATES}|(?:{CANNOT}|must not) leave|needs? (?:an? )?(?:approval|review|sign-?off)"
        rf"|{OBLIGATION} {OFTEN}(?:go|be|stay|use|have|live|pass|hit|include|not))"
    ),
    "the api must stay compatible": (
        rf"{SUBJECT}(?:{OBLIGATION} (?:always|never|stay|remain|keep working)|{BE} never \w+(?: \w+)?ed,)"
    ),
    "legal forbids copyleft": (
        r"(?:\S+ ){0,2}(?:legal|compliance|security|contract|policy|licen[sc]e|auditors?)"
        r" (?:won't let|doesn't allow|forbids|requires?|mandates|commits)"
    ),
    "everything is in frankfurt": (
        rf"everything {BE} (?:in|on) (?!one |an? |the )\S+"
        rf"|{SUBJECT}(?:isn't|aren't) (?:allowed|permitted|supported)"
    ),
}
# These need one more sign, such as a consequence or "in this repo".
_LIKELY = {
    "don't leave debug prints": (
        rf"(?:{NOT} (?!worry|bother|forget|know|think|see|care|need|have|get|mind)\w+|avoid|no more)"
        rf" (?!{PARTICULAR}|any |an? )\S+"
    ),
    "no deploys on fridays": (
        rf"no (?!need|worries|idea|problem|errors?|luck|changes?|its?|thats?|rush|more|the|this)\S+"
        rf"(?: \S+)?(?: (?:in|on|outside|after|inside|without|for|allowed) (?!{PARTICULAR})\S+|(?=\W*$))"
    ),
    "don't edit the files under gen": (
        rf"{NOT} (?:edit|modify|touch|change|commit) (?:the |any )?(?:\S+ )?(?:files?|anything|code) "
        r"(?:in|under)"
    ),
    "there is no sudo on the runners": r"there(?:'?s| is| are) no \S+ (?:on|in|here)",
    "hooks only, no classes": (
        r"(?:\S+ ){1,4}only, no|no (?!errors?|changes?|luck|need|logs?|output|results?)\S+ (?:in|inside) the"
    ),
    "you have to restart it": (
        rf"{YOU_MUST}|(?:only use|use only|stick (?:to|with))|make sure (?:any|every|all new)"
    ),
    "my laptop has little memory": (
        rf"i(?:'?m| am) (?:on(?! an? | the | my | it)|using|running|an?)|i {OFTEN}(?:use|work|develop)"
        r"|my (?:\S+ )?(?:machine|laptop|setup|box) (?:is|has|runs|uses|doesn't|can't)"
    ),
    "we have no staging": (
        rf"we(?:'?re| are) (?:using|running|on)|we {OFTEN}(?:{NOT} have|have no|have to|must)"
    ),
    "the worker needs a restart": (
        rf"{SUBJECT}(?:{RELATES}|{OBLIGATION}|{CANNOT}|needs?"
        rf"|{BE} (?:always|never|all|behind|our|{NAME}))"
    ),
    "the gateway drops large bodies": (
        rf"{SUBJECT}(?:{BEHAVES}|ha(?:s|ve) (?:no|only|a single|\d\S*)"
        rf"|{BE} {OFTEN}(?:an? \S+ )?(?:{NAME}|\d\S*))"
    ),
    "emails get lowercased on save": (
        rf"{SUBJECT}(?:{BE}|gets?) {OFTEN}\w+ed (?:by|in|on|before|with|from|via)"
    ),
    "list routes paginate with a cursor": (
        rf"(?!{DETERMINER} )(?:[^\s,]+ )?(?!{PRONOUN} |{ACTION}s |always )\w{{2,}}[^s\W]s "
        rf"{OFTEN}(?!don't|show)[a-z]+[^sdg\W]"
        r" (?:with|off|through|via|from|out at|under|against|per)"
    ),
    "the linter will reject anything long": rf"{SUBJECT}(?:will|won't) \w+ (?:any\w*|every\w*|if|unless)",
    "lengths are metres": (
        rf"(?!the |an? |my )(?:[^\s,]+ ){{0,2}}?(?!{PRONOUN} |always |yes |thanks )\w{{2,}}[^s\W]s "
        r"(?:are|r|return|go|get|take)"
    ),
}
# These are as often about the moment.
_POSSIBLE = {
    "use the logger": (
        rf"{NOT}|avoid|prefer|favou?r|use|keep|no|i (?:{NOT} )?(?:want|need)|\S+(?: \S+){{0,3}} only"
    ),
}
# Any general order or statement in the present tense.
_ORDINARY = {
    "write small commits": rf"{ACTION}(?! (?:{PARTICULAR}|an? |sure ))",
    "the cache is shared": (
        rf"{SUBJECT}(?:{BE}|has|have|doesn't|don't|won't|gets?|[a-z]+s)|there(?:'?s| is| are) no"
    ),
}
SHAPES = [
    (weight, example, phrase(pattern))
    for weight, shapes in (
        (3, _PLAIN),
        (2, _LIKELY),
        (1.5, _POSSIBLE),
        (1, _ORDINARY),
        (0.5, {"write it": ACTION}),
    )
    for example, pattern in shapes.items()
]
# "In dbt models, always..." and "To deploy you need..." open with where the rule applies.
_SETTING = phrase(
    r"(?:in|for|on|to|when|whenever|if|before|after|across|around|with|any ?time|every time|here)"
    r"(?: [^\s,]+){0,9}?"
    rf"(?:,(?= )|(?= (?:we|always|never|i prefer|i like|{NOT}|use|make sure|{YOU_MUST}) ))"
)


def shape_weight(clause: str) -> float:
    """The weight of the heaviest shape that the clause opens with."""
    setting = _SETTING.match(clause)
    openings = (clause, clause[setting.end() :].lstrip()) if setting else (clause,)
    return next(
        (weight for weight, _, shape in SHAPES if any(map(shape.match, openings))), 0
    )
