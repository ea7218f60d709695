import pytest

from memrato.doctor import data_checks
from memrato.project import locate
from tests.machine import write
from tests.remotes import Remote
from tests.scopes.scoped import folder, project

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture
def problems(machine, monkeypatch):
    monkeypatch.setenv("HOME", str(machine.home))
    return lambda: "\n".join(" ".join(finding) for finding in data_checks.findings(locate(machine.home)))


@pytest.fixture
def home(machine):
    machine.configure(scopes={"acme": {"folders": [str(folder(machine, "work"))]}})
    write(machine.home / ".memory/scopes/acme/scope.md", "- The codename is quokka\n")
    machine.git("init", "-q", machine.home / ".memory")
    return machine.home / ".memory"


def test_someone_without_a_personal_store_hears_nothing(machine, problems):
    assert problems() == ""
    assert not (machine.home / ".memory").exists()


def test_a_link_across_the_wall_is_found(home, problems):
    assert problems() == ""
    (home / "global.md").symlink_to(home / "scopes/acme/scope.md")
    assert "~/.memory/global.md leads to ~/.memory/scopes/acme/scope.md" in problems()


def test_a_scope_that_the_personal_repository_tracks_is_found(machine, home, problems):
    machine.commit(cwd=home)
    assert "tracks ~/.memory/scopes" in problems()


def test_a_remote_that_two_groups_share_is_found(machine, home, problems):
    machine.git("remote", "add", "origin", remote := Remote(machine).path, cwd=home)
    machine.configure(scopes={"acme": {"folders": [], "remote": str(remote)}})
    assert "have one remote" in problems()


def test_a_moved_folder_and_a_project_across_the_wall_are_found(machine, home, problems):
    inner = folder(machine, project(machine, "app") / "client")
    machine.configure(scopes={"acme": {"folders": ["~/moved", str(inner)]}})
    assert "~/moved is bound to acme but is gone" in problems()
    assert "Bind ~/app as a whole" in problems()


def test_all_of_grandmas_folder_as_one_store_is_found(machine, problems):
    write(machine.home / "old/global/identity.md", "- I write Go\n")
    write(machine.home / "old/acme/facts.md", "scope: acme\n")
    machine.configure(stores={"old": {"dir": "~/old"}})
    assert "memrato scope ingest ~/old" in problems()


def test_a_secret_is_located_and_not_repeated(home, problems):
    write(home / "scopes/acme/keys.md", f"# Keys\r\n\r\n{TOKEN}\r\n")
    assert "~/.memory/scopes/acme/keys.md:3 holds" in problems()
    assert TOKEN not in problems()


def test_an_agent_learns_no_other_scopes_name(machine, home, problems, monkeypatch):
    write(home / "scopes/acme/keys.md", TOKEN)
    machine.commit(cwd=home)
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "has a gap" in problems()
    assert "acme" not in problems()
