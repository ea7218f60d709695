"""Glossaries: entries such as `- GitHub: GH`, each a name and its aliases."""

import re

from memrato.errors import MemratoError
from memrato.memory import layers
from memrato.project import Place

FILE = "glossary.md"
SECTION = "Aliases"


def groups(place: Place) -> list[list[str]]:
    """The names that mean the same, from the personal, the scope's and the project's glossary."""
    personal = [
        layers.Layer(layers.GLOSSARY, folder / FILE, FILE)
        for folder in (place.home, place.personal_folder)
    ]
    by_path = {
        layer.path: layer
        for layer in (*personal, layers.require(place, layers.GLOSSARY))
    }
    found = []
    for layer in by_path.values():
        try:
            entries = layer.read().entries if layer.exists() else []
        except MemratoError:
            continue  # The search itself names a file that cannot be read.
        found += [names for entry in entries if len(names := parse(entry.text)) > 1]
    return found


def parse(entry: str) -> list[str]:
    # Two colons belong to a name, as in `std::vector: vec`.
    parts = re.split(r"(?<!:):(?!:)|：", entry, maxsplit=1)
    names = [parts[0], *re.split(r"[,;，、]", parts[1])] if len(parts) == 2 else []
    return [name for name in (name.strip(' *`"') for name in names) if name]


def entry(name: str, aliases: list[str]) -> str:
    return f"{name}: {', '.join(aliases)}"
