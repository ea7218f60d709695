"""What this machine remembers about sharing, whatever the project."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

from memrato.system import folders
from memrato.system.locks import Lock
from memrato.system.state import StateFile


class StoredContact(TypedDict):
    name: str
    handle: str
    email: str


class MailboxRecord(TypedDict, total=False):
    told: str
    """The last share that the person was told of."""
    pulled: str
    """The last share that was pulled."""
    state: str
    """The state folder of the project that pulled it."""
    scope: str | None
    """That project's scope."""


class _Lists(TypedDict):
    contacts: list[StoredContact]
    mailboxes: dict[str, MailboxRecord]


class ShareRecords(_Lists, total=False):
    signature: str
    """The name that the person signs a share with."""


_RECORDS = StateFile(
    ShareRecords, remedy="Copy out any contact you need, and delete it."
)


def was_used() -> bool:
    return _file().exists()


def note_use() -> None:
    """From now on, the background work looks for shares that wait."""
    with editing():
        pass


def read() -> ShareRecords:
    return _RECORDS.read(_file()) or ShareRecords(contacts=[], mailboxes={})


@contextlib.contextmanager
def editing() -> Iterator[ShareRecords]:
    with Lock(folder()):
        records = read()
        yield records
        _RECORDS.write(_file(), records)


def update_mailbox(mailbox: str, changes: MailboxRecord) -> None:
    with editing() as records:
        records["mailboxes"].setdefault(mailbox, {}).update(changes)


def folder() -> Path:
    return folders.data() / "share"


def _file() -> Path:
    return folder() / "records.json"
