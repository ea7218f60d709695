"""The conversation of `memrato review`. Each decision is carried out at once, so leaving loses nothing."""

import contextlib
from dataclasses import replace

from memrato.cli import terminal
from memrato.cli.dialogues import questions
from memrato.cli.views import proposal_view
from memrato.errors import MemratoError
from memrato.memory import layers
from memrato.project import Place
from memrato.proposals import decide
from memrato.proposals.decide import Decision, Route
from memrato.proposals.examine import Examined, Examiner
from memrato.proposals.proposal import Proposal, typed_entry


class Dialogue:
    def __init__(self, place: Place, pending: list[Proposal], route: Route) -> None:
        self._place = place
        self._route = route
        self._pending = pending
        # What became of each proposal so far; None for one that was skipped.
        self._outcomes: list[Decision | None] = []

    def run(self) -> list[Decision]:
        with contextlib.suppress(questions.Quit):
            while len(self._outcomes) < len(self._pending):
                self._consider(self._pending[len(self._outcomes)])
        return [decision for decision in self._outcomes if decision]

    def _consider(self, original: Proposal) -> None:
        decided = {decision.proposal.id for decision in self._outcomes if decision}
        others = [
            each for each in self._pending if each.id not in decided | {original.id}
        ]
        examiner = Examiner(self._place, others, self._route)
        amended: Proposal | None = original
        while amended:
            examined = examiner.examine(amended)
            proposal_view.show(
                examined, f"{len(self._outcomes) + 1}/{len(self._pending)}"
            )
            # Yes would keep both sides of a contradiction, which is nothing to do by a slip of Enter.
            contradicts = any(clash.kind == "conflict" for clash in examined.clashes)
            choice = questions.choose(
                "Accept?", self._choices(examined), "" if contradicts else "yes"
            )
            try:
                amended = self._carry_out(choice, original, examined)
            except MemratoError as error:
                terminal.say(f"  {error}", "warning")
            terminal.say()

    def _choices(self, examined: Examined) -> list[str]:
        action = examined.proposal.action
        # A teammate may have reworded the entry that a replacement names.
        needs_target = action == "add" or bool(examined.obstacle)
        offered = {
            "yes": True,
            "no": True,
            "edit": action != "retire",
            "replace it": needs_target
            and any(clash.known for clash in examined.clashes),
            "add instead": action == "replace",
            "move": action == "add",
            "skip": True,
            "undo": bool(self._outcomes),
        }
        return [choice for choice, is_offered in offered.items() if is_offered]

    def _carry_out(
        self, choice: str, original: Proposal, examined: Examined
    ) -> Proposal | None:
        """The proposal to show again, if this did not settle it."""
        proposal = examined.proposal
        if choice == "move":
            names = [
                name
                for name in layers.INJECTED
                if name != proposal.layer and layers.find(self._place, name)
            ]
            return (
                replace(proposal, layer=questions.choose("Move to?", names))
                if names
                else proposal
            )
        if choice == "add instead":
            return replace(proposal, action="add", target="")
        if choice == "edit":
            if not (typed := questions.edit(proposal.text)):
                return proposal
            proposal = replace(proposal, text=typed_entry(typed))
        if choice == "replace it":
            known = next(clash.known for clash in examined.clashes if clash.known)
            proposal = replace(
                proposal, action="replace", target=known.text, layer=known.layer.name
            )
            if known.layer.name != examined.proposal.layer:
                return proposal  # Another file would change, which the person should see first.
        if choice == "undo":
            self._undo()
        elif choice == "no":
            self._outcomes.append(decide.reject(self._place, original))
        elif choice == "skip":
            self._outcomes.append(None)
        else:
            self._accept(original, proposal)
        return None

    def _accept(self, original: Proposal, amended: Proposal) -> None:
        try:
            self._outcomes.append(
                decide.accept(self._place, original, amended, self._route)
            )
        except MemratoError as error:
            terminal.say(f"  Left pending: {error}", "warning")
            self._outcomes.append(None)

    def _undo(self) -> None:
        if decision := self._outcomes[-1]:
            decide.undo(self._place, decision)
        self._outcomes.pop()
