from typing import Any

import click

from memrato.archive.access import widest_access
from memrato.cli import options, terminal
from memrato.cli.views.index_progress import OBSERVER
from memrato.project import locate
from memrato.search import item_text, open_item
from memrato.search.open_item import Conversation, Listing, Page
from memrato.transcripts.session import Turn


@click.command()
@click.argument("name", metavar="[ID]", default="")
@click.option(
    "--outline", is_flag=True, help="One line for each turn, or a note's headings."
)
@click.option("--turn", metavar="N|N-M", help="One turn in full, or several.")
@click.option("--full", is_flag=True, help="Every turn in full.")
@options.scope
@options.json
def show(
    name: str,
    outline: bool,
    turn: str | None,
    full: bool,
    scope: str | None,
    as_json: bool,
) -> None:
    """Open a search hit by its id, or browse the stores. A session shows its summary
    first.

    \b
    Example:
      memrato show 1a2b3c4d --turn 12
      memrato show                        the stores
      memrato show personal/recipes       a category
      memrato show personal/recipes/soup  a note
    """
    if outline + full + (turn is not None) > 1:
        raise click.UsageError("Choose one of --outline, --turn and --full.")
    found = open_item.show(widest_access(locate(), scope=scope), name, OBSERVER)
    numbers = item_text.chosen_turns(found, turn, outline or full)
    if as_json:
        terminal.print_json(_as_json(found, numbers))
        return
    spans = item_text.spans(found, numbers, outline)
    click.echo("".join(terminal.styled(*span) for span in spans), nl=False)
    if isinstance(found, Conversation) and not numbers:
        terminal.say("\nRead on with --outline, --turn N or --full.", "faint")


def _as_json(found: Listing | Page | Conversation, numbers: range) -> dict[str, Any]:
    value = found._asdict()
    for key in value.keys() & {"rows", "links", "backlinks", "subagents"}:
        value[key] = [row._asdict() for row in value[key]]
    if isinstance(found, Conversation):
        turns = [_turn_json(number, found.turns[number - 1]) for number in numbers]
        return {
            "kind": "session",
            **value,
            "turn_count": len(found.turns),
            "turns": turns,
        }
    return {"kind": "listing", **value}


def _turn_json(number: int, turn: Turn) -> dict[str, Any]:
    fields = ("name", "command", "path", "failed")
    tools = [{name: getattr(call, name) for name in fields} for call in turn.tools]
    return {
        "number": number,
        "speaker": turn.speaker,
        "time": turn.time,
        "text": turn.text,
        "tools": tools,
    }
