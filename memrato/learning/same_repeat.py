"""Whether a text says what a repeat says, in other words. No model is asked."""

import re
from collections.abc import Collection

from memrato.learning.repeat import Repeat
from memrato.learning.traps import Trap
from memrato.proposals.contradiction import is_correction
from memrato.text.similarity import likeness
from memrato.text.terms import terms

_COMMAND_WORD = re.compile(r"[\w./=:@+-]*\w")
_ALIKE = 0.8
# Enough where the sessions are the same too.
_RELATED = 0.4


def states_trap(text: str, trap: Trap) -> bool:
    """Whether the text names the failing program, with its error or with its fix.

    Likeness would not do: two different traps are often one word apart.
    """
    said = _command_words(text)
    failing, working = _command_words(trap.command), _command_words(trap.fix)
    program = next((word for word in failing if "=" not in word), None)
    if program not in said:
        return False
    # One word is only the name of what is missing, as in any entry that mentions it.
    if " " in trap.error and trap.error.casefold() in text.casefold():
        return True
    added = set(working) - set(failing)
    return bool(added) and added.issubset(said)


def states_instruction(
    text: str, instruction: Repeat, sessions: Collection[str] = ()
) -> bool:
    """`sessions` are those that the text was found in, if it is an earlier repeat."""
    new = instruction.proposal.text
    shared = likeness(" ".join(terms(text)), " ".join(terms(new)))
    if set(instruction.sessions).issubset(sessions):
        # Nothing was said since, so the person has not changed their mind.
        return shared >= _RELATED
    has_same_origin = len(set(instruction.sessions).intersection(sessions)) > 1
    least = _RELATED if has_same_origin else _ALIKE
    return shared >= least and not is_correction(text, new)


def _command_words(text: str) -> list[str]:
    return _COMMAND_WORD.findall(text.casefold())
