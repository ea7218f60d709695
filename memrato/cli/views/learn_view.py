"""What `learn` says before it sends anything, and when it is done."""

from memrato.accounts import routes
from memrato.cli import terminal
from memrato.learning.instructions import Plan
from memrato.learning.learn import Reading
from memrato.learning.repeat_intake import Taken
from memrato.text.strings import counted, shorten

_MOST_SHOWN = 5


def show_reading(reading: Reading) -> None:
    sessions = counted(len(reading.sessions), "session")
    traps = counted(len(reading.traps), "trap") if reading.traps else "no trap"
    terminal.say(f"Read {sessions} on this machine, and found {traps}.")
    warn_of_left_out(reading)


def warn_of_left_out(reading: Reading) -> None:
    if reading.plan:
        for line in routes.why_left_out(reading.plan.selection.left_out):
            terminal.warn(line)


def announce(plan: Plan) -> None:
    """Say what would be sent, before the person agrees to it."""
    messages = f"{plan.messages:,} of your messages"
    sessions = counted(len(plan.selection.sessions), "session")
    calls = counted(len(plan.requests), "call")
    terminal.say("\nA model can find what you keep telling the agent.", "strong")
    terminal.table(
        [
            ("  Sends", f"{messages} from {sessions}, the traps and your memory"),
            ("  To", plan.selection.model.account.describe()),
            ("  Takes", f"{calls}, and about {round(plan.tokens, -2):,} tokens"),
        ]
    )
    terminal.say(
        "Secrets are removed. `memrato learn --dry-run` prints it exactly.", "faint"
    )


def why_not_asked(reading: Reading) -> str:
    plan = reading.plan
    if not plan or plan.selection.model.uses_rules:
        return "With no model nothing is sent, and what you keep saying is not found."
    if not plan.requests:
        return "There are too few sessions to ask a model about."
    return "The model has read these sessions before, so it is not asked again."


def show_taken(taken: Taken, imported: int) -> None:
    if taken.despite_memory:
        terminal.say("\nThe memory already has these:", "strong")
        for repeat in taken.despite_memory[:_MOST_SHOWN]:
            sessions = counted(len(repeat.sessions), "session")
            terminal.say(f"  {sessions}: {shorten(repeat.entry, 100)}")
        if len(taken.despite_memory) > _MOST_SHOWN:
            more = len(taken.despite_memory) - _MOST_SHOWN
            terminal.say(f"  … and {more:,} more", "faint")
    terminal.say()
    terminal.say(_summary(taken, imported), "strong")


def _summary(taken: Taken, imported: int) -> str:
    parts = []
    if taken.proposals:
        parts.append(
            f"{counted(len(taken.proposals), 'entry', 'entries')} from sessions"
        )
    if imported:
        parts.append(f"{counted(imported, 'entry', 'entries')} from auto memory")
    summary = f"Proposed {' and '.join(parts)}." if parts else "Nothing new to propose."
    if taken.proposed_before:
        summary += f" Left out {taken.proposed_before:,} that came up before."
    return summary
