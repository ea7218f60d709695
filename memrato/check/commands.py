"""Citations of package scripts, make targets and just recipes that no longer exist."""

import fnmatch
import re
from collections.abc import Iterator

from memrato.check import wording
from memrato.check.findings import Finding
from memrato.check.git_history import Former
from memrato.check.manifests import Kind, Name, package_key
from memrato.check.passages import Mention, Passage
from memrato.check.tree import Tree

_COMMAND = re.compile(
    r"(?a)(?<![\w./-])(npm|pnpm|yarn|bun|composer|uv|poetry|pdm|poe|make|just)"
    r"(?=((?:[ \t]+[\w@:./=*-]+){1,12}))"
)
_NAMED = re.compile(
    r"`([\w:.-]+)` (?:(?:npm|package|make|Makefile) )?(script|target|recipe)\b"
)
_KINDS: dict[str, Kind] = {
    "make": "make",
    "target": "make",
    "just": "just",
    "recipe": "just",
}
_TITLES = {"script": "script", "make": "make target", "just": "just recipe"}
_TAKE_A_VALUE = (
    "-C",
    "-f",
    "-F",
    "-w",
    "--filter",
    "--prefix",
    "--cwd",
    "--dir",
    "--workspace",
    "workspace",
)
_RUN = ("run", "run-script")
# These run a script by its bare name, unless they have a command of that name themselves.
_SHORT_FORM = ("pnpm", "yarn", "composer", "pdm", "poe")
_BUILT_IN = (
    "add",
    "audit",
    "dedupe",
    "exec",
    "install",
    "link",
    "pack",
    "publish",
    "update",
    "version",
)
_INVOKED = r"run|runs|running|with|via|use|using|call|then|or|by"


def dead_citations(
    passages: list[Passage], tree: Tree, former: dict[Name, Former]
) -> Iterator[Finding]:
    for passage in passages:
        for kind, mention in _mentions(passage):
            was = former.get((kind, mention.text))
            if (
                not was
                or was.manifest in tree.unreadable
                or _exists(kind, mention.text, tree)
            ):
                continue
            new = was.successor if (kind, was.successor) in tree.declared else ""
            fate = f"was renamed to `{new}` in" if new else "is no longer in"
            message = f"the {_TITLES[kind]} `{mention.text}` {fate} {was.manifest}"
            yield mention.finding(
                "script" if kind == "script" else "target", message, [was.manifest], new
            )


def _mentions(passage: Passage) -> Iterator[tuple[Kind, Mention]]:
    for command in _COMMAND.finditer(passage.text):
        words = re.finditer(r"\S*[^\s.:]", command[2])
        arguments = [
            Mention(passage, command.start(2) + w.start(), command.start(2) + w.end())
            for w in words
        ]
        if named := _named_by(Mention(passage, *command.span(1)), _operands(arguments)):
            whole = Mention(passage, command.start(), named[-1].end)
            if wording.relies_on(whole):
                yield from (
                    (_KINDS.get(command[1], "script"), mention) for mention in named
                )
    for phrase in _NAMED.finditer(passage.text):
        if wording.relies_on(mention := Mention(passage, *phrase.span(1))):
            yield _KINDS.get(phrase[2], "script"), mention


def _operands(arguments: list[Mention]) -> list[Mention]:
    """Without options, their values and assignments."""
    previous = ["", *(argument.text for argument in arguments)]
    return [
        argument
        for argument, before in zip(arguments, previous, strict=False)
        if not re.match(r"-|\w+=", argument.text)
        and not {before, argument.text} & set(_TAKE_A_VALUE)
    ]


def _named_by(runner: Mention, operands: list[Mention]) -> list[Mention]:
    if not operands:
        return []
    first = operands[0].text
    if runner.text in ("make", "just"):
        if runner.code:
            return operands if runner.text == "make" else operands[:1]
        # "Make docs clearer" is English.
        is_command = wording.follows(runner, _INVOKED) or re.search(r"\w[-_:]\w", first)
        return operands[:1] if is_command else []
    if first in _RUN:
        return operands[1:2]
    is_short = (
        first in ("test", "start")
        if runner.text == "npm"
        else runner.text in _SHORT_FORM
    )
    return operands[:1] if is_short and first not in _BUILT_IN else []


def _exists(kind: Kind, name: str, tree: Tree) -> bool:
    if (kind, name) in tree.declared:
        return True
    if kind == "script":
        # Runners also start the programs that dependencies install.
        return ("dependency", package_key(name)) in tree.declared
    patterns = (target for of, target in tree.declared if of == kind and "%" in target)
    return any(
        fnmatch.fnmatchcase(name, pattern.replace("%", "*")) for pattern in patterns
    )
