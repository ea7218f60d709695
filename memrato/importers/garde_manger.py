"""Reading garde-manger's `glossary.yaml`."""

from pathlib import Path
from typing import Any

from memrato.errors import MemratoError
from memrato.memory import glossary
from memrato.system import files
from memrato.text.strings import one_line

SUFFIXES = (".yaml", ".yml")


def entries(path: Path) -> tuple[list[str], list[str]]:
    """Return an entry for each name with aliases, and the aliases that fit no entry."""
    found, unfit = [], []
    for name, *given in _groups(path):
        aliases = {each.casefold(): each for each in given if each}
        aliases.pop(name.casefold(), None)
        fit = [each for each in aliases.values() if _fits(name, each)]
        if fit:
            found.append(glossary.entry(name, fit))
        unfit += [each for each in aliases.values() if each not in fit]
    return found, unfit


def _groups(path: Path) -> list[list[str]]:
    """List each entity's name, followed by its aliases."""
    entities, mappings = _sections(path)
    groups = {key: _names(key, entity) for key, entity in entities.items()}
    for mention, key in mappings.items():
        if isinstance(key, str) and key:
            groups.setdefault(key, _names(key, {})).append(one_line(mention))
    return list(groups.values())


def _fits(name: str, alias: str) -> bool:
    return glossary.parse(glossary.entry(name, [alias])) == [name, alias]


def _sections(path: Path) -> list[dict[str, Any]]:
    import yaml  # Slow to load, and an import of markdown does not need it.

    try:
        # Every value stays text, so an alias such as `no` or `1.10` is kept as it is.
        top = yaml.load(files.read_text(path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}:{mark.line + 1}" if mark else path
        raise MemratoError(f"{where}: not valid YAML. Fix it and try again.") from error
    keys = ("entities", "auto_mappings")
    if not isinstance(top, dict) or not any(
        isinstance(top.get(key), dict) for key in keys
    ):
        raise MemratoError(
            f"{path} has no `entities`. Name garde-manger's glossary.yaml, or markdown."
        )
    return [top[key] if isinstance(top.get(key), dict) else {} for key in keys]


def _names(key: str, entity: object) -> list[str]:
    fields = entity if isinstance(entity, dict) else {}
    name, aliases = fields.get("name"), fields.get("aliases", [])
    names = [name if name and isinstance(name, str) else key.replace("_", " ")]
    names += aliases if isinstance(aliases, list) else [aliases]
    return [one_line(each) for each in names if isinstance(each, str)]
