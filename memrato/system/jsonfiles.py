"""JSON files as plain objects, such as settings. For our own state, see `state`."""

import json
from pathlib import Path
from typing import Any

from memrato.errors import MemratoError
from memrato.system import files
from memrato.text.strings import BOM


def parse_object(text: str, path: Path) -> dict[str, Any]:
    """A blank file is an empty object."""
    try:
        value = json.loads(text.removeprefix(BOM).rstrip() or "{}")
    except json.JSONDecodeError as error:
        raise MemratoError(
            f"{path}:{error.lineno}: not valid JSON at line {error.lineno}, "
            f"column {error.colno} "
            f"({error.msg}). Fix it and try again."
        ) from error
    except (RecursionError, ValueError) as error:
        raise MemratoError(
            f"{path}: a value is too long or too deeply nested. Remove it."
        ) from error
    if not isinstance(value, dict):
        raise MemratoError(
            f"{path}: expected a JSON object, in braces. Fix it and try again."
        )
    return value


def read(path: Path) -> dict[str, Any]:
    return parse_object(files.read_text(path), path)


def write(path: Path, value: dict[str, Any], *, private: bool = True) -> None:
    files.write(path, json.dumps(value, indent=2) + "\n", private=private)
