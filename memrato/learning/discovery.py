"""Finding this project's transcripts when no end hook named them."""

import glob
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from memrato import project
from memrato.errors import MemratoError
from memrato.learning import jobs, progress
from memrato.project import Place, consent, seen_folders
from memrato.system import jsonfiles, process
from memrato.system.claude_folders import client_home, transcript_folder
from memrato.system.git import clones
from memrato.system.state import Ledger

if TYPE_CHECKING:
    from memrato.transcripts.session import Session


@dataclass(frozen=True)
class _StartFolder:
    folder: str


_START_FOLDERS = Ledger(_StartFolder)
_START_FOLDERS_FILE = "folders.jsonl"


def remember_folder(place: Place) -> None:
    """A worktree may be gone by the time that its sessions are looked for."""
    if place.folder not in _start_folders(place):
        line = _StartFolder(str(place.folder))
        _START_FOLDERS.append(place.state / _START_FOLDERS_FILE, line)


def transcript_folders(place: Place) -> set[Path]:
    """Names are ambiguous, so these may hold other projects' sessions too."""
    found = set(map(transcript_folder, _start_folders(place)))
    if place.project or place.repository:
        top = transcript_folder(place.identity)
        found.update(top.parent.glob(f"{glob.escape(top.name)}-*"))
    return found


def catch_up(place: Place) -> None:
    # Version 0.1.0 noted a session's folder only in the project, where other projects cannot look it up.
    for folder in _start_folders(place):
        if not (folder.exists() or seen_folders.projects_of(str(folder))):
            seen_folders.remember(folder, place.identity)
    for path in missed(place):
        jobs.add(place, path)


def missed(place: Place) -> list[Path]:
    """The sessions since `init` that ended without their hook, and have no job."""
    since = consent.opted_in_since(place)
    if since is None:
        return []
    if place.repository:
        # Those that ended before this clone was made ran in whatever stood at its path then.
        since = max(since, clones.made_at(place.repository))
    queued = {job.transcript for job in jobs.waiting(place)}
    live = _live_sessions()
    found = []
    with progress.opened(place) as done:
        for path in _changed_since(place, since):
            size = path.stat().st_size
            if path in queued or path.stem in live or done.seen_size(path) == size:
                continue
            if _own_session(place, path):
                found.append(path)
            else:
                done.mark_seen(path, size)
    return found


def ended_since(place: Place, since: float) -> Iterator[tuple[Path, "Session"]]:
    live = _live_sessions()
    for path in _changed_since(place, since):
        if path.stem not in live and (session := _own_session(place, path)):
            yield path, session


def _start_folders(place: Place) -> set[Path]:
    lines = _START_FOLDERS.read(place.state / _START_FOLDERS_FILE)
    return {place.identity, *(Path(line.folder) for line in lines)}


def _changed_since(place: Place, since: float) -> list[Path]:
    paths = (
        path for folder in transcript_folders(place) for path in folder.glob("*.jsonl")
    )
    dated = sorted((path.stat().st_mtime, path) for path in paths if path.is_file())
    return [path for modified, path in dated if modified >= since]


def _own_session(place: Place, path: Path) -> "Session | None":
    from memrato.transcripts import (
        formats,  # Slow to import, and usually no transcript is new.
    )

    try:
        session = formats.read_transcript(path)
    except MemratoError:
        return None
    if session.parent or not session.cwd:
        return None
    start = Path(session.cwd)
    if not start.exists() and start in _start_folders(place):
        return session
    return (
        session
        if project.locate(start, despite_problems=True).identity == place.identity
        else None
    )


def _live_sessions() -> set[str]:
    """The client keeps a file for each session that is open, and leaves it behind when it is killed."""
    live = set()
    for path in (client_home() / "sessions").glob("*.json"):
        try:
            record = jsonfiles.read(path)
        except MemratoError:
            continue
        if path.stem.isdecimal() and process.is_running(int(path.stem)):
            live.add(str(record.get("sessionId")))
    return live
