"""The projects of a scope: found in its folders, or known from their sessions."""

import re
from pathlib import Path

from memrato.archive import database as archives
from memrato.archive.access import Access
from memrato.errors import MemratoError
from memrato.memory import layers
from memrato.project import Place, confined, find_projects
from memrato.proposals.proposal import entry_text
from memrato.system import files, folders
from memrato.text.markdown.code import FENCED_BLOCK
from memrato.text.strings import shorten

SECTION = "Projects"
_DESCRIBED_IN = ("README.md", "CLAUDE.md", "AGENTS.md")
_CODE_OR_HEADING = rf"(?m){FENCED_BLOCK}|^#.*|^.*\n[=-]{{3,}}$"
_STARTS_WITH_A_LETTER = r"[\s>*]*[^\W\d_]"
# A link, whose text is kept, a quote's marker, or bold.
_MARKUP = r"\[([^\[\]]*)\]\([^()]*\)|(?m:^>)|\*\*"
_SENTENCE_END = r"(?<=[.!?。])\s"


def of_scope(place: Place) -> list[Path]:
    """By name. Outside any scope, only sessions tell of projects."""
    bound = [
        folder
        for folder, scope in place.config.scope_folders.items()
        if scope == place.scope
    ]
    found = {
        project for folder in bound for project in find_projects.below(place, folder)
    }
    if archives.path().exists():
        with archives.opened() as archive:
            worked_in = {
                Path(area.project)
                for area in Access(place, everywhere=True).areas(archive)
            }
        found.update(
            path
            for path in worked_in
            if path.is_absolute() and find_projects.is_project(place, path)
        )
    return sorted(found, key=lambda path: (path.name.casefold(), path))


def uncatalogued(place: Place, projects: list[Path]) -> list[str]:
    """An entry for each project that the scope's layer does not name yet."""
    text = layers.require(place, layers.SCOPE).read().text
    named = {
        project: entry_text(f"{project.name} ({folders.abbreviate(project)})")
        for project in projects
    }
    return [
        ": ".join(filter(None, [name, _description(project)]))
        for project, name in named.items()
        if name not in text
    ]


def _description(project: Path) -> str:
    """The first sentence of prose in its README, or in its instructions for agents."""
    # These load the YAML parser and the secret patterns, which `start` does without.
    from memrato.notes import notes
    from memrato.text.secrets import redact

    for name in _DESCRIBED_IN:
        try:
            text = files.read_text(confined(project / name, project))
            body = notes.parse(redact(text)).body
        except MemratoError:
            continue
        for paragraph in re.split(r"\n\s*\n", re.sub(_CODE_OR_HEADING, "", body)):
            if re.match(_STARTS_WITH_A_LETTER, paragraph):
                prose = entry_text(re.sub(_MARKUP, r"\1", paragraph[:2000]))
                return shorten(re.split(_SENTENCE_END, prose)[0], 140)
    return ""
