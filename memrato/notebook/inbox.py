"""The inbox: notes jotted down now, and filed later."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from memrato.errors import MemratoError
from memrato.notes import notes, stores
from memrato.project import Place, scope_of
from memrato.system import clock, files
from memrato.system.locks import Lock
from memrato.text.markdown import front_matter
from memrato.text.secrets import redact
from memrato.text.strings import BOM

FOLDER = "inbox"
_SLUG_LENGTH = 40


def add(place: Place, text: str) -> Path:
    """The text is kept as it is. The file is named after the first words."""
    return _save(place, _checked(text), text)


def add_words(place: Place, words: Sequence[str]) -> list[Path]:
    """A note for each file if all the words name files, or else one of the words."""
    missing = [word for word in words if not os.path.isfile(word)]
    if not missing:
        return add_files(place, list(map(Path, words)))
    if all(map(_looks_like_a_file, missing)):
        raise MemratoError(
            f"There is no file {missing[0]}. "
            "Check the path, or pipe it in if it is the note."
        )
    return [add(place, " ".join(words))]


def _looks_like_a_file(word: str) -> bool:
    is_one_word = len(word.split()) == 1
    return word.endswith((".md", ".txt")) and is_one_word and "://" not in word


def add_files(place: Place, paths: list[Path]) -> list[Path]:
    """A note for each, or none if one is unfit."""
    texts = {path: _copy_of(place, path) for path in paths}
    for path, text in texts.items():
        files.check_size(f"The note from {path}", text.encode())
    return [_save(place, text, path.stem) for path, text in texts.items()]


def _checked(text: str) -> str:
    text = text.removeprefix(BOM)
    if not text.strip():
        raise MemratoError(
            "The note is empty. Give its text, or a file, or pipe it in."
        )
    if "\0" in text:
        raise MemratoError(
            "That is not text. The inbox takes plain text or markdown, saved as UTF-8."
        )
    # Python passes on a command line's bytes that are not UTF-8 as surrogates.
    if re.search("[\ud800-\udfff]", text):
        raise MemratoError("The note is not UTF-8 text. Convert it, and try again.")
    return text.removesuffix("\n") + "\n"


def _save(place: Place, text: str, name: str) -> Path:
    place.require_known_scope()
    folder = place.personal_folder / FOLDER
    stem = f"{clock.now():%Y%m%dT%H%M%S}-{_slug(name)}"
    with Lock(place.personal_folder):
        path, number = folder / f"{stem}.md", 1
        while path.exists():
            number += 1
            path = folder / f"{stem}-{number}.md"
        files.write(path, text, private=True)
    return path


def _copy_of(place: Place, path: Path) -> str:
    if scope_of(path, place.config) not in (None, place.scope):
        raise MemratoError(
            f"{path} belongs to another scope. Add it from its own folder."
        )
    text = _checked(files.read_text(path))
    if _is_local(place, path.resolve()):
        return front_matter.with_field(text, "sync", "false")
    return text


def _is_local(place: Place, path: Path) -> bool:
    """Say whether a file's place in a store keeps it from sync. A copy loses that."""
    # Imported late: it loads much of sync, which a typed note does not need.
    from memrato.sync import withheld_notes

    store = stores.innermost(path, stores.every(place.config))
    return bool(
        store
        and withheld_notes.by_name(store, [path.relative_to(store.folder).as_posix()])
    )


def _slug(text: str) -> str:
    """Name a note by its first words, but none that are secret or private."""
    public = redact(text.removeprefix(BOM))[:2000]
    opening = notes.parse(public).body if public.startswith("---") else public
    words = re.findall(r"[^\W_]+", opening.strip().partition("\n")[0].lower())
    return "-".join(words[:8])[:_SLUG_LENGTH].rstrip("-") or "note"
