from dataclasses import asdict

import click

from memrato import project
from memrato.cli import terminal
from memrato.project import Place
from memrato.status import overview
from memrato.status.overview import Overview
from memrato.text.strings import counted, shorten

_LEFT_OUT_SHOWN = 5
_STAGES = {
    "uncommitted": "accepted, and waiting for `memrato review --commit`",
    "unsent": "accepted, and waiting for `memrato review --pr`",
    "sent": "in your pull request",
    "merged": "merged, and not yet pulled to this branch",
}


@click.command()
@click.option(
    "--blame",
    is_flag=True,
    help="Show each team entry's author and date, and which are stale.",
)
@terminal.json_option
def status(blame: bool, as_json: bool) -> None:
    """Show each layer against the budget, what is waiting, and how the last distill went.

    \b
    Examples:
      memrato status
      memrato status --blame
    """
    place = project.locate()
    found = overview.of(place)
    if as_json:
        terminal.print_json(found | (_blame_as_json(place) if blame else {}))
        return
    _show_memory(found)
    terminal.say()
    _show_outgoing(found)
    _show_learning(found)
    for line in found["kept_here"]:
        terminal.say(line, "faint")
    for problem in found["problems"]:
        terminal.say(f"! {problem}", "warning")
    if blame:
        terminal.say()
        _show_blame(place)


def _show_memory(found: Overview) -> None:
    width = max(len(layer["file"]) for layer in found["layers"])
    for layer in found["layers"]:
        size = (
            f"~{layer['tokens']} tokens, {counted(layer['entries'], 'entry', 'entries')}"
            if layer["tokens"]
            else "not used; see below"
            if any(layer["file"] in each for each in found["problems"])
            else "empty"
        )
        note = f", {layer['left_out']:,} left out" if layer["left_out"] else ""
        line = f"{layer['name']:<8} {layer['file']:<{width}}  {size + note if layer['exists'] else 'missing'}"
        terminal.say(line, "plain" if layer["tokens"] else "faint")
    terminal.say(f"Total: ~{found['tokens']} of {found['budget']} tokens", "strong")
    if not found["exact"]:
        terminal.say(
            "Tokens are estimated as bytes / 4, until `memrato doctor` fetches the vocabulary.",
            "faint",
        )
    if found["left_out"]:
        terminal.say(
            f"{len(found['left_out']):,} left out, and given when a prompt bears on them:",
            "warning",
        )
        for text in found["left_out"][:_LEFT_OUT_SHOWN]:
            terminal.say(f"  {shorten(text, 100)}", "faint")
        if len(found["left_out"]) > _LEFT_OUT_SHOWN:
            terminal.say("  … `memrato status --json` lists them all.", "faint")


def _show_outgoing(found: Overview) -> None:
    request = found["pull_request"]
    for stage, meaning in _STAGES.items():
        if not (
            changes := [
                change for change in found["outgoing"] if change["stage"] == stage
            ]
        ):
            continue
        if stage == "sent" and request:
            meaning = (
                f"in {request['url']}"
                if request["url"]
                else f"pushed to {request['branch']}, for a pull request"
            )
        terminal.say(f"{counted(len(changes), 'change')} {meaning}:", "accent")
        for change in changes:
            text = (
                change["target"]
                if change["action"] in ("retire", "confirm")
                else change["text"]
            )
            terminal.say(f"  {change['action']:<7} {shorten(text, 100)}", "faint")


def _show_learning(found: Overview) -> None:
    if found["pending"]:
        terminal.say(
            f"{counted(found['pending'], 'proposal')} pending. Run `memrato review`.",
            "accent",
        )
    else:
        terminal.say("No proposals pending.")
    if not found["initialised"]:
        terminal.say(
            "Sessions here are not distilled until you run `memrato init`.", "warning"
        )
        return
    if found["jobs"]:
        advice = (
            "; one is being distilled now."
            if found["distilling"]
            else ". `memrato distill` tries now."
        )
        terminal.say(f"{counted(found['jobs'], 'session')} waiting{advice}", "accent")
    if last := found["last_distill"]:
        result = f"{counted(last['proposals'], 'proposal')} by {last['backend']}, ${last['cost']:.3f}"
        when = last["at"][:16].replace("T", " ")
        terminal.say(
            f"Last distill: {when}, "
            + (f"skipped: {last['skipped']}" if last["skipped"] else result)
        )
    spend = f", {found['calls_today']} of {found['daily_calls']} calls today, ${found['cost_today']:.3f}"
    whose = (
        "" if found["backend_of"] == "machine" else f" for this {found['backend_of']}"
    )
    terminal.say(
        f"Backend: {found['backend']}{whose}"
        + (" (no model)" if found["backend"] == "rules" else spend)
    )


def _show_blame(place: Place) -> None:
    from memrato.check import blame
    from memrato.cli.views import blame_view

    ages = blame.ages(place)
    blame_view.show(ages, len(blame.stale(place, ages)), place.config["stale_days"])
    blame_view.warn_if_shallow(ages)


def _blame_as_json(place: Place) -> dict[str, object]:
    from memrato.check import blame

    return {
        "blame": list(map(asdict, blame.ages(place))),
        "stale_days": place.config["stale_days"],
    }
