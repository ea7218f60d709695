import json
import random
import re

import pytest

from memrato.memory.layers import Layer
from memrato.share.personal_info import PersonalInfo, without_homes
from memrato.share.privacy_filter import strip
from tests.machine import read, write

NAME = "Première Maintainer"
DENYLIST = ["Blue Heron", "C++", "極秘"]
TELLTALES = [
    *(NAME, "premiere", "MAINTAINER's", "premiereMaintainer", "Main\u200btainer", "Main**tainer**"),
    *("someone+tag@mail.example.org", "<ops@example.co>", "ops＠example.com"),
    *("blue heron", "BlueHeron", "blue-heron", "Blue\n  Heron", "Blue <!-- a -->Heron", "c++", "は極秘です"),
    *("ghp_" + "a1B2c3D4e" * 4, "postgres://app:Zx81kQp4w@db/app"),
    *(
        "<!-- private -->",
        "<!--PRIVATE-->",
        "<!-- personal, private -->",
        "<!-- private: pay -->",
        "<private>aside</private>",
    ),
]
# `hidden` stands for whatever may not travel, and {} for what gives it away.
PLACES = [
    "- hidden {} hidden",
    "* hidden\n  - hidden {}\n  - hidden",
    "1. hidden\n   ```\n   hidden\n   ```\n   {}",
    "hidden {}:\n\n- hidden\n- hidden\n\n## Next",
    "## hidden {}\n\n- hidden\n\n### Deeper\n\nhidden\n\n## Next",
    "- hidden {}\n\n**Why:** hidden\n\n## Next",
    "| hidden | hidden |\n|---|---|\n| hidden | {} |\n\n## Next",
]
BLOCKS = [
    "<private>\n- hidden\n\nhidden\n</private>",
    "- hidden <private>hidden\n- hidden\n- hidden</private> hidden",
    "<!-- knit:private -->\n- hidden\n\nhidden\n<!-- /knit:private -->",
    "<!-- private -->\nhidden\n\nhidden\n\n- hidden\n<!-- /private -->",
    "<!-- private -->\n## Pay\n\n- hidden\n\n## Next",
    "- hidden\n<!-- private -->\n- hidden\n\n## Next",
    "<!-- hidden -->",
    "-----BEGIN RSA PRIVATE KEY-----\nMIIEhidden0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQR\n"
    "-----END RSA PRIVATE KEY-----\n\n## Next",
]
UNCLOSED = [
    "",
    "<private>\n- hidden\n## Last\n- hidden",
    "<!-- knit:private -->\n\nhidden\n\n## Last\n- hidden",
]


def planted(seed):
    """A memory file, and its entries that should travel."""
    chance = random.Random(seed)
    pieces, public = [], []
    for number in range(12):
        public.append(f"Service {seed}.{number} restarts nightly")
        place, telltale = chance.choice(PLACES), chance.choice(TELLTALES)
        is_one_line = place.startswith(("#", "|"))
        private = place.format(" ".join(telltale.split()) if is_one_line else telltale)
        pieces += [f"- {public[-1]}", chance.choice([private, private, chance.choice(BLOCKS)])]
    text = "\n\n".join([*pieces, chance.choice(UNCLOSED)]).replace("\n", chance.choice(["\n", "\r\n"]))
    return chance.choice(["", "\ufeff"]) + text, public


def travelling(tmp_path, text, name=NAME):
    layer = Layer("project", write(tmp_path / "project.md", text), "project.md")
    return [text for _, text in strip(layer, PersonalInfo([name], DENYLIST)).public]


def test_nothing_planted_survives_and_nothing_else_is_lost(tmp_path):
    for seed in range(200):
        text, public = planted(seed)
        found = travelling(tmp_path, text)
        # A closing comment pairs with the earliest marker that it could, and takes all that lies between.
        assert set(found) <= set(public) if "<!-- /private -->" in text else found == public, seed


def test_no_payload_holds_a_planted_item_or_another_layer(author):
    machine = author.machine
    machine.git("config", "user.name", NAME)
    machine.cwd = machine.cwd.rename(machine.home / "blue-heron")
    machine.configure(share={"denylist": DENYLIST}, scopes={"work": {"folders": [str(machine.cwd)]}})
    write(machine.home / ".memory/global.md", "- **Name:** Nickname\n- hidden global\n")
    write(machine.home / ".memory/scopes/work/scope.md", "- hidden scope\n")
    write(machine.home / ".memory/user_profile.md", "- Name: Penname\n")
    machine.configure(inject={"files": ["user_profile.md"]})
    for seed in (1000, 2000, 3000):
        (project, public), (local, more) = planted(seed), planted(seed + 1)
        write(
            machine.cwd / ".memory/project.md",
            "- hidden, says Nickname\n- hidden, says Penname\n\n" + project.lstrip("\ufeff"),
        )
        write(machine.cwd / ".memory/local.md", local)
        payload = read(author.writes_share())
        assert not re.search("(?i)hidden|heron|premi|maintainer|example|home", payload)
        assert {public[0], more[0]} <= {entry["text"] for entry in json.loads(payload)["entries"]}


def test_lookalikes_travel(tmp_path):
    entries = [
        "Clone git@example.com:team/app.git",
        "Pin react@18.2.0 and ship logo@2x.png",
        "Routes use @app.route and `@types/node`",
        "The bucket is private, and marks go in the markdown",
        "Always mark slow tests",
        "Wrap asides in `<private>` tags",
    ]
    text = "<!-- Your private notes. -->\n" + "".join(f"- {entry}\n" for entry in [*entries, "Ask Mark"])
    assert travelling(tmp_path, text, name="Mark Maintainer") == entries


@pytest.mark.parametrize(
    ("path", "shared"),
    [
        ("/Users/author/src/app.", "~/src/app."),
        ("cd /home/author.", "cd ~."),
        ("PATH=/bin:/home/author/bin", "PATH=/bin:~/bin"),
        (r"C:\Users\The Author\app", r"~\app"),
        ("Dumps are in /home/author", "Dumps are in ~"),
        ("The page is built in /home/author/site", "The page is built in ~/site"),
        *[(text, text) for text in ("GET /home/feed/new", "It redirects to /home/feed", "/home/node/.cache")],
        ("/mnt/c/Users/author/app", "~/app"),
        (
            "https://example.com/home/index and src/home/page.ts",
            "https://example.com/home/index and src/home/page.ts",
        ),
    ],
)
def test_home_paths_become_a_tilde(path, shared):
    assert without_homes(path) == shared
