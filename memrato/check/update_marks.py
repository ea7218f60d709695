"""Keeping the marks that injection shows in step with the code."""

import hashlib

from memrato.check import codebase
from memrato.check.findings import Finding
from memrato.injection import stale_marks
from memrato.injection.stale_marks import Mark
from memrato.memory import layers
from memrato.memory.layers import Layer
from memrato.project import Place
from memrato.proposals import known_entries
from memrato.system import cache
from memrato.system.git import revisions
from memrato.system.git.runner import Git
from memrato.text.markdown.document import Document
from memrato.text.strings import one_line, shorten

_LONGEST_NOTE = 200


def refresh(place: Place) -> None:
    """For the background worker. While HEAD and the memory are unchanged, it costs one `git rev-parse`."""
    if not (place.project and place.repository):
        return
    documents = known_entries.documents(layers.find_all(place, layers.CHECKED))
    checked, known = (
        cache.load("checked", str(place.project.root)),
        stale_marks.load(place),
    )
    if checked != _subject(place, documents) or not all(
        stale_marks.holds(place, mark) for mark in known
    ):
        record(place, documents, codebase.read(place).dead_citations(documents))


def record(place: Place, documents: dict[Layer, Document], dead: list[Finding]) -> None:
    if not (place.project and place.repository):
        return
    root = place.repository.root
    found = [
        Mark(
            stale_marks.key(finding.block),
            shorten(one_line(finding.message), _LONGEST_NOTE),
            {path: stale_marks.fingerprint(root / path) for path in finding.proof},
        )
        for finding in dead
        if finding.block and finding.source.traits.checked
    ]
    stale_marks.save(place, found)
    cache.save("checked", str(place.project.root), _subject(place, documents))


def _subject(place: Place, documents: dict[Layer, Document]) -> str:
    """The same for as long as HEAD and the memory are."""
    texts = [
        document.text for source, document in documents.items() if source.traits.checked
    ]
    head = revisions.resolve(Git(place.require_project().root), "HEAD") or ""
    return hashlib.sha256(repr([head, *filter(None, texts)]).encode()).hexdigest()
