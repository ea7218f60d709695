"""Notes: the markdown files of a store, with their front matter, tags and links."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from memrato.errors import MemratoError
from memrato.notes.stores import Store
from memrato.system import files
from memrato.text.strings import BOM

SUFFIXES = (".md", ".mdx")
CONFLICT_FOLDERS = ("conflicts", "local/conflicts")
_CONFLICT_COPY = r"(?s).*\.[\w-]+\.[0-9a-f]{8}(\.[^.]+)?"
_QUEUE = "proposed.md"
_FRONT_MATTER = r"(?s)---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
_CODE = r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|`[^`\n]*`"


class Note(NamedTuple):
    title: str
    description: str
    date: str
    """YYYY-MM-DD from the front matter or the file's name; empty if neither has one."""
    tags: list[str]
    links: list[str]
    """The targets of its `[[links]]`, without heading or label."""
    fields: dict[str, Any]
    """The front matter. Every scalar in it is a string."""
    body: str
    body_line: int
    """The line of the file on which the body begins."""


def walk(store: Store) -> Iterator[os.DirEntry[str]]:
    """A store's notes. Left out: names that begin with . or _, queues, and links that lead elsewhere."""
    hidden = set(map(str, store.hidden))
    waiting = [str(store.folder)]
    while waiting:
        try:
            entries = list(os.scandir(waiting.pop()))
        except OSError:
            continue
        for entry in entries:
            if _is_skipped(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting += [] if entry.path in hidden else [entry.path]
            elif entry.is_symlink():
                if entry.is_file() and contains(store, Path(entry.path)):
                    yield entry
            elif entry.name.endswith(SUFFIXES) and entry.is_file():
                yield entry


def conflict_copies(store: Store) -> list[str]:
    """The versions that sync set aside and the person has not dealt with yet, markdown or not."""
    found = [
        f"{folder}/{name}"
        for folder in CONFLICT_FOLDERS
        for name in files.names(store.folder / folder)
    ]
    return [name for name in found if is_conflict_copy(store, store.folder / name)]


def is_conflict_copy(store: Store, path: Path) -> bool:
    is_there = any(path.parent == store.folder / folder for folder in CONFLICT_FOLDERS)
    return is_there and bool(re.fullmatch(_CONFLICT_COPY, path.name))


def contains(store: Store, path: Path) -> bool:
    """Whether a file at this path would be one of the store's notes, also once links are followed."""
    return _holds(store, path) and _holds(store, Path(os.path.realpath(path)))


def paths(store: Store) -> list[Path]:
    return sorted(Path(entry.path) for entry in walk(store))


def name_of(store: Store, path: Path) -> str:
    """A note's name in its store, as `category/title`. With the store's name before it, that is its id."""
    return path.relative_to(store.folder).as_posix().removesuffix(".md")


def path_of(store: Store, name: str) -> Path:
    """The file of a note, which need not exist yet. A name that leads to no note of this store is refused."""
    path = store.folder / (name if name.endswith(SUFFIXES) else f"{name}.md")
    if "\0" in name or not contains(store, path):
        raise MemratoError(
            f"{name!r} is not the name of a note in {store.name}. Give one like `category/title`."
        )
    return path


def read(path: Path) -> Note:
    return parse(files.read_text(path), path.stem)


def parse(text: str, stem: str = "") -> Note:
    text = text.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")
    front = re.match(_FRONT_MATTER, text)
    fields = _fields(front[1] or "") if front else None
    body = text[front.end() :] if front and fields is not None else text
    fields = fields or {}
    prose = re.sub(_CODE, " ", body)
    heading = re.match(r"\s*# +(.+)", body)
    opening = re.search(r"(?m)^(?!#+ |---|<!--)\S.*", body)
    day = re.search(
        r"(\d{4})-?(0[1-9]|1[0-2])-?([0-2]\d|3[01])",
        f"{_field(fields, 'date', 'updated')} {stem}",
    )
    return Note(
        title=_field(fields, "title", "name")
        or (heading[1].strip() if heading else stem),
        description=_field(fields, "description")
        or (opening[0].strip() if opening else ""),
        date="-".join(day.groups()) if day else "",
        tags=list(
            dict.fromkeys(
                _listed_tags(fields) + re.findall(r"(?<!\S)#([^\W\d][\w/-]*)", prose)
            )
        ),
        links=list(
            dict.fromkeys(
                link.strip()
                for link in re.findall(r"\[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]", prose)
            )
        ),
        fields=fields,
        body=body,
        body_line=text.count("\n", 0, len(text) - len(body)) + 1,
    )


def link_names(name: str, title: str) -> set[str]:
    """All that a `[[link]]` may call the note of this name and title, as `link_key` gives it."""
    return {link_key(name), link_key(name.rpartition("/")[2]), link_key(title)}


def link_key(link: str) -> str:
    return re.sub(r"[\s_-]+", "-", link.strip().removesuffix(".md").casefold())


def _is_skipped(name: str) -> bool:
    return name.startswith((".", "_")) or name.lower() in (_QUEUE, "node_modules")


def _holds(store: Store, path: Path) -> bool:
    return (
        path.is_relative_to(store.folder)
        and path.suffix in SUFFIXES
        and not any(map(_is_skipped, path.relative_to(store.folder).parts))
        # On macOS `Scopes/` is the folder `scopes/`.
        and not any(
            Path(str(path).lower()).is_relative_to(str(hidden).lower())
            for hidden in store.hidden
        )
    )


def _fields(front_matter: str) -> dict[str, Any] | None:
    """None if the text between the two rules is no front matter."""
    import yaml

    try:
        fields = yaml.load(front_matter, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError):
        # People and other tools write `title: Fix: the parser`, which YAML forbids.
        fields = dict(re.findall(r"(?m)^([\w-]+): +(.*\S)", front_matter)) or None
    return fields if isinstance(fields, dict) else None


def _field(fields: dict[str, Any], *names: str) -> str:
    return next(
        (
            value.strip()
            for value in map(fields.get, names)
            if value and isinstance(value, str)
        ),
        "",
    )


def _listed_tags(fields: dict[str, Any]) -> list[str]:
    tags = fields.get("tags", [])
    listed = re.findall(r"[^\s,\[\]]+", tags) if isinstance(tags, str) else tags
    return [tag.removeprefix("#") for tag in listed if tag and isinstance(tag, str)]
