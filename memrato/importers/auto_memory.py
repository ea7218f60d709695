"""Where Claude Code keeps its auto memory for a project."""

from pathlib import Path

from memrato.project import Place
from memrato.system import git, jsonfiles
from memrato.system.claude_folders import client_home, transcript_folder


def notes(place: Place) -> list[Path]:
    return sorted(path for path in folder(place).rglob("*.md") if path.is_file())


def folder(place: Place) -> Path:
    """Find the folder, which a repository shares with its subfolders and worktrees."""
    repository = place.repository
    top = (repository.main or repository.root) if repository else place.identity
    return _chosen_folder(top) or transcript_folder(top) / "memory"


def _chosen_folder(top: Path) -> Path | None:
    """Read the person's own settings only: a clone must not choose what is read."""
    local = top / ".claude/settings.local.json"
    for settings in (local, client_home() / "settings.json"):
        chosen = jsonfiles.read(settings).get("autoMemoryDirectory")
        if not chosen or not isinstance(chosen, str):
            continue
        if settings != local or not _came_with_the_clone(local):
            return Path(chosen).expanduser()
    return None


def _came_with_the_clone(settings: Path) -> bool:
    return git.is_tracked(settings) or settings.resolve() != settings
