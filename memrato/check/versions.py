"""Versions that an entry states, and that every manifest which names the thing rules out."""

import re
from collections.abc import Iterator

from memrato.check import package_names, ranges, wording
from memrato.check.findings import Finding
from memrato.check.manifests import package_key
from memrato.check.passages import CODE, Mention, Passage
from memrato.check.ranges import Range
from memrato.check.tree import Tree

_CLAIM = re.compile(
    r"(?a)(?<![\w./@-])(?P<name>@?[A-Za-z][\w./-]{0,80})`?"
    r"(?P<link>(?: (?:is|stays|pinned|locked|to|at|on|version)){0,4}"
    r" {0,30}(?:[:|(] {0,4})?`?(?:(?:@[\^~]?|==|>=|≥|\^|~=?) ?)?v?)(?<=\W|v)"
    r"(?P<version>\d{1,4}(?:\.\d{1,4}){0,3})(?:\.x)?(?![\w%/]|[.,:]\d|-[a-z])"
    r"(?P<onward>\+| (?:or|and) (?:later|newer|higher|above|up)| ?(?:-|–|to|through) ?\d| ?以上| ?以降)?"
)
_NOT_ONE_VERSION = (
    r"(?:,|or|and) v?\d|(?:x|ms|[kmg]b|times|(?:sec|second|min|minute|hour|day|week|month|year)s?|per"
    r"|(?:worker|thread|line|space|file|test|level|item|step|instance|replica|node|char|character)s?)\b"
)
_STATED = (
    r"uses?|using|requires?|needs?|targets?|pins?|(?:pinned|locked) (?:to|at)"
    r"|(?:built|written) (?:with|on|in)|(?:we're|are|is|runs?|stays?|still) on"
)
_HEDGED = (
    r"n't\b|\b(?:no|not|never|until|since|before|after|from|will|would|when|if|once|was|were|had|than|below"
    r"|older|legacy|next|later|future|style|bugs?|(?:upgrad|migrat|mov|plan|break|broke|dropp?|introduc|add"
    r"|deprecat|remov|compatib|wait|block|fail|crash|chang|tri|try|evaluat|consider)(?:e?[ds]?|ing|le))\b"
    r"|升级|迁移|不|移行|予定|ない"
)
_UNREAL = (
    r"n't\b|\b(?:no|not|never|will|would|when|if|once|plan\w*|cannot|legacy|old)\b"
)
# The subject of "the lambda runs on Python 3.9". Only the project's own parts answer to its manifests.
_SUBJECT = r"\b(?:the|our|their|its) (?:[\w-]+ ){0,2}?([\w-]+) (?:still )?(?:runs?|uses?|(?:is|are) on|has)\b"
_OWN_PARTS = frozenset(
    {
        "app",
        "api",
        "backend",
        "code",
        "codebase",
        "database",
        "frontend",
        "library",
        "package",
        "project",
    }
    | {"repo", "repository", "site", "team"}
)
_ALIASES = {
    "tailwind": "tailwindcss",
    "angular": "@angular/core",
    "nestjs": "@nestjs/core",
    "nextjs": "next",
}


def dead_citations(passages: list[Passage], tree: Tree) -> Iterator[Finding]:
    for passage in passages:
        for claim in _CLAIM.finditer(passage.text):
            declared = _declared(package_key(claim["name"]), tree)
            if not declared or any(
                _agrees(claim, each) for _, _, allowed in declared for each in allowed
            ):
                continue
            mention = Mention(passage, *claim.span())
            if _is_stated(claim, mention) and _is_about_the_project(
                mention, [each[0] for each in declared]
            ):
                manifest, written, allowed = declared[0]
                message = f"{claim['name']} {claim['version']} is contradicted by {manifest}, which has {written}"
                proof = [path for path, _, _ in declared]
                version = Mention(passage, *claim.span("version"))
                yield version.finding(
                    "version", message, proof, _as_precise(allowed[0], version.text)
                )


def _declared(name: str, tree: Tree) -> list[tuple[str, str, list[Range]]]:
    """Each manifest that limits its version, with the limit as written and as parsed; the topmost first."""
    sources = dict(tree.declared.get(("runtime", name), {}))
    # "Redis 7" is the server, whatever the version of the library called redis.
    if name not in package_names.SERVICES:
        sources |= tree.declared.get(("dependency", _ALIASES.get(name, name)), {})
    return [
        (manifest, written, allowed)
        for manifest in sorted(sources, key=lambda path: path.count("/"))
        for written in sources[manifest]
        if (allowed := ranges.parse(written))
    ]


def _agrees(claim: re.Match[str], allowed: Range) -> bool:
    (claimed,) = ranges.parse(claim["version"])
    if not claim["onward"] and not re.search(">=|≥", claim["link"]):
        return claimed.meets(allowed)
    # "3.9 or later" is true of a project pinned to 3.12, and false of one whose minimum is 3.12.
    is_minimum = allowed.is_a_minimum or (
        package_key(claim["name"]) == "python" and allowed.high == (4,)
    )
    return allowed.low < claimed.high if is_minimum else claimed.low < allowed.high


def _is_stated(claim: re.Match[str], mention: Mention) -> bool:
    """Whether it gives the version in use, and not a count, a plan or a piece of history."""
    name = claim["name"]
    if wording.precedes(mention, _NOT_ONE_VERSION) or not wording.relies_on(mention):
        return False
    is_bare_number = claim["version"].isdigit() and not claim["link"].strip()
    is_a_word = package_names.is_generic(name) or name in ("go", "node", "requests")
    if is_bare_number and is_a_word and not mention.code:
        return name == "node" and wording.follows(mention, _STATED)
    clause = wording.clause(mention)
    if wording.follows(mention, _STATED) or re.search("pinned|locked", claim["link"]):
        return not re.search(_UNREAL, clause.partition(CODE)[0])
    return not re.search(_HEDGED, clause) and not wording.precedes(
        mention, r"(?:has|adds|needs|requires)\b"
    )


def _is_about_the_project(mention: Mention, manifests: list[str]) -> bool:
    subjects = re.findall(_SUBJECT, mention.before)
    folders = {folder.lower() for path in manifests for folder in path.split("/")[:-1]}
    return not subjects or subjects[-1] in _OWN_PARTS | folders


def _as_precise(allowed: Range, claimed: str) -> str:
    """The oldest allowed version, with as many parts as the entry gave."""
    parts = (*allowed.low, 0, 0, 0)[: claimed.count(".") + 1]
    return ".".join(map(str, parts)) if allowed.low else ""
