"""The notes that upkeep leaves alone, and whose very names no model is told.

They are those that sync holds back, in whole or in part. Moving their text could part
a private span from its tags.
"""

import functools
import os
import posixpath
from collections.abc import Collection

from memrato.notes.stores import Store
from memrato.sync import exclusions, ignore_rules
from memrato.text.markdown.document import Document
from memrato.text.private_spans import private_spans
from memrato.text.secrets import find_secrets
from memrato.text.strings import visible

DISPUTED = "has conflict markers"


def by_content(text: str) -> str | None:
    """Return why a note with this text is left alone, or None if it is not."""
    if exclusions.is_marked_local(text.encode()):
        return exclusions.LOCAL
    if ("<" * 7 in text or ">" * 7 in text) and Document(text).disputed:
        return DISPUTED
    if private_spans(text):
        return "has a <private> span"
    return "holds a secret" if find_secrets(text) else None


def by_name(store: Store, names: Collection[str]) -> set[str]:
    """Return those of the names that are left alone, whatever their notes hold.

    The notes need not exist, and the store need not be a repository.
    """

    @functools.cache
    def is_withheld(folder: str) -> bool:
        if not folder:
            return False
        return _is_excluded(store, folder) or is_withheld(posixpath.dirname(folder))

    withheld = {
        name
        for name in names
        if is_withheld(posixpath.dirname(name)) or visible(name) != name
    }
    # One search of all names is much quicker than one for each, and seldom finds any.
    if find_secrets("\n".join(names)):
        withheld.update(name for name in names if find_secrets(name))
    rest = set(names) - withheld
    ignored = ignore_rules.by_git(store.folder, rest)
    return withheld | ignored | ignore_rules.by_grug(store.folder, rest)


def _is_excluded(store: Store, folder: str) -> bool:
    path = store.folder / folder
    if path.is_symlink() or os.path.lexists(path / ".git"):
        return True
    return exclusions.by_place(store, f"{folder}/") is not None
