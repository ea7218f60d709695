"""Preparing a share, which changes nothing, and sending it once the person has agreed."""

import contextlib
import re
from dataclasses import dataclass, replace
from datetime import timezone
from pathlib import Path

from memrato.errors import MemratoError
from memrato.memory import layers
from memrato.project import Place
from memrato.share import (
    bundle,
    contacts,
    entry_ids,
    identity,
    ledger,
    machine_state,
    mailboxes,
    personal_info,
    privacy_filter,
)
from memrato.share.bundle import Bundle
from memrato.share.entry_ids import Thread
from memrato.share.mailboxes import Account
from memrato.share.privacy_filter import Withheld
from memrato.system import clock, files, folders, github, schemas
from memrato.text.strings import comparable, one_line


@dataclass(frozen=True)
class Draft:
    bundle: Bundle
    payload: str
    withheld: list[Withheld]
    local: int
    """How many of its entries only `local.md` holds."""
    deleted: int
    """How many entries it retires that the last share did not."""
    thread: Thread
    """As it will be once this is sent."""


@dataclass(frozen=True)
class Recipient:
    account: Account
    mailbox: str


def file_sender(signature: str | None) -> Account:
    """The name that the person chose, now or before, or else their GitHub handle, or else none."""
    pattern = schemas.load("share-bundle")["properties"]["from"]["pattern"]
    if signature is not None and not re.fullmatch(pattern, signature):
        raise MemratoError(
            f"Cannot sign as {signature!r}. Use up to 39 letters, digits, spaces and hyphens."
        )
    account = Account("", "")
    with contextlib.suppress(github.Unavailable):
        account = mailboxes.signed_in(timeout=5)
    return replace(
        account,
        handle=signature or machine_state.read().get("signature") or account.handle,
    )


def prepare(place: Place, sender: Account) -> Draft:
    project = identity.of(place)
    signs = personal_info.of(place, sender.name)
    parts = [
        privacy_filter.strip(layers.require(place, name), signs)
        for name in layers.ABOUT_PROJECT
    ]
    thread = entry_ids.load(place, entry_ids.OUTGOING)
    entries, retired = thread.follow(
        [entry for part in parts for entry in part.public],
        [text for part in parts for text in part.everything],
    )
    project = replace(
        project,
        name=identity.UNNAMED
        if signs.found_in(project.name)
        else one_line(project.name),
    )
    share = Bundle(
        sender.handle or f"teammate-{thread.origin[:4]}",
        thread.origin,
        project,
        "",
        entries,
        retired,
    )
    # An unchanged share keeps its time, so that sending it again tells nobody of news.
    if thread.seen != (content := identity.digest(bundle.render(share))):
        thread.seen = content
        thread.changed = (
            clock.now().astimezone(timezone.utc).isoformat(timespec="milliseconds")
        )
    deleted = sum(not thread.tracks[id_].retired for id_ in retired)
    thread.note(entries, retired)
    share = replace(share, changed=thread.changed)
    payload = bundle.render(share)
    if len(entries) > bundle.MOST_ENTRIES or len(payload.encode()) > bundle.MOST_BYTES:
        raise MemratoError(
            f"A share holds at most {bundle.MOST_ENTRIES:,} entries and {bundle.MOST_BYTES // 10**6} MB. "
            "Mark some sections `<!-- private -->`."
        )
    local = len(entries) - len({comparable(text) for _, text in parts[0].public})
    return Draft(
        share,
        payload,
        [each for part in parts for each in part.withheld],
        local,
        deleted,
        thread,
    )


def recipient(draft: Draft, who: str) -> Recipient:
    account = mailboxes.account(contacts.handle_for(who))
    if account.handle.lower() == draft.bundle.sender.lower():
        raise MemratoError(
            f"@{account.handle} is you. To reach another machine of yours, use --file."
        )
    mailbox = mailboxes.name_for(
        draft.bundle.sender, draft.bundle.origin, account.handle
    )
    mailboxes.exists(mailbox)
    return Recipient(account, mailbox)


def send(place: Place, draft: Draft, to: Recipient) -> bool:
    """Whether they have yet to accept the invitation."""
    _remember(place, draft)
    mailboxes.deposit(to.mailbox, draft.payload)
    invited = mailboxes.invite(to.mailbox, to.account.handle)
    ledger.record(
        place,
        ledger.Trade(
            "sent", f"@{to.account.handle}", to.mailbox, len(draft.bundle.entries)
        ),
    )
    return invited


def check_destination(path: Path) -> None:
    if path.is_symlink():
        raise MemratoError(f"{path} is a symlink. Name a real file.")
    if path.exists() and not (
        path.is_file() and (not path.stat().st_size or bundle.is_bundle(path))
    ):
        raise MemratoError(
            f"{path} exists and is not a share, so it is left alone. Name another file."
        )


def write(place: Place, draft: Draft, path: Path | None, signature: str | None) -> None:
    """With no path it is only recorded, and the caller prints the payload."""
    _remember(place, draft)
    if path:
        files.write(path, draft.payload, private=True)
    if signature:
        with machine_state.editing() as records:
            records["signature"] = signature
    via = folders.abbreviate(path.absolute()) if path else "standard output"
    ledger.record(place, ledger.Trade("sent", "", via, len(draft.bundle.entries)))


def _remember(place: Place, draft: Draft) -> None:
    """Before anything leaves, so that a second try after a failure uses the same ids and repository."""
    with entry_ids.locked(place):
        entry_ids.save(place, entry_ids.OUTGOING, draft.thread)
    machine_state.note_use()
