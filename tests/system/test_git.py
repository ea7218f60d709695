"""Finding the repository as git does, and running git where nobody is watching."""

import http.server
import threading

import pytest

from memrato.system import git
from memrato.system.git import diffs, revisions
from memrato.system.git.index import scratch_index
from memrato.system.git.runner import Git
from tests.machine import read, write


@pytest.mark.parametrize("leftover", [".git/.keep", ".git/HEAD", ".git"])
def test_what_git_does_not_take_for_a_repository_is_none(machine, leftover):
    write(machine.home / "top" / leftover, "")
    (essays := machine.home / "top/essays").mkdir()
    machine.run("init", cwd=essays)
    assert (essays / ".memory/project.md").exists()
    assert sorted(path.name for path in essays.parent.iterdir()) == [".git", "essays"]


def test_an_empty_git_folder_does_not_hide_the_repository_above(machine):
    repo = machine.repo(memory="- Money is integer cents\n")
    (repo / "src/.git").mkdir(parents=True)
    assert "integer cents" in machine.start(cwd=repo / "src")[0]


@pytest.mark.parametrize("git_folder", ["store/app.git", "store/.git"])
def test_a_worktree_of_a_clone_with_a_separate_git_folder_shares_its_local_memory(machine, git_folder):
    (machine.home / "store").mkdir()
    machine.git("init", "--separate-git-dir", machine.home / git_folder, "app")
    machine.cwd = machine.home / "app"
    machine.run("init")
    machine.run("add", "My port is 5433", "--layer", "local")
    machine.commit()
    machine.git("worktree", "add", worktree := machine.home / "feature")
    assert "5433" in machine.start(cwd=worktree)[0]
    machine.run("propose", "Use pnpm", cwd=worktree)
    assert "pnpm" in read(machine.cwd / ".memory/proposed.md")


class AsksForAPassword(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.mark.parametrize("setting", ["GIT_ASKPASS", "SSH_ASKPASS", "core.askPass"])
def test_unattended_git_opens_no_password_dialog(machine, monkeypatch, setting):
    opened = machine.folder / "dialog-opened"
    machine.program("dialog", f"open({str(opened)!r}, 'w')")
    repo = machine.repo(init=False)
    if setting == "core.askPass":
        machine.git("config", setting, machine.bin / "dialog")
    else:
        monkeypatch.setenv(setting, str(machine.bin / "dialog"))
    with http.server.HTTPServer(("127.0.0.1", 0), AsksForAPassword) as server:
        threading.Thread(target=server.serve_forever).start()
        url = f"http://127.0.0.1:{server.server_port}/app.git"
        result = git.run(repo, "ls-remote", url, env={"no_proxy": "*"})
        server.shutdown()
    assert "could not read Username" in result.err
    assert not opened.exists()


def test_a_scratch_index_leaves_no_shared_index_behind(machine):
    repo = machine.repo(init=False)
    machine.git("config", "core.splitIndex", "true")
    with scratch_index(Git(repo), None) as index:
        write(repo / "a.md", "- A\n")
        index.add_from_disk(["a.md"])
        index.write_tree()
    assert list((repo / ".git").glob("sharedindex.*")) == []


def test_a_merge_changes_only_what_differs_from_all_its_parents(machine):
    folder = machine.repo(init=False)
    write(folder / "old.md", "- Old\n")
    machine.commit()
    repo = Git(folder)
    base = revisions.resolve(repo, "HEAD")
    machine.git("switch", "-c", "side")
    write(folder / ":odd name.md", "- Side\n")
    machine.commit()
    machine.git("switch", "-")
    (folder / "old.md").unlink()
    machine.commit()
    machine.git("merge", "--no-commit", "side")
    write(folder / "slipped in.md", "- In the merge\n")
    machine.commit()
    commits = revisions.commits_since(repo, base, "HEAD")
    changes = {change.path: change for change in diffs.in_commits(repo, commits)}
    assert {path: (bool(c.old), bool(c.new), c.commit == commits[0]) for path, c in changes.items()} == {
        "slipped in.md": (False, True, True),
        ":odd name.md": (False, True, False),
        "old.md": (True, False, False),
    }
