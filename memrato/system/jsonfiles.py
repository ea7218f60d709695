"""JSON and JSON Lines files."""

import json
from collections.abc import Iterator
from pathlib import Path
from types import UnionType
from typing import Any

from memrato.errors import MemratoError
from memrato.system import files, inputs
from memrato.text.strings import BOM


def parse_object(text: str, path: Path) -> dict[str, Any]:
    """A blank file is an empty object."""
    try:
        value = json.loads(text.removeprefix(BOM).rstrip() or "{}")
    except json.JSONDecodeError as error:
        raise MemratoError(
            f"{path}:{error.lineno}: not valid JSON at line {error.lineno}, column {error.colno} "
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


def append(path: Path, record: dict[str, Any]) -> None:
    files.append_line(path, json.dumps(record).encode())


def records(path: Path, **types: type | UnionType) -> Iterator[dict[str, Any]]:
    """The whole lines of a ledger. One that is torn, or lacks a value of one of `types`, is passed over."""
    inputs.note("modified", path)
    if not path.exists():
        return
    with path.open("rb") as file:
        for line in file:
            try:
                record = json.loads(line)
            except ValueError:
                continue
            if has_shape(record, **types):
                yield record


def has_shape(value: object, /, **types: type | UnionType) -> bool:
    return isinstance(value, dict) and all(
        isinstance(value.get(key), kind) for key, kind in types.items()
    )
