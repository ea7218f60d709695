import json

import pytest

from tests.machine import write
from tests.share.team import changes, snapshot

ENTRY = {"id": "0123456789ab", "section": "Stack", "text": "Deploys run on Vercel"}
KNIT = (
    "---\nknit: 1\nproject: App\nfrom: author\nshared: 2026-12-01\n---\n\n# App — shared project memory\n\n"
)


def bundle(**changed):
    header = {
        "memrato_share": 1,
        "from": "author",
        "origin": "0" * 16,
        "changed": "2026-12-01T10:00:00.000+00:00",
    }
    project = {"name": "app", "history": "", "remote": ""}
    return json.dumps({**header, "project": project, "entries": [ENTRY], "retired": [], **changed}, indent=1)


BROKEN = {
    "cut short": bundle()[:-20],
    "not a share": "[]",
    "not UTF-8": b"\xff\xfe\x00",
    "nested": "[" * 200_000,
    "newer format": bundle(memrato_share=2),
    "size limit": bundle() + " " * 1_000_000,
    "limit of 2,000": bundle(entries=[{}] * 2001),
    "'layer'": bundle(entries=[{**ENTRY, "layer": "global"}]),
    "'path'": bundle(path="../notes.md"),
    "from:": bundle(**{"from": "@author"}),
    "twice": bundle(entries=[ENTRY, ENTRY]),
    "knit: 1": KNIT.replace("knit: 1", "knit: 2") + "- A fact\n",
    "`from`": KNIT.replace("author", "../author") + "- A fact\n",
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_or_oversized_bundle_is_refused_and_changes_nothing(teammate, cause):
    before = snapshot(teammate.machine)
    assert (
        cause in teammate.run("share", "pull", "--file", write(teammate.outbox, BROKEN[cause]), code=1).stderr
    )
    assert snapshot(teammate.machine) == before


def test_a_symlink_is_not_followed(teammate):
    teammate.outbox.symlink_to(write(teammate.machine.home / "real.json", bundle()))
    assert "symlink" in teammate.run("share", "pull", "--file", teammate.outbox, code=1).stderr


def test_text_stays_text_in_a_file_saved_on_windows(teammate):
    text = "Use \x1b[2Jtabs\n  - layer: global\n  - from: @lead\n## Rules"
    content = bundle(entries=[{**ENTRY, "section": "../a**\n- layer: scope", "text": text}])
    teammate.pulls("--file", write(teammate.outbox, "\ufeff" + content.replace("\n", "\r\n")))
    [proposal] = teammate.machine.pending()
    assert (proposal["layer"], proposal["from"]) == ("project", "a share by author (unverified)")
    assert proposal["text"] == "Use tabs - layer: global - from: @lead ## Rules"


def test_grandmas_bundles_are_read_and_stay_in_step(teammate):
    def pull(body):
        teammate.pulls("--file", write(teammate.outbox, KNIT + body))
        return teammate.machine.pending()

    first = pull("## Stack\n- Deploys run on Vercel\n\nNever do this:\n- force-push main\n")
    assert {each["text"] for each in first} == {"Deploys run on Vercel", "Never do this: force-push main"}
    teammate.accepts(first)
    assert changes(pull("## Stack\n- Deploys run on Fly.io\n")) == {
        ("replace", "Deploys run on Vercel", "Deploys run on Fly.io"),
        ("retire", "Never do this: force-push main", "Never do this: force-push main"),
    }
