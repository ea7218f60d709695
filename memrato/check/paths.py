"""Citations of files and folders that the repository once had."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memrato.check import renames, wording
from memrato.check.findings import Finding
from memrato.check.git_history import History
from memrato.check.manifests import FOREIGN
from memrato.check.mentions import Mention, ScannedBlock
from memrato.check.tree import Paths, Tree
from memrato.errors import MemratoError
from memrato.project import MEMORY
from memrato.system.git import work_tree
from memrato.system.git.runner import Git
from memrato.text.patterns import lazy_pattern

# A word includes the marks of globs, variables and placeholders, so it matches no path.
_IN_PROSE = lazy_pattern(r"[A-Za-z0-9À-ɏ_./@~$*{}<>+%\\-]+")
_IN_CODE = lazy_pattern(r"""(?:[^\s`'"()\[\],;|=:#&]|(?<=/)[(\[]+[\w.-]+[)\]]+)+""")
_FILE_NAME = lazy_pattern(r"\.[A-Za-z][\w-]*$|(?:^|/)[A-Z]\w*file$")
_FRAMEWORK = lazy_pattern(
    r"(?i)(?:node|next|nuxt|vue|react|three|chart|d3|express|moment|day|ember|nest)\.js"
)
_BUILD_OUTPUT = lazy_pattern(
    r"(?:^|/)(?:dist|build|out|target|coverage|htmlcov|node_modules"
    r"|__pycache__|\.next|_site)"
    r"(?:/(?!.*\.(?:sh|py|go|rs|ts|mk|md|ya?ml)$)|$)"
)
_BRANCH = lazy_pattern(r"branch|\btag|rebase|merge|\bpush|checkout|分支|ブランチ")
_BRANCH_NAME = lazy_pattern(
    r"(?:origin|upstream|release|feature|feat|fix|hotfix|bugfix|chore)/[^/]+"
)
_GIT_ON_A_REF = lazy_pattern(
    r"\bgit (?:checkout|switch|push|pull|fetch|merge|rebase|branch|tag)\b"
)
_MADE_LATER = r"generates?|creates?|produces?|emits?|outputs?(?: to)?|writes"


class _DeadPath(NamedTuple):
    mention: Mention
    path: str
    """From the repository's top."""


def dead_citations(
    blocks: list[ScannedBlock], tree: Tree, history: History
) -> Iterator[Finding]:
    cited = list(_dead_paths(blocks, tree, Paths(history.deleted)))
    ignored = _ignored(tree.root, {dead.path for dead in cited})
    cited = [dead for dead in cited if dead.path not in ignored]
    moved = renames.follow({dead.path for dead in cited}, history, tree.paths)
    for dead in cited:
        mention = dead.mention
        if dead.path in moved:
            new = _respelled(dead, moved[dead.path], tree.root)
            message = f"`{mention.text}` was renamed to `{new}`"
            yield mention.finding("path", message, [dead.path], new)
        elif not _is_generated(dead):
            message = f"`{mention.text}` no longer exists"
            yield mention.finding("path", message, [dead.path])


def _dead_paths(
    blocks: list[ScannedBlock], tree: Tree, lost: Paths
) -> Iterator[_DeadPath]:
    for scanned in blocks:
        for mention in filter(_looks_like_a_path, _mentions(scanned)):
            path = _lost_path(mention, tree, lost)
            if path and wording.relies_on(mention) and not _is_branch(mention):
                yield _DeadPath(mention, path)


def _is_generated(dead: _DeadPath) -> bool:
    if _BUILD_OUTPUT.search(dead.path):
        return True
    return wording.follows(dead.mention, _MADE_LATER)


def _mentions(scanned: ScannedBlock) -> Iterator[Mention]:
    """Each word of the block, and each piece of inline code that has spaces."""
    spans = [word.span() for word in _IN_PROSE.finditer(scanned.prose)]
    for code in scanned.code:
        spans += [word.span() for word in _IN_CODE.finditer(scanned.text, *code.span())]
        if code["ticks"] and " " in code[0]:
            ticks = len(code["ticks"])
            spans.append((code.start() + ticks, code.end() - ticks))
    for start, end in spans:
        # After a colon it is a path on a host, in an image or in a commit.
        if re.fullmatch(r"[A-Za-z0-9]:", scanned.text[max(start - 2, 0) : start]):
            continue
        word = scanned.text[start:end]
        path_start = start + 1 if word.startswith("@") else start
        yield Mention(scanned, path_start, start + len(word.rstrip(".")))


def _lost_path(mention: Mention, tree: Tree, lost: Paths) -> str | None:
    """The deleted path that it names, unless it can also be read as one that exists."""
    readings = list(_readings(mention, tree.root).values())
    if any(map(tree.may_have, readings)):
        return None
    exact = next((path for path in readings if path in lost), None)
    path = exact or _lost_path_ending_in(mention.text, lost)
    if not path or tree.may_have(path):
        return None
    namesakes = tree.paths.ending_in(posixpath.normpath(mention.text))
    if not namesakes or (exact and _is_from_the_top(mention, namesakes)):
        return path
    return None


def _lost_path_ending_in(text: str, lost: Paths) -> str | None:
    if not _FILE_NAME.search(text) and not text.endswith("/"):
        return None
    paths = lost.ending_in(posixpath.normpath(text))
    return next((path for path in paths if not FOREIGN.search(path)), None)


def _looks_like_a_path(mention: Mention) -> bool:
    text = mention.text
    if "/" in text:
        return not text.startswith("/")
    if _FILE_NAME.search(text):
        return not _FRAMEWORK.fullmatch(text)
    if not mention.code:
        return False
    return wording.precedes(mention, r"(?:folder|directory|dir)\b")


def _readings(mention: Mention, root: Path) -> dict[str, str]:
    """The path that it is from each folder: the project's, the top and its file's."""
    source = mention.scanned.source
    folder = os.path.relpath(source.path.parent, root).replace(os.sep, "/")
    parent, name = posixpath.split(folder)
    project = parent if name in (MEMORY, ".claude") else folder
    return {
        base: posixpath.normpath(posixpath.join(base, mention.text))
        for base in (project, "", folder)
    }


def _is_from_the_top(mention: Mention, namesakes: list[str]) -> bool:
    """Whether `lib/pay.py` is out of date, and not short for `api/lib/pay.py`."""
    if "/" not in mention.text.rstrip("/") or len(namesakes) > 1:
        return False
    left_out = namesakes[0].removesuffix(posixpath.normpath(mention.text))
    parent = posixpath.basename(left_out.rstrip("/"))
    block = mention.scanned.block
    around = " ".join([block.text, *(heading.text for heading in block.headings)])
    return parent.lower() not in re.findall(r"[\w-]+", around.lower())


def _is_branch(mention: Mention) -> bool:
    text = mention.text
    if _FILE_NAME.search(text):
        return False
    in_command = mention.code and _GIT_ON_A_REF.search(mention.code[0])
    is_called_one = wording.precedes(mention, "branch") or wording.follows(
        mention, "branch(?:es)?(?: named| called)?"
    )
    in_git_talk = not text.endswith("/") and _BRANCH.search(wording.clause(mention))
    is_named_like_one = _BRANCH_NAME.fullmatch(text)
    return bool(in_command or is_called_one or in_git_talk or is_named_like_one)


def _ignored(root: Path, paths: set[str]) -> set[str]:
    """Those that git ignores. They were not lost: each person has their own."""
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


def _respelled(dead: _DeadPath, new: str, root: Path) -> str:
    """The new path, written from the same folder and in the same way as the old one."""
    readings = _readings(dead.mention, root)
    base = next((base for base, path in readings.items() if path == dead.path), "")
    spelling = posixpath.relpath(new, base or ".")
    if dead.mention.text.startswith("./"):
        spelling = f"./{spelling}"
    if dead.mention.text.endswith("/"):
        spelling += "/"
    return spelling
