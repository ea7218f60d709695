"""Which model may read a session: its project's, under the account that it ran under.

Every call that carries a session's words takes its `Model` from `Router.model_for`.
"""

import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from memrato.accounts import backends
from memrato.accounts.account_checks import Checks, SessionOrigin
from memrato.archive.queries import Archived
from memrato.clients import known
from memrato.errors import MemratoError
from memrato.model import account as accounts
from memrato.model.account import Account
from memrato.model.exchange import RULES, Model
from memrato.project import Place
from memrato.text.strings import counted

_BY_CHOICE = "`model.backend` is `rules` for the project or its scope."
_WITHOUT_MODEL = (
    "the project has no model. See `memrato config get model.backend` there."
)
_OTHER_VENDOR = "another vendor's sessions are sent only if you set `model.backend`."
_NEEDS_ANOTHER_REQUEST = (
    "a request goes to one account and backend, and these have another. "
    "Run this in their own project."
)
_NO_MODEL = (
    "it waits for a model, and neither `claude` nor ANTHROPIC_API_KEY is at hand. "
    "Try from the shell that the session ran in, "
    "or choose `memrato config set model.backend rules`."
)
_NOT_FOR_THE_API = (
    "the `api` backend needs ANTHROPIC_API_KEY, and here the account is not a key. "
    "For a login, a helper or a cloud, "
    "install Claude Code and set `model.backend` to `auto`."
)


class AccountNotAtHand(MemratoError):
    """A session's account is not at hand. The message is worded to follow a colon."""


class SessionBatch(NamedTuple):
    """Sessions that can share a request."""

    model: Model
    sessions: list[Archived]
    left_out: Counter[str]
    """How many for each reason."""
    has_held: bool
    """Some were left out only because their account is not at hand."""


class Router:
    """Settings and the log are read once, so make a new one for each piece of work."""

    def __init__(self, place: Place, *, any_vendor: bool = False) -> None:
        """With `any_vendor`, the person has named the sessions that are to be sent.

        Otherwise another vendor's session goes to a model only if a backend is chosen.
        """
        self._place, self._any_vendor = place, any_vendor
        self.checks = Checks()
        self._accounts: dict[tuple[Path | None, str], list[Account]] = {}
        self._backends: dict[tuple[str, str], tuple[str, str]] = {}

    def model_for(self, origin: SessionOrigin, *, needs_model: bool = False) -> Model:
        """The model that may read the session. Raises AccountNotAtHand.

        Its backend is `rules` if no model may read the session, or none is at hand.
        """
        backend, _ = self._backend(origin)
        config = self._place.config
        available = self._available_accounts(origin, backend)
        if backend == RULES or self._is_another_vendors(origin, backend):
            return config.model(RULES, available[0])
        account = self._first_fitting(origin, available)
        model = config.model(backend, account or available[0])
        if model.uses_rules:
            # The rules send nothing, but must not use up the turns of a session that a
            # model could read from another shell.
            if needs_model or (not account and self.checks.ran_under_a_key(origin)):
                raise AccountNotAtHand(_NO_MODEL)
        elif not account:
            raise AccountNotAtHand(
                self.checks.objections(origin, available[0])[0].reason
            )
        if model.backend == "api" and not model.account.suits_the_api:
            raise AccountNotAtHand(_NOT_FOR_THE_API)
        return model

    def sendable(
        self, sessions: Iterable[Archived]
    ) -> tuple[list[tuple[Archived, Model]], Counter[str]]:
        """Each session with its model, and how many are left out for each reason.

        If none has a model they come with `rules`, so that they can still be counted.
        """
        routed, left_out = [], Counter[str]()
        for session in sessions:
            origin = SessionOrigin.of(session)
            reason = self._why_never_sent(origin)
            if reason:
                left_out[reason] += 1
                continue
            try:
                routed.append((session, self.model_for(origin)))
            except AccountNotAtHand as held:
                left_out[str(held)] += 1
        with_model = [
            (session, model) for session, model in routed if not model.uses_rules
        ]
        if with_model and len(with_model) < len(routed):
            left_out[_WITHOUT_MODEL] = len(routed) - len(with_model)
        return with_model or routed, left_out

    def for_one_request(self, sessions: Iterable[Archived]) -> SessionBatch:
        """The sessions that have the same model as this project's newest session.

        If none is of this project, the newest of all decides.
        """
        routed, left_out = self.sendable(sessions)
        has_held = bool(left_out.keys() - {_BY_CHOICE, _OTHER_VENDOR, _WITHOUT_MODEL})
        if not routed:
            return SessionBatch(self._place.config.model(RULES), [], left_out, has_held)
        here = str(self._place.identity)
        _, chosen = max(
            routed, key=lambda pair: (pair[0].project == here, pair[0].ended)
        )
        together = [session for session, model in routed if model == chosen]
        if len(together) < len(routed):
            left_out[_NEEDS_ANOTHER_REQUEST] = len(routed) - len(together)
        return SessionBatch(chosen, together, left_out, has_held)

    def may_see_the_project(self, selection: SessionBatch) -> bool:
        """Whether this project's memory and proposals may be sent with those sessions.

        They are made of the words of this project's sessions, so need their account.
        """
        here = str(self._place.identity)
        if any(session.project == here for session in selection.sessions):
            return True
        a_new_session = SessionOrigin(
            "",
            known.CLAUDE_TRANSCRIPTS.format,
            str(self._place.folder),
            here,
            Path(),
            time.time(),
        )
        try:
            return self.model_for(a_new_session) == selection.model
        except AccountNotAtHand:
            return False

    def held(
        self, origins: Iterable[SessionOrigin]
    ) -> list[tuple[SessionOrigin, Account]]:
        """The sessions held for their account, each with the one this shell offers."""
        found = []
        for origin in origins:
            try:
                self.model_for(origin)
            except AccountNotAtHand:
                backend, _ = self._backend(origin)
                account = self._available_accounts(origin, backend)[0]
                if self.checks.objections(origin, account):
                    found.append((origin, account))
        return found

    def _why_never_sent(self, origin: SessionOrigin) -> str | None:
        backend, whose = self._backend(origin)
        if backend == RULES and whose != "machine":
            return _BY_CHOICE
        if self._is_another_vendors(origin, backend):
            return _OTHER_VENDOR
        return None

    def _first_fitting(
        self, origin: SessionOrigin, available: list[Account]
    ) -> Account | None:
        for account in available:
            if not self.checks.objections(
                origin, account, is_usual=account is available[0]
            ):
                return account
        return None

    def _backend(self, origin: SessionOrigin) -> tuple[str, str]:
        key = (origin.project, origin.folder)
        if key not in self._backends:
            self._backends[key] = backends.choice(self._place, *key)
        return self._backends[key]

    def _is_another_vendors(self, origin: SessionOrigin, backend: str) -> bool:
        return (
            backend == "auto"
            and not known.is_anthropics(origin.client)
            and not self._any_vendor
        )

    def _available_accounts(self, origin: SessionOrigin, backend: str) -> list[Account]:
        key = (origin.start_folder, backend)
        if key not in self._accounts:
            # Whoever names the `api` backend means their key to be used, where a
            # session allows it.
            self._accounts[key] = accounts.at_hand(
                key[0], with_declined_key=backend == "api"
            )
        return self._accounts[key]


def why_left_out(left_out: Counter[str]) -> list[str]:
    return [
        f"{counted(count, 'session')} left out: {reason}"
        for reason, count in left_out.items()
    ]
