"""Citations of dependencies that no manifest lists any more."""

import re
import sys
from collections.abc import Iterator

from memrato.check import package_names, wording
from memrato.check.findings import Finding
from memrato.check.git_history import Former
from memrato.check.manifests import Name, package_key
from memrato.check.passages import Mention, Passage
from memrato.check.tree import Tree

_NAME = re.compile(r"(?a)(?<![\w./@$-])@?[A-Za-z](?:[\w./-]*\w)?(?![\w/]|:\w)")
# A tool that leaves a manifest is often still installed by one of these.
_SET_UP = re.compile(
    r"\.pre-commit-config\.yaml|setup\.(?:py|cfg)|tox\.ini|\.?mise\.toml|environment\.ya?ml|flake\.nix"
    r"|Brewfile|deno\.jsonc?|[^/]+\.gemspec"
)
_CALLED_A_PACKAGE = (
    r"(?:library|lib|package|crate|gem|dependency|client|sdk|framework|module)\b"
)
_USED = r"uses?|using|prefer|import|install|depends? on|(?:built|based|relies|rely) (?:on|with)"
_MEANS = rf"{_USED}|with|via|through|by|is|are|runs?|(?<= )(?:on|in|from|under)"
_ROLE = r"(?:client|library|framework|formatter|linter|runner|orm|server|bundler)"
_ENDS_A_NAME = (
    r"$|[,()]|(?:for|to|and|or|in|as|with|not|only|everywhere|when|because|so|v?\d+)\b"
)
_ACTS = r"(?:is|handles|does|runs|formats|parses|provides|powers|serves|manages|renders|validates)\b"


def dead_citations(
    passages: list[Passage], tree: Tree, former: dict[Name, Former]
) -> Iterator[Finding]:
    gone = {
        name: was.manifest
        for (kind, name), was in former.items()
        if kind == "dependency"
        and (kind, name) not in tree.declared
        and was.manifest not in tree.unreadable
    }
    cited = [
        (name, mention)
        for passage in (passages if gone else [])
        for name, mention in _mentions(passage, gone)
        if _means_the_package(name, mention) and wording.relies_on(mention)
    ]
    provided = (
        _provided_otherwise({name for name, _ in cited}, tree) if cited else set()
    )
    for name, mention in cited:
        if name not in provided:
            message = f"`{mention.text}` is no longer a dependency in {gone[name]}"
            yield mention.finding("dependency", message, [gone[name]])


def _mentions(passage: Passage, gone: dict[str, str]) -> Iterator[tuple[str, Mention]]:
    for word in _NAME.finditer(passage.text):
        # `lodash.get()` and `lodash/fp` cite lodash, and `lodash.md` does not.
        member = re.match(
            r"[a-z]\w*(?=\.\w+\(|/\w+`)", passage.text[word.start() : word.end() + 1]
        )
        for text in (word[0], member[0] if member else ""):
            if (name := package_key(text)) in gone:
                yield name, Mention(passage, word.start(), word.start() + len(text))
                break


def _means_the_package(name: str, mention: Mention) -> bool:
    """The more ordinary the word, the more plainly the sentence must treat it as a package."""
    if wording.precedes(mention, _CALLED_A_PACKAGE):
        return True
    if name in package_names.SERVICES:
        return _leads_its_code(mention) and wording.follows(mention, _USED)
    if package_names.is_generic(name):
        return (
            _leads_its_code(mention)
            and wording.follows(mention, _USED)
            and _stands_alone(mention)
        )
    if re.search(r"[-/@.\d]|.[A-Z]", mention.text):
        return True
    if mention.code:
        return _leads_its_code(mention)
    return _is_named_in_prose(name, mention)


def _is_named_in_prose(name: str, mention: Mention) -> bool:
    is_english = package_names.is_english(name)
    if not re.search(r"\w", mention.before):
        return wording.precedes(
            mention, _ACTS if is_english else rf"{_ACTS}|\w+s\b|for\b|\+|[はでを用]"
        )
    if mention.text[0].isupper() and not _is_in_a_title(mention):
        return (
            not is_english
            or wording.follows(mention, _MEANS)
            or mention.before.endswith((":", ","))
        )
    if re.search(r"\b(?:the|an?|each|every|any)$", mention.before):
        return False
    if re.search(r"(?:用|通过|基于|は)$", mention.before):
        return True
    if is_english:
        return wording.follows(
            mention, rf"{_USED}|with|via|through|by|run|{_ROLE} is"
        ) and _stands_alone(mention)
    is_listed = mention.before.endswith((":", "(", ",", "+")) and _stands_alone(mention)
    return is_listed or wording.follows(mention, _MEANS)


def _stands_alone(mention: Mention) -> bool:
    return wording.precedes(mention, _ENDS_A_NAME)


def _is_in_a_title(mention: Mention) -> bool:
    earlier = mention.passage.text[max(mention.start - 30, 0) : mention.start]
    return bool(
        mention.passage.block.level or re.search(r"[\w*&] +[A-Z]\w+ $", earlier)
    )


def _leads_its_code(mention: Mention) -> bool:
    """As in `black .` or `npx jest`, and unlike the last word of `gh list requests`."""
    if not mention.code:
        return False
    lead = mention.passage.text[
        max(mention.code.start(), mention.start - 30) : mention.start
    ]
    runners = r"npx|bunx|pnpm|yarn|uvx|run|exec|import|from|require|install|add"
    return bool(re.search(rf"(?:[`\n$&|]|\b(?:{runners})|-m)[ ('\"]*$", lead))


def _provided_otherwise(names: set[str], tree: Tree) -> set[str]:
    """By the language, by a set-up file, or by a package that extends it or has taken over its name."""
    texts = tree.read(
        [
            path
            for path in tree.paths.files
            if "/" not in path and _SET_UP.fullmatch(path)
        ]
    )
    provided = {
        package_key(word)
        for text in texts.values()
        for word in re.findall(r"[\w-]+", text)
    }
    provided.update(sys.stdlib_module_names)
    for kind, name in tree.declared:
        if kind in ("dependency", "runtime") and not name.startswith("@types/"):
            scope, _, bare = name.rpartition("/")
            provided.update(
                (
                    bare,
                    scope.removeprefix("@"),
                    re.sub(r"-(?:binary|es|core|cli)$", "", name),
                )
            )
    return names & provided
