from pathlib import Path

import click

from memrato.memory.merge import merge
from memrato.system import files

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("merge-driver")
@click.argument("base", type=_FILE)
@click.argument("ours", type=_FILE)
@click.argument("theirs", type=_FILE)
def merge_driver(base: Path, ours: Path, theirs: Path) -> int:
    """Merge two versions of a memory file into OURS, entry by entry. Git calls this.

    It prints `clean`, or `conflict` and exits with 1.

    \b
    Example:
      memrato merge-driver base.md ours.md theirs.md
    """
    merged = merge(*map(files.read_text, (base, ours, theirs)))
    files.write(ours, merged.text, durable=False)
    click.echo("clean" if merged.clean else "conflict")
    return 0 if merged.clean else 1
