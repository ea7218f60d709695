"""Leave out each file of each snapshot once, and name those that the tests do not miss.

    python -m tests.formats.deletions

It takes a few minutes, so run it when a snapshot or a `needs` changes.
"""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.formats import snapshots
from tests.formats.test_released_formats import dependents, upgraded
from tests.mock_api import MockApi


def fails(test, release, without):
    with tempfile.TemporaryDirectory() as scratch, closing(MockApi()) as api:
        machine = upgraded(Path(scratch).resolve(), api, release, without)
        try:
            test(machine)
        except Exception:
            return True
        finally:
            machine.settle()
    return False


def main():
    unmissed = []
    for release in snapshots.RELEASES:
        for name in snapshots.files(release):
            if not any(fails(test, release, name) for test in dependents(name)):
                unmissed.append(f"{release.name}: no test fails without {name}")
    sys.exit("\n".join(unmissed) or None)


if __name__ == "__main__":
    main()
