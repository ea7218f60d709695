"""What a repository learned under `init --global` alone, which `init` moves into its `.memory/`."""

import contextlib

from memrato.memory import layers
from memrato.project import Place
from memrato.proposals import queue
from memrato.system import files
from memrato.system.locks import Lock
from memrato.text.markdown.document import Document


def move_in(place: Place) -> list[str]:
    """Returns the labels of the files that gained something."""
    early = place.folder_before_init
    if not early or not early.is_dir() or place.is_before_init:
        return []
    gained = []
    with Lock(early), queue.locked(place):
        for layer in (layers.require(place, layers.LOCAL), queue.file(place)):
            kept = early / layer.path.name
            text, present = files.read_text(kept), layer.read()
            # It is there already if an earlier run was killed before it removed the old file.
            if _has_content(Document(text)) and text not in present.text:
                layer.write(
                    f"{present.text}\n{text}" if _has_content(present) else text
                )
                gained.append(layer.label)
            files.remove(kept)
        with contextlib.suppress(
            OSError
        ):  # The person's editor may have left a file in it.
            early.rmdir()
    return gained


def _has_content(document: Document) -> bool:
    return any(block.kind != "heading" for block in document.blocks)
