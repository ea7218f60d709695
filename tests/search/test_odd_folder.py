import os
import sys

import pytest

from tests.machine import write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")


def test_a_project_in_a_folder_with_a_latin_1_name(machine):
    repo = machine.repo(os.fsdecode(b"caf\xe9"), memory="- Money is integer cents\n")
    # A client writes a replacement character for the byte.
    transcript = machine.transcript(
        "Always feed the cormorant in this repo.", "Noted.", cwd=repo.with_name("caf\ufffd")
    )
    assert "integer cents" in machine.start()[0]
    assert "cormorant" in machine.run("search", "cormorant").stdout
    assert "Money" in machine.run("search", "cents").stdout
    assert "cormorant" in machine.run("show", transcript.stem).stdout

    notes = write(repo / "notes/birds.md", "The heron waits").parent
    machine.run("store", "add", "birds", notes)
    assert "heron" in machine.run("search", "heron").stdout

    machine.run("init", "--global")
    machine.run("scope", "add", "work", repo)
    assert "cormorant" in machine.run("search", "cormorant").stdout
    machine.run("search", "--all", "cormorant", cwd=machine.home, code=1)

    machine.run("index", "--forget", repo, "--yes")
    machine.run("index", "--rebuild")
    machine.run("search", "cormorant", code=1)
