"""Read a shelf's file into documents: entries, notes, handoffs and bon items."""

import os
import re
from collections.abc import Iterator
from datetime import date, datetime, time
from pathlib import Path
from typing import NamedTuple

from memrato.archive.passages import Passage
from memrato.memory.layers import Layer
from memrato.notes import notes
from memrato.notes.stores import Store
from memrato.project import UNKNOWN_FOLDER
from memrato.search.note_links import OWN_NAME
from memrato.search.public_lines import public_lines
from memrato.system import files
from memrato.system.claude_folders import encoded
from memrato.text.markdown import links
from memrato.text.markdown.document import Document as Markdown
from memrato.text.strings import shorten
from memrato.transcripts.session import derived_id


class Searchable(NamedTuple):
    key: str
    title: str
    time: float
    heading: str
    """Searched beside the passages, and with more weight."""
    passages: list[Passage]
    mentions: tuple[str, ...] = ()
    """Its `#tags`, and the keys of its links, its title and its aliases."""
    project: str = ""


def entries(layer: Layer) -> list[Searchable]:
    document = layer.read()
    kept = "".join(
        "\n" if at in document.disputed else line
        for at, line in enumerate(document.lines)
    )
    numbers, text = _public(kept)
    changed = (
        os.path.getmtime(layer.path)
        if layer.path.exists()
        else datetime.now().timestamp()
    )
    found = {}
    for block in Markdown(text).blocks:
        if block.kind not in ("heading", "front matter") and block.text:
            key = "e" + derived_id(str(layer.path), block.text)[:9]
            passage = Passage(
                1,
                "",
                numbers[block.start],
                block.text if block.kind == "entry" else block.shown,
            )
            found[key] = Searchable(
                key, block.section or layer.label, changed, block.section, [passage]
            )
    return list(found.values())


def note(store: Store, path: Path) -> Searchable:
    numbers, text = _public(files.read_text(path))
    parsed = notes.parse(text, path.stem)
    name = notes.name_of(store, path)
    stated = parsed.fields.get("description")
    heading = [
        parsed.title,
        stated if isinstance(stated, str) else "",
        *(f"#{tag}" for tag in parsed.tags),
    ]
    heading.append(name if links.key(name) != links.key(parsed.title) else "")
    mentions = [
        *(f"#{tag.casefold()}" for tag in parsed.tags),
        *map(links.key, parsed.links),
    ]
    if notes.is_conflict_copy(store, path):
        # Links by title must lead to the note itself, not to its copy.
        title = f"Conflict copy: {parsed.title}"
    else:
        title = parsed.title
        mentions += [OWN_NAME + links.key(each) for each in (title, *parsed.aliases)]
    return Searchable(
        f"{store.name}/{name}",
        shorten(title, 120),
        _noon(parsed.date) or os.path.getmtime(path),
        " ".join(filter(None, heading)),
        _paragraphs(parsed.body, numbers[parsed.body_line - 1 :]),
        tuple(dict.fromkeys(mentions)),
    )


def handoff(path: Path) -> Searchable:
    numbers, text = _public(files.read_text(path))
    preamble = text.partition("\n## ")[0]
    purpose = re.search(r"(?m)^purpose: *(.*\S)", preamble)
    day = re.search(r"\d{4}-\d\d-\d\d", f"{text.partition(chr(10))[0]} {path.stem}")
    title = shorten(f"Handoff: {purpose[1] if purpose else path.stem}", 120)
    written = _noon(day[0] if day else "") or os.path.getmtime(path)
    project = (
        path.parents[2]
        if path.parent.parent.name == ".bon"
        else _decoded_folder(path.parent)
    )
    return Searchable(
        f"handoff:{path.stem}",
        title,
        written,
        title,
        _paragraphs(text, numbers),
        project=str(project),
    )


def _public(text: str) -> tuple[list[int], str]:
    lines = public_lines(text)
    return [number for number, _ in lines], "\n".join(line for _, line in lines)


def _paragraphs(text: str, numbers: list[int]) -> list[Passage]:
    blocks = [block for block in Markdown(text).blocks if block.raw.strip()]
    return [
        Passage(at, "", numbers[block.start], block.raw)
        for at, block in enumerate(blocks, 1)
    ]


def _noon(day: str) -> float:
    try:
        return datetime.combine(date.fromisoformat(day), time(12)).timestamp()
    except (ValueError, OverflowError):
        return 0


def _decoded_folder(folder: Path) -> str:
    """The project behind a name such as `-home-dev-my-app`, as far as its folders still exist."""
    if not folder.name.startswith("-"):
        return str(folder)
    fitting = set(
        map(
            os.path.realpath,
            _decodings(Path(folder.anchor), encoded(folder.name) + "-"),
        )
    )
    fitting = set(filter(os.path.isdir, fitting)) or fitting
    # A guess between two could put one scope's handoff into another.
    return fitting.pop() if len(fitting) == 1 else UNKNOWN_FOLDER


def _decodings(above: Path, rest: str) -> Iterator[Path]:
    names = _subfolders(above) if rest != "-" else []
    inside = [name for name in names if rest.startswith(f"-{encoded(name)}-")]
    for name in inside:
        yield from _decodings(above / name, rest[len(encoded(name)) + 1 :])
    if not inside:
        yield above / rest.strip("-")


def _subfolders(folder: Path) -> list[str]:
    return next(os.walk(folder), ("", [], []))[1]
