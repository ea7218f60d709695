"""The address book. GitHub invites by handle, and people remember names."""

import re
from dataclasses import dataclass

from memrato.errors import MemratoError
from memrato.share import machine_state
from memrato.share.machine_state import StoredContact
from memrato.text.strings import one_line

_HANDLE = re.compile(r"[A-Za-z0-9][\w-]{0,38}", re.ASCII)


@dataclass(frozen=True)
class Contact:
    name: str
    handle: str
    email: str = ""

    def stored(self) -> StoredContact:
        return StoredContact(name=self.name, handle=self.handle, email=self.email)

    def answers_to(self, who: str) -> bool:
        return who.casefold() in (self.name.casefold(), self.email.casefold() or None)


def every() -> list[Contact]:
    return [Contact(**each) for each in machine_state.read()["contacts"]]


def add(name: str, handle: str, email: str = "") -> Contact:
    """In place of any contact with that name or email."""
    contact = Contact(one_line(name), handle.removeprefix("@"), one_line(email))
    if not contact.name:
        raise MemratoError(
            "The name is empty. Give the name that you want to use with --to."
        )
    if not _HANDLE.fullmatch(contact.handle):
        raise MemratoError(
            f"{handle!r} is not a GitHub handle. Give the NAME of github.com/NAME."
        )
    if email and not re.fullmatch(r"[^@\s]+@[^@\s]+\.[^@\s]+", contact.email):
        raise MemratoError(
            f"{email!r} is not an email address. Correct it, or leave it out."
        )
    with machine_state.editing() as stored:
        others = [
            other
            for other in every()
            if not (other.answers_to(contact.name) or other.answers_to(contact.email))
        ]
        by_name = sorted([*others, contact], key=lambda each: each.name.casefold())
        stored["contacts"] = [each.stored() for each in by_name]
    return contact


def remove(who: str) -> Contact:
    found = _find(who)
    if not found:
        raise MemratoError(
            f"There is no contact {who!r}. `memrato share contacts` lists them."
        )
    with machine_state.editing() as stored:
        stored["contacts"] = [
            contact.stored() for contact in every() if contact != found
        ]
    return found


def handle_for(who: str) -> str:
    contact = _find(who)
    if contact:
        return contact.handle
    handle = who.removeprefix("@")
    if not _HANDLE.fullmatch(handle):
        raise MemratoError(
            f"{who!r} is neither a contact nor a GitHub handle. "
            "Add them with `memrato share contacts add NAME HANDLE [EMAIL]`."
        )
    return handle


def _find(who: str) -> Contact | None:
    return next((contact for contact in every() if contact.answers_to(who)), None)
