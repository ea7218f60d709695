"""Telling which new file is which vanished one, by their text.

Git's own detection cannot serve: it sees an encrypted note as noise, and a file that is held back not at all.
"""

import hashlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from memrato.notes import notes
from memrato.sync import trees
from memrato.sync.clone import Clone
from memrato.sync.trees import Version
from memrato.system.git.diffs import FileChange
from memrato.text import similarity
from memrato.text.markdown import front_matter

# The share of the old file's wording that the new one must have. Keeping the file's name counts for some.
_LEAST_KEPT = 0.5
_LEAST_KEPT_UNDER_ONE_NAME = 0.25
# Two notes from one template share most of their wording, and differ in name and title.
_LEAST_KEPT_UNDER_ANOTHER_TITLE = 1.0
_TITLE = re.compile(r"(?m)^(?:#|title:) +(.*\S)")
# Past this many pairs, only files of one name are compared.
_MOST_PAIRS = 50_000
_COMPARED_BYTES = 500_000
_HEADING = re.compile(r"(?m)^#{1,6} .*")


class Fingerprint(NamedTuple):
    digest: bytes
    phrases: set[int]
    """The hash of each pair of neighbouring words."""
    title: str


def fingerprint(content: bytes) -> Fingerprint:
    text = (
        ""
        if b"\0" in content
        else content[:_COMPARED_BYTES].decode("utf-8-sig", "replace").casefold()
    )
    # Notes from one template share their front matter and headings, and a renamed note
    # often gets a new title.
    body = _HEADING.sub("", front_matter.removed(text))
    phrases = _phrases(body) or _phrases(text)
    title = _TITLE.search(text)
    return Fingerprint(
        hashlib.sha256(content).digest(), phrases, title[1] if title else ""
    )


def among(clone: Clone, changes: Iterable[FileChange]) -> dict[str, str]:
    """The new name of each file that these changes rename."""
    gone, added = [], []
    for change in changes:
        path, old, new = change.path, change.old, change.new
        if old and old.is_file and not new:
            gone.append(Version(path, old))
        elif new and new.is_file and not old:
            added.append(Version(path, new))
    if not (gone and added):
        return {}
    return pair(fingerprints(clone, gone), fingerprints(clone, added))


def fingerprints(clone: Clone, versions: list[Version]) -> dict[str, Fingerprint]:
    contents = zip(versions, trees.contents(clone, versions), strict=True)
    return {version.path: fingerprint(content) for version, content in contents}


def pair(
    gone: Mapping[str, Fingerprint],
    added: Mapping[str, Fingerprint],
    *,
    whatever_the_title: bool = False,
) -> dict[str, str]:
    """Return the new name of each vanished file that has one.

    `whatever_the_title` is for callers to whom a missed rename is the worse mistake.
    """
    # A conflict copy is more like our version than the merged note is.
    added = {
        name: added[name]
        for name in added
        if posixpath.dirname(name) not in notes.CONFLICT_FOLDERS
    }
    renamed = _identical(gone, added)
    taken = set(renamed.values())
    old_names = [name for name in gone if name not in renamed and gone[name].phrases]
    new_names = [name for name in added if name not in taken]
    few = len(old_names) * len(new_names) <= _MOST_PAIRS
    namesakes = defaultdict(list)
    for name in new_names:
        namesakes[posixpath.basename(name)].append(name)
    scored = []
    for old in old_names:
        same_name = namesakes[posixpath.basename(old)]
        for new in new_names if few else same_name:
            before, after = gone[old].phrases, added[new].phrases
            shared = len(before & after)
            if new in same_name:
                least = _LEAST_KEPT_UNDER_ONE_NAME
            elif whatever_the_title or gone[old].title == added[new].title:
                least = _LEAST_KEPT
            else:
                least = _LEAST_KEPT_UNDER_ANOTHER_TITLE
            if shared / len(before) >= least:
                scored.append(
                    (new in same_name, shared / len(before | after), old, new)
                )
    best_first = [(old, new) for _, _, old, new in sorted(scored, reverse=True)]
    for new, old in similarity.one_to_one(best_first).items():
        renamed[old] = new
    return renamed


def keeps_filter(clone: Clone, old: str, new: str) -> bool:
    """An edit to an encrypted note must not follow it to a name under which it would go out in the clear."""
    filters = clone.filters([old, new])
    return old not in filters or filters[old] == filters.get(new)


def _identical(
    gone: Mapping[str, Fingerprint], added: Mapping[str, Fingerprint]
) -> dict[str, str]:
    """Of several files with one content, those of one name are paired first."""
    twins = defaultdict(list)
    for name, found in added.items():
        twins[found.digest].append(name)
    renamed = {}
    for any_name in (False, True):
        for old, found in gone.items():
            name = posixpath.basename(old)
            fitting = [
                new
                for new in twins[found.digest]
                if any_name or posixpath.basename(new) == name
            ]
            if fitting and old not in renamed:
                renamed[old] = fitting[0]
                twins[found.digest].remove(fitting[0])
    return renamed


def _phrases(text: str) -> set[int]:
    phrases: set[int] = set()
    for line in text.splitlines():
        words = similarity.wording(line)
        phrases.update(map(hash, pairwise(words) if len(words) > 1 else words))
    return phrases
