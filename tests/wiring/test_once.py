"""Memory arrives once, however many files wire it."""

import json

import pytest

from tests.mock_api import all_text
from tests.wiring.test_real_clients import codex, gemini, vendor

__all__ = ["vendor"]


@pytest.mark.client
@pytest.mark.parametrize("client", [codex, gemini])
def test_wired_for_the_project_and_for_all_folders(machine, vendor, client):
    repo = machine.repo(memory="- Money is integer cents\n", init=False)
    command = client(machine, vendor.url)
    machine.run("init", "--client", client.__name__)
    machine.run("init", "--global", "--client", client.__name__)
    (repo / "src").mkdir()
    for folder in (repo, repo / "src"):
        machine.execute(*command, "hello", cwd=folder)
        assert all_text(vendor.requests[-1]).count("integer cents") == 1


def test_cursor_running_the_hooks_of_claude_code_too(machine):
    def copies():
        hooks = ("start 1 cursor", "start 1", "start 2", "start 3")
        return json.dumps([machine.hook(hook, cursor_version="3.0") for hook in hooks]).count("integer cents")

    machine.repo(memory="- Money is integer cents\n")
    machine.run("init", "--client", "cursor")
    assert copies() == 1
