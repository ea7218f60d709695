"""The background check for shares that wait, once the person has used `share`."""

from collections.abc import Iterator
from pathlib import Path

from memrato.share import machine_state
from memrato.share.machine_state import MailboxRecord
from memrato.system import desktop, due, github, log, notices
from memrato.system.locks import Lock

_QUIET_SECONDS = 900
_INVITED = "invited"


def check_for_shares(*, notify: bool = False) -> None:
    """Announce each new one at the next start, and with `notify` on the desktop."""
    if not machine_state.was_used():
        return
    known = machine_state.read()["mailboxes"]
    stamp = machine_state.folder() / "looked"
    with Lock(stamp.parent):  # Or a worker and the service might both take the turn.
        if not due.take_turn(stamp, _QUIET_SECONDS):
            return
    try:
        for message, state in _news(known):
            notices.post_once(message, state)
            if notify:
                desktop.notify("memrato", message)
    except github.Unavailable as error:
        # Being offline or logged out is no news, and many share by file alone.
        if not isinstance(error, github.Missing):
            log.write(f"Checking for shares: {error}")


def _news(known: dict[str, MailboxRecord]) -> Iterator[tuple[str, Path | None]]:
    """Each message, with the state folder of its project if that is known yet."""
    from memrato.share import mailboxes  # Slow to import, and seldom is a check due.

    invited = {
        invitation.mailbox: invitation.id for invitation in mailboxes.invitations()
    }
    for mailbox, number in invited.items():
        if mailbox not in known:
            yield _message(mailboxes.owner(mailbox), f"invitation {number}"), None
            machine_state.update_mailbox(mailbox, {"told": _INVITED})
    for mailbox in mailboxes.joined():
        record = known.get(mailbox, {})
        listed = mailboxes.latest(mailbox)
        if not listed or listed["sha"] == record.get("told"):
            continue
        if record.get("told") != _INVITED:
            message = _message(mailboxes.owner(mailbox), listed["sha"][:7])
            yield message, _state_folder(record)
        machine_state.update_mailbox(mailbox, {"told": listed["sha"]})


def _state_folder(record: MailboxRecord) -> Path | None:
    if "state" in record and Path(record["state"]).is_dir():
        return Path(record["state"])
    return None


def _message(sender: str, which: str) -> str:
    # It names no project, since it may be shown in any scope.
    return (
        f"A share from @{sender} is waiting ({which}). "
        "Run `memrato share pull` in its project."
    )
