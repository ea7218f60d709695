"""What this machine remembers about sharing, whatever the project."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memrato.errors import MemratoError
from memrato.system import folders, jsonfiles
from memrato.system.locks import Lock


def was_used() -> bool:
    return _file().exists()


def read() -> dict[str, Any]:
    """`mailboxes` holds for each the share last `told` and last `pulled`, and the project that took it."""
    records = {"v": 1, "contacts": [], "mailboxes": {}, **jsonfiles.read(_file())}
    if not jsonfiles.has_shape(
        records, contacts=list, mailboxes=dict, checked=float | int | None
    ):
        raise MemratoError(
            f"{_file()} is damaged. Copy out any contact you need, and delete it."
        )
    return records


@contextlib.contextmanager
def editing() -> Iterator[dict[str, Any]]:
    with Lock(_file().parent):
        records = read()
        yield records
        jsonfiles.write(_file(), records)


def update(**values: object) -> None:
    with editing() as records:
        records.update(values)


def update_mailbox(mailbox: str, **values: object) -> None:
    with editing() as records:
        records["mailboxes"].setdefault(mailbox, {}).update(values)


def _file() -> Path:
    return folders.data() / "share" / "records.json"
