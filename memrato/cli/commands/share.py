import contextlib
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from memrato.cli import options, terminal
from memrato.errors import MemratoError
from memrato.memory import layers
from memrato.project import Place, locate
from memrato.share import contacts as address_book
from memrato.share import ledger, mailboxes, outgoing
from memrato.share.incoming import Arrival, Puller
from memrato.share.outgoing import Draft
from memrato.text.strings import counted, one_line

_FILE = click.Path(path_type=Path)


@click.group()
def share() -> None:
    """Trade this project's memory with a teammate, when it cannot go through the repository.

    \b
    Example:
      memrato share send --to teammate
      memrato share pull
    """


@share.command()
@click.option(
    "--to",
    multiple=True,
    metavar="WHO",
    help="A contact or a GitHub handle. May be repeated.",
)
@click.option(
    "--file",
    "path",
    type=_FILE,
    help="Write a file to hand over yourself; `-` prints it.",
)
@click.option(
    "--as", "signature", metavar="NAME", help="Your name in a file. It is remembered."
)
@options.yes
def send(
    to: tuple[str, ...], path: Path | None, signature: str | None, yes: bool
) -> None:
    """Send this project's memory, without what is personal. You see it first.

    That is the entries of project.md and of your own local.md, and the share does not tell them apart.

    \b
    Example:
      memrato share send --to teammate
      memrato share send --file ~/app-share.json --as author
    """
    if bool(to) == bool(path):
        raise click.UsageError("Give either --to WHO or --file PATH.")
    if to and signature is not None:
        raise click.UsageError("--as goes with --file. On GitHub you are your handle.")
    place = _project()
    if path == Path("-"):
        with contextlib.redirect_stdout(sys.stderr):
            draft = _agreed(place, "standard output", signature, yes)
        outgoing.write(place, draft, None, signature)
        click.echo(draft.payload.encode(), nl=False)
    elif path:
        _send_file(place, path.expanduser(), signature, yes)
    else:
        _send_to(place, to, yes)


@share.command()
@click.argument("file", required=False, type=_FILE)
@click.option("--file", "path", type=_FILE, help="The same as FILE.")
@click.option(
    "--project",
    "alias",
    default="",
    metavar="NAME",
    help="What the sender calls this project.",
)
@click.option(
    "--layer",
    type=click.Choice(layers.ABOUT_PROJECT),
    default=layers.PROJECT,
    show_default=True,
    help="Where new entries are proposed for.",
)
@options.json
def pull(
    file: Path | None, path: Path | None, alias: str, layer: str, as_json: bool
) -> None:
    """Turn what teammates have shared into proposals.

    FILE is a share from memrato or grandma. Without it, GitHub is asked.

    \b
    Example:
      memrato share pull
      memrato share pull ~/Downloads/app-share.json --layer local
    """
    if file and path:
        raise click.UsageError("Give FILE or --file, not both.")
    path = path or file
    puller = Puller(_project(), layer, alias)
    with terminal.spinner("Pulling"):
        arrivals = (
            [puller.from_file(path.expanduser())]
            if path
            else list(puller.from_github())
        )
    if as_json:
        terminal.print_json(
            [
                {**vars(each), "proposals": [p.id for p in each.proposals]}
                for each in arrivals
            ]
        )
    else:
        for arrival in arrivals:
            _report(arrival)
        if not arrivals:
            terminal.say("No share is waiting.")
    if any(arrival.status == "refused" for arrival in arrivals):
        raise click.exceptions.Exit(1)


@share.command("list")
@options.json
def list_(as_json: bool) -> None:
    """List what this project has sent and received.

    \b
    Example:
      memrato share list --json
    """
    trades = ledger.trades(_project())
    if as_json:
        terminal.print_json(list(map(asdict, trades)))
        return
    rows = []
    for trade in trades:
        size = counted(trade.entries, "entry", "entries")
        if trade.direction == "received":
            size += f", {counted(trade.proposals, 'proposal')}"
        rows.append(
            (
                trade.at[:16].replace("T", " "),
                trade.direction,
                trade.who,
                size,
                trade.via,
            )
        )
    _table(rows, "Nothing has been shared here. Start with `memrato share send`.")


@share.group(invoke_without_command=True)
@options.json
@click.pass_context
def contacts(context: click.Context, as_json: bool) -> None:
    """Map names and emails to GitHub handles. Alone, it lists them.

    \b
    Example:
      memrato share contacts add teammate their-handle teammate@example.com
      memrato share contacts
    """
    if not context.invoked_subcommand:
        context.invoke(list_contacts, as_json=as_json)


@contacts.command("list")
@options.json
def list_contacts(as_json: bool) -> None:
    """List your contacts.

    \b
    Example:
      memrato share contacts list --json
    """
    if as_json:
        terminal.print_json(list(map(asdict, address_book.every())))
    else:
        rows = [
            (each.name, f"@{each.handle}", each.email) for each in address_book.every()
        ]
        _table(
            rows,
            "No contacts. Add one with `memrato share contacts add NAME HANDLE [EMAIL]`.",
        )


@contacts.command()
@click.argument("name")
@click.argument("handle")
@click.argument("email", default="")
def add(name: str, handle: str, email: str) -> None:
    """Add a contact, or change one.

    \b
    Example:
      memrato share contacts add teammate their-handle teammate@example.com
    """
    contact = address_book.add(name, handle, email)
    terminal.say(f"{contact.name} is @{contact.handle}.")


@contacts.command()
@click.argument("name")
def remove(name: str) -> None:
    """Forget a contact. They keep what you have sent them.

    \b
    Example:
      memrato share contacts remove teammate
    """
    terminal.say(f"Removed {address_book.remove(name).name}.")


def _project() -> Place:
    place = locate()
    place.require_project()
    return place


def _send_file(place: Place, path: Path, signature: str | None, yes: bool) -> None:
    outgoing.check_destination(path)
    outgoing.write(place, _agreed(place, str(path), signature, yes), path, signature)
    terminal.say(
        f"Wrote {path}. Your teammate reads it with `memrato share pull FILE`.", "good"
    )


def _agreed(place: Place, destination: str, signature: str | None, yes: bool) -> Draft:
    sender = outgoing.file_sender(signature)
    draft = outgoing.prepare(place, sender)
    _show(draft)
    if not sender.handle:
        terminal.say(
            f"It is signed {draft.bundle.sender}. To sign with a name, add --as NAME.",
            "faint",
        )
    terminal.confirm(f"Write this to {destination}?", yes)
    return draft


def _send_to(place: Place, to: tuple[str, ...], yes: bool) -> None:
    with terminal.spinner("Asking GitHub"):
        draft = outgoing.prepare(place, mailboxes.signed_in())
        recipients = list(dict.fromkeys(outgoing.recipient(draft, who) for who in to))
    _show(draft)
    for each in recipients:
        name = each.account.name and f" ({one_line(each.account.name)})"
        terminal.say(
            f"To @{each.account.handle}{name}, through the private repository {each.mailbox}"
        )
    terminal.confirm("Send this?", yes)
    for each in recipients:
        with terminal.spinner("Sending"):
            invited = outgoing.send(place, draft, each)
        how = (
            "They have 7 days to take the invitation, with `memrato share pull`"
            if invited
            else "They have access"
        )
        terminal.say(f"Sent to @{each.account.handle}. {how}.", "good")


def _show(draft: Draft) -> None:
    is_empty = not (draft.bundle.entries or draft.thread.tracks)
    if not is_empty:
        terminal.say(draft.payload)
    if draft.withheld:
        terminal.say("Stays here:", "strong")
        terminal.table(
            [(f"  {each.file}:{each.line}", each.reason) for each in draft.withheld]
        )
        terminal.say()
    if is_empty:
        raise MemratoError(
            "There is nothing to share. Add an entry with `memrato add`."
        )
    retires = (
        f", and retires {draft.deleted:,} that you have deleted"
        if draft.deleted
        else ""
    )
    terminal.say(
        f"The share above holds {counted(len(draft.bundle.entries), 'entry', 'entries')}{retires}."
    )
    if draft.local:
        terminal.say(
            f"{draft.local:,} of them {'comes' if draft.local == 1 else 'come'} from your own local.md. "
            "`<!-- private -->` in an entry keeps it here.",
            "warning",
        )


def _report(arrival: Arrival) -> None:
    if arrival.status == "refused":
        terminal.error(arrival.problem)
    elif arrival.status == "elsewhere":
        terminal.say(
            f"{arrival.sender} has shared the project {arrival.project!r}. Pull it there. "
            "If this is that project, give its name with --project."
        )
    else:
        actions = Counter(proposal.action for proposal in arrival.proposals)
        news = ", ".join(
            f"{number:,} to {action}" for action, number in actions.items()
        )
        terminal.say(
            f"From {arrival.sender}: "
            + (f"{news}. Run `memrato review`." if news else "nothing new.")
        )
        if arrival.withdrawn:
            terminal.say(
                f"  Withdrew {counted(arrival.withdrawn, 'proposal')} that they have since changed."
            )


def _table(rows: Sequence[tuple[str, ...]], otherwise: str) -> None:
    if rows:
        terminal.table(rows)
    else:
        terminal.say(otherwise)
