"""What a newer memrato stored is refused as newer and left alone. Hooks go on."""

import json
import sys

import pytest

from tests.formats import snapshots
from tests.formats.test_released_formats import DATA, STATE, upgraded
from tests.machine import read, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the snapshots have Linux's folders")

PLACES = f"{DATA}/places/*"
# Each state file, a command that needs it, and the folder to run that in.
FILES = [
    (f"{STATE}/outbox.json", "review --pr", "shop"),
    (f"{STATE}/jobs/*", "distill", "shop"),
    (f"{STATE}/last-distill.json", "distill", "shop"),
    (f"{STATE}/consent.json", "uninstall", "shop"),
    (f"{DATA}/consent.json", "distill", "shop"),
    (f"{STATE}/settings-before-init.json", "uninstall", "shop"),
    (f"{STATE}/marks/*", "doctor", "shop"),
    (f"{STATE}/decisions.jsonl", "propose Tabs", "shop"),
    (f"{STATE}/folders.jsonl", "distill", "shop"),
    (f"{STATE}/locations.jsonl", "search refunds", "shop"),
    (f"{STATE}/share/*.json", "share send --file ../again.json --yes", "shop"),
    (f"{STATE}/share/ledger.jsonl", "share list", "shop"),
    (f"{DATA}/share/records.json", "share contacts add Sam sam", "shop"),
    (f"{DATA}/seen-folders.jsonl", "search refunds", "shop"),
    (f"{DATA}/accounts-allowed.jsonl", "distill", "shop"),
    (f"{DATA}/spares/projects.jsonl", "uninstall --global", "shop"),
    (f"{DATA}/service/process.json", "service run", "shop"),
    (f"{DATA}/calls/*", "stats", "shop"),
    (f"{DATA}/watches/*/*", "watch list", "thesis"),
    (f"{PLACES}/upkeep/runs/*", "maintain --undo", "."),
    (f"{PLACES}/upkeep/unfinished.json", "maintain", "acme"),
    (f"{PLACES}/upkeep/ledger.jsonl", "maintain --log", "."),
    ("handbook/.git/memrato-sync/plan.json", "sync handbook", "."),
    ("handbook/.git/memrato-sync/record.json", "sync handbook", "."),
]


def as_from_a_newer_version(machine, pattern):
    """Give the files a format that nothing here knows. Returns each one's text."""
    paths = list(machine.home.glob(pattern)) or [machine.home / pattern]
    newer = json.dumps({"v": 99, "unheard_of": True}) + "\n"
    for path in paths:
        is_ledger = path.suffix == ".jsonl" and path.exists()
        write(path, read(path) + newer if is_ledger else newer)
    return {path: read(path) for path in paths}


@pytest.mark.parametrize(("pattern", "command", "folder"), FILES)
def test_a_newer_file_is_refused_and_kept(tmp_path, api, pattern, command, folder):
    machine = upgraded(tmp_path.resolve(), api, snapshots.RELEASES[-1])
    stored = as_from_a_newer_version(machine, pattern)

    result = machine.run(*command.split(), cwd=machine.home / folder, code=None)
    given, _ = machine.start()
    machine.settle()

    assert result.returncode != 0
    said = result.stdout + result.stderr
    assert "is of format 99, from a newer memrato. Run `pipx upgrade memrato`" in said
    assert "damaged" not in said
    assert "Deploys run on" in given
    for path, text in stored.items():
        assert read(path).startswith(text)
