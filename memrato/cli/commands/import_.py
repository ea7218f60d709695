from pathlib import Path

import click

from memrato import project
from memrato.cli import fact_options, options, terminal
from memrato.importers import markdown_notes
from memrato.importers.markdown_notes import Imported
from memrato.proposals.proposal import DEFAULT_LAYER
from memrato.text.strings import counted, shorten

_SHOWN = 10


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@fact_options.layer
@click.option(
    "--dry-run", is_flag=True, help="Show what would be proposed, and queue nothing."
)
@options.json
def import_(
    paths: tuple[Path, ...], layer: str | None, dry_run: bool, as_json: bool
) -> None:
    """Turn Claude Code's auto memory for this repository, or the markdown in PATHS, into proposals.

    A YAML file among PATHS is read as garde-manger's glossary.
    No model is called, the notes are left as they are, and what is already known is skipped.

    \b
    Examples:
      memrato import
      memrato import NOTES.md docs/decisions --dry-run
    """
    result = markdown_notes.import_notes(project.locate(), paths, layer, dry_run)
    if not as_json:
        _show(result, dry_run)
        return
    fields = ("id", "layer", "section", "text")
    terminal.print_json(
        {
            "files": result.files,
            "proposals": [
                {name: getattr(each, name) for name in fields}
                for each in result.proposals
            ],
            "known": result.known,
            "skipped": result.skipped,
        }
    )


def _show(result: Imported, dry_run: bool) -> None:
    shown = result.proposals if dry_run else result.proposals[:_SHOWN]
    for proposal in shown:
        layer = "" if proposal.layer == DEFAULT_LAYER else f" ({proposal.layer})"
        text = proposal.text if dry_run else shorten(proposal.text, 100)
        terminal.say(f"  + {proposal.section}{layer}: {text}", "good")
    if len(shown) < len(result.proposals):
        terminal.say(f"  … and {len(result.proposals) - len(shown):,} more", "faint")
    if result.skipped:
        places = ", ".join(result.skipped[:_SHOWN]) + ", …" * (
            len(result.skipped) > _SHOWN
        )
        terminal.say(
            f"Left out, as code, a secret, too long or otherwise unfit: {places}",
            "warning",
        )
    known = (
        f"; {result.known:,} already known, pending or decided" if result.known else ""
    )
    amount = f"{counted(len(result.proposals), 'fact')} from {counted(len(result.files), 'file')}"
    advice = " Run `memrato review`." if result.proposals and not dry_run else ""
    terminal.say(
        f"{'Would propose' if dry_run else 'Proposed'} {amount}{known}.{advice}"
    )
