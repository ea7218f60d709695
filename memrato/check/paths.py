"""Citations of files and folders that the repository once had."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memrato.check import renames, wording
from memrato.check.findings import Finding
from memrato.check.git_history import History
from memrato.check.manifests import FOREIGN
from memrato.check.passages import Mention, Passage
from memrato.check.tree import Paths, Tree
from memrato.errors import MemratoError
from memrato.project import MEMORY
from memrato.system.git import work_tree
from memrato.system.git.runner import Git

# These take in the marks of globs, variables and placeholders, so that such a word matches no path.
_IN_PROSE = re.compile(r"[A-Za-z0-9À-ɏ_./@~$*{}<>+%\\-]+")
_IN_CODE = re.compile(r"""(?:[^\s`'"()\[\],;|=:#&]|(?<=/)[(\[]+[\w.-]+[)\]]+)+""")
_FILE_NAME = re.compile(r"\.[A-Za-z][\w-]*$|(?:^|/)[A-Z]\w*file$")
_FRAMEWORK = re.compile(
    r"(?i)(?:node|next|nuxt|vue|react|three|chart|d3|express|moment|day|ember|nest)\.js"
)
_BUILD_OUTPUT = re.compile(
    r"(?:^|/)(?:dist|build|out|target|coverage|htmlcov|node_modules|__pycache__|\.next|_site)"
    r"(?:/(?!.*\.(?:sh|py|go|rs|ts|mk|md|ya?ml)$)|$)"
)
_BRANCH = re.compile(r"branch|\btag|rebase|merge|\bpush|checkout|分支|ブランチ")
_BRANCH_NAME = re.compile(
    r"(?:origin|upstream|release|feature|feat|fix|hotfix|bugfix|chore)/[^/]+"
)
_GIT_ON_A_REF = re.compile(
    r"\bgit (?:checkout|switch|push|pull|fetch|merge|rebase|branch|tag)\b"
)
_MADE_LATER = r"generates?|creates?|produces?|emits?|outputs?(?: to)?|writes"


@dataclass(frozen=True)
class _Dead:
    mention: Mention
    path: str
    """From the repository's top."""


def dead_citations(
    passages: list[Passage], tree: Tree, history: History
) -> Iterator[Finding]:
    lost = Paths(history.deleted)
    dead = [
        _Dead(mention, path)
        for passage in passages
        for mention in _mentions(passage)
        if (path := _lost_path(mention, tree, lost))
        and wording.relies_on(mention)
        and not _is_branch(mention)
    ]
    ignored = _ignored(tree.root, {each.path for each in dead})
    dead = [each for each in dead if each.path not in ignored]
    moved = renames.follow({each.path for each in dead}, history, tree.paths)
    for each in dead:
        mention = each.mention
        if each.path in moved:
            new = _respelled(each, moved[each.path], tree.root)
            yield mention.finding(
                "path", f"`{mention.text}` was renamed to `{new}`", [each.path], new
            )
        elif not _BUILD_OUTPUT.search(each.path) and not wording.follows(
            mention, _MADE_LATER
        ):
            yield mention.finding(
                "path", f"`{mention.text}` no longer exists", [each.path]
            )


def _mentions(passage: Passage) -> Iterator[Mention]:
    spans = [word.span() for word in _IN_PROSE.finditer(passage.prose)]
    for code in passage.code:
        spans += [word.span() for word in _IN_CODE.finditer(passage.text, *code.span())]
        if code["ticks"] and " " in code[0]:
            spans.append(
                (code.start() + len(code["ticks"]), code.end() - len(code["ticks"]))
            )
    for start, end in spans:
        word = passage.text[start:end]
        # After a colon it is a path on a host, in an image or in a commit.
        if not re.fullmatch(r"[A-Za-z0-9]:", passage.text[max(start - 2, 0) : start]):
            yield Mention(
                passage, start + word.startswith("@"), start + len(word.rstrip("."))
            )


def _lost_path(mention: Mention, tree: Tree, lost: Paths) -> str | None:
    """The deleted path that it names, unless it can also be read as one that exists."""
    text = mention.text
    if not _looks_like_a_path(mention):
        return None
    readings = [
        posixpath.normpath(posixpath.join(base, text))
        for base in _bases(mention, tree.root)
    ]
    if any(map(tree.may_have, readings)):
        return None
    tail = posixpath.normpath(text)
    exact = next((path for path in readings if path in lost), None)
    if not exact and not _FILE_NAME.search(text) and not text.endswith("/"):
        return None
    path = exact or next(
        (path for path in lost.ending_in(tail) if not FOREIGN.search(path)), None
    )
    if not path or tree.may_have(path):
        return None
    namesakes = tree.paths.ending_in(tail)
    return (
        None
        if namesakes and not (exact and _is_from_the_top(mention, namesakes))
        else path
    )


def _looks_like_a_path(mention: Mention) -> bool:
    text = mention.text
    if "/" in text:
        return not text.startswith("/")
    if _FILE_NAME.search(text):
        return not _FRAMEWORK.fullmatch(text)
    return bool(mention.code) and wording.precedes(
        mention, r"(?:folder|directory|dir)\b"
    )


def _bases(mention: Mention, root: Path) -> list[str]:
    """The folders that a path may start from: the document's, its project's and the repository's."""
    source = mention.passage.source
    folder = os.path.relpath(source.path.parent, root).replace(os.sep, "/")
    project = (
        posixpath.dirname(folder)
        if posixpath.basename(folder) in (MEMORY, ".claude")
        else folder
    )
    return [project, "", folder]


def _is_from_the_top(mention: Mention, namesakes: list[str]) -> bool:
    """Whether `lib/pay.py` is out of date, rather than short for the `api/lib/pay.py` that exists."""
    if "/" not in mention.text.rstrip("/") or len(namesakes) > 1:
        return False
    block = mention.passage.block
    around = " ".join(
        [block.text, *(heading.text for heading in block.headings)]
    ).lower()
    parent = (
        namesakes[0]
        .removesuffix(posixpath.normpath(mention.text))
        .rstrip("/")
        .rpartition("/")[2]
    )
    return parent.lower() not in re.findall(r"[\w-]+", around)


def _is_branch(mention: Mention) -> bool:
    if _FILE_NAME.search(mention.text):
        return False
    in_command = mention.code and _GIT_ON_A_REF.search(mention.code[0])
    named = wording.precedes(mention, "branch") or wording.follows(
        mention, "branch(?:es)?(?: named| called)?"
    )
    in_git_talk = not mention.text.endswith("/") and _BRANCH.search(
        wording.clause(mention)
    )
    return bool(
        in_command or named or in_git_talk or _BRANCH_NAME.fullmatch(mention.text)
    )


def _ignored(root: Path, paths: set[str]) -> set[str]:
    """A file that git is told to ignore was not lost: each person has, or builds, their own."""
    # Git refuses the whole list if one path leads through a symlink.
    asked = [
        path for path in paths if os.path.realpath(root / path) == str(root / path)
    ]
    if not asked:
        return set()
    # A rule for a folder matches only a path that ends in a slash.
    spellings = [*asked, *(f"{path}/" for path in asked)]
    try:
        ignored = work_tree.ignored(Git(root), spellings)
    except MemratoError:
        return set()
    return {posixpath.normpath(path) for path in ignored}


def _respelled(dead: _Dead, new: str, root: Path) -> str:
    """The new path, from the same folder as the old one was written."""
    text = dead.mention.text
    bases = _bases(dead.mention, root)
    base = next(
        (
            base
            for base in bases
            if posixpath.normpath(posixpath.join(base, text)) == dead.path
        ),
        "",
    )
    relative = posixpath.relpath(new, base or ".")
    return "./" * text.startswith("./") + relative + "/" * text.endswith("/")
