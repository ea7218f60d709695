"""Moving what a repository learned before `init` into its `.memory/`."""

import contextlib

from memrato.memory import layers
from memrato.project import Place
from memrato.proposals import queue
from memrato.system import files
from memrato.system.locks import Lock
from memrato.text.markdown.document import Document


def move_in(place: Place) -> list[str]:
    """Move the local layer and the queue, and return the labels of those that grew."""
    early = place.folder_before_init
    if not early or not early.is_dir() or place.is_before_init:
        return []
    gained = []
    with Lock(early), queue.locked(place):
        for layer in (layers.require(place, layers.LOCAL), queue.file(place)):
            kept = early / layer.path.name
            text, present = files.read_text(kept), layer.read()
            # An earlier run may have been killed before it removed the old file.
            if _has_content(Document(text)) and text not in present.text:
                layer.write(
                    f"{present.text}\n{text}" if _has_content(present) else text
                )
                gained.append(layer.label)
            files.remove(kept)
        # The person's editor may have left a file in it.
        with contextlib.suppress(OSError):
            early.rmdir()
    return gained


def _has_content(document: Document) -> bool:
    return any(block.kind != "heading" for block in document.blocks)
