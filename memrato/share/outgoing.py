"""Preparing a share, which changes nothing, and sending it once the person agrees."""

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
from memrato.share.entry_ids import ShareHistory
from memrato.share.mailboxes import GitHubAccount
from memrato.share.privacy_filter import Withheld
from memrato.system import clock, files, folders, github, schemas
from memrato.text.strings import comparable, one_line


@dataclass(frozen=True)
class PreparedShare:
    bundle: Bundle
    payload: str
    withheld: list[Withheld]
    local: int
    """How many of its entries only `local.md` holds."""
    deleted: int
    """How many entries it retires that the last share did not."""
    history: ShareHistory
    """As it will be once this is sent."""


@dataclass(frozen=True)
class Recipient:
    account: GitHubAccount
    mailbox: str


def file_sender(signature: str | None) -> GitHubAccount:
    """The name that the person chose, now or before, or else any GitHub handle."""
    pattern = schemas.load("share-bundle")["properties"]["from"]["pattern"]
    if signature is not None and not re.fullmatch(pattern, signature):
        raise MemratoError(
            f"Cannot sign as {signature!r}. "
            "Use up to 39 letters, digits, spaces and hyphens."
        )
    account = GitHubAccount("", "")
    with contextlib.suppress(github.Unavailable):
        account = mailboxes.signed_in(timeout=5)
    return replace(
        account,
        handle=signature or machine_state.read().get("signature") or account.handle,
    )


def prepare(place: Place, sender: GitHubAccount) -> PreparedShare:
    personal = personal_info.of(place, sender.name)
    project = _public_identity(place, personal)
    parts = [
        privacy_filter.strip(layers.require(place, name), personal)
        for name in layers.ABOUT_PROJECT
    ]
    public, everything, withheld = [], [], []
    for part in parts:
        public += part.public
        everything += part.everything
        withheld += part.withheld

    history = entry_ids.load(place, entry_ids.OUTGOING)
    entries, retired = history.follow(public, everything)
    deleted = sum(not history.tracks[id_].retired for id_ in retired)
    history.note(entries, retired)
    signed = sender.handle or f"teammate-{history.origin[:4]}"
    share = _dated(
        Bundle(signed, history.origin, project, "", entries, retired), history
    )
    payload = bundle.render(share)
    _check_size(share, payload)
    in_project_file = {comparable(text) for _, text in parts[0].public}
    local = len(entries) - len(in_project_file)
    return PreparedShare(share, payload, withheld, local, deleted, history)


def _public_identity(
    place: Place, personal: personal_info.PersonalInfo
) -> identity.Identity:
    """The project's identity, without its name if that gives the person away."""
    project = identity.of(place)
    name = (
        identity.UNNAMED if personal.found_in(project.name) else one_line(project.name)
    )
    return replace(project, name=name)


def _dated(share: Bundle, history: ShareHistory) -> Bundle:
    """The share with the time of its last change, which the history then records.

    An unchanged share keeps its time, so that sending it again tells nobody of news.
    """
    content = identity.digest(bundle.render(share))
    if history.seen != content:
        now = clock.now().astimezone(timezone.utc)
        history.seen, history.changed = content, now.isoformat(timespec="milliseconds")
    return replace(share, changed=history.changed)


def _check_size(share: Bundle, payload: str) -> None:
    too_many = len(share.entries) > bundle.MOST_ENTRIES
    if too_many or len(payload.encode()) > bundle.MOST_BYTES:
        raise MemratoError(
            f"A share holds at most {bundle.MOST_ENTRIES:,} entries and "
            f"{bundle.MOST_BYTES // 10**6} MB. Mark some sections `<!-- private -->`."
        )


def recipient(draft: PreparedShare, who: str) -> Recipient:
    account = mailboxes.account(contacts.handle_for(who))
    if account.handle.lower() == draft.bundle.sender.lower():
        raise MemratoError(
            f"@{account.handle} is you. To reach another machine of yours, use --file."
        )
    mailbox = mailboxes.name_for(
        draft.bundle.sender, draft.bundle.origin, account.handle
    )
    mailboxes.exists(mailbox)  # Refuses a public one before the person is asked.
    return Recipient(account, mailbox)


def send(place: Place, draft: PreparedShare, to: Recipient) -> bool:
    """Send the share. Returns whether they have yet to accept the invitation."""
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


def write(
    place: Place, draft: PreparedShare, path: Path | None, signature: str | None
) -> None:
    """With no path it is only recorded, and the caller prints the payload."""
    _remember(place, draft)
    if path:
        files.write(path, draft.payload, private=True)
    if signature:
        with machine_state.editing() as records:
            records["signature"] = signature
    via = folders.abbreviate(path.absolute()) if path else "standard output"
    ledger.record(place, ledger.Trade("sent", "", via, len(draft.bundle.entries)))


def _remember(place: Place, draft: PreparedShare) -> None:
    """Record the share before it leaves, so a retry has the same ids and mailbox."""
    with entry_ids.locked(place):
        entry_ids.save(place, entry_ids.OUTGOING, draft.history)
    machine_state.note_use()
