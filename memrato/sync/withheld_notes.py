"""The notes that upkeep leaves alone, and whose very names no model is told.

They are those that sync holds back, in whole or in part. Moving text could part a span from its tags.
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


def by_content(text: str) -> str:
    """Why a note with this text is left alone; empty if it is not."""
    if exclusions.is_marked_local(text.encode()):
        return exclusions.LOCAL
    if ("<" * 7 in text or ">" * 7 in text) and Document(text).disputed:
        return DISPUTED
    if private_spans(text):
        return "has a <private> span"
    return "holds a secret" if find_secrets(text) else ""


def by_name(store: Store, names: Collection[str]) -> set[str]:
    """The notes need not exist, and the store need not be a repository."""

    @functools.cache
    def is_apart(folder: str) -> bool:
        if not folder:
            return False
        path = store.folder / folder
        foreign = path.is_symlink() or os.path.lexists(path / ".git")
        return (
            foreign
            or bool(exclusions.by_place(store, f"{folder}/"))
            or is_apart(posixpath.dirname(folder))
        )

    apart = {
        name
        for name in names
        if is_apart(posixpath.dirname(name)) or visible(name) != name
    }
    if find_secrets("\n".join(names)):
        apart.update(filter(find_secrets, names))
    rest = set(names) - apart
    return (
        apart
        | ignore_rules.by_git(store.folder, rest)
        | ignore_rules.by_grug(store.folder, rest)
    )
