"""A scratch home as a folder of plain text, and back.

- A name's leading dot is written `dot-`, so that neither git nor an agent obeys the file.
- A database is `NAME.db.sql`. A git repository is `history.fast-export`, which gives the same commits again.
- The machine's folder is `/MACHINE`, and `-MACHINE` in Claude Code's folder names.
- The digest of `~/src/api` is `DIGEST(src+api)`.
- Times stay as they were recorded, so the snapshot ages as a real home does.
"""

import hashlib
import json
import os
import re
import socket
import sqlite3
import sys
import time
from contextlib import closing
from fnmatch import fnmatch
from pathlib import Path

from tests.machine import Machine, read, write

MANIFEST = "manifest.json"
RELEASES = sorted(manifest.parent for manifest in Path(__file__).parent.glob(f"*/{MANIFEST}"))
_HISTORY = "history.fast-export"
# The databases hold byte offsets into transcripts, whose every line names its folder. They stay true only
# if that folder's path is always of the same length.
_FOLDER_LENGTH = 150
# What any version may lose: caches, locks, the log, and the stamps that space out background work.
_DISPOSABLE = (
    *(".cache/*", ".local/state/*", "*.lock", "*.db-wal", "*.db-shm", "*/scratch/*"),
    *("*/woken", "*/looked", "*/syncing", "*/writing"),
)
# Only git reads these. The project's own exclude file stands for them all.
_IGNORE_RULES = ("*/.gitignore", ".memory/*/exclude", "handbook/*/exclude")
_KEPT_OF_GIT = ("info/*", "memrato*/*")


def new_machine(parent, api, user="author"):
    padding = _FOLDER_LENGTH - len(os.fsencode(parent / user))
    assert padding >= 0, f"{parent} is too long. Set TMPDIR to a shorter folder."
    return Machine(parent / (user + "_" * padding), api, user)


def save(machine, snapshot, python):
    """`python` is the interpreter of the release, which the service's unit names."""
    home = machine.home
    repositories = [head.parent for head in home.rglob("HEAD") if (head.parent / "objects").is_dir()]
    texts = {}
    for repository in repositories:
        history = machine.execute("git", "--git-dir", repository, "fast-export", "--all").stdout
        texts[repository / _HISTORY] = history
        if "[remote " in read(repository / "config"):
            texts[repository / "config"] = read(repository / "config")
    for path in home.rglob("*"):
        if not path.is_file() or not _is_kept(path, home, repositories):
            continue
        if path.suffix == ".db":
            texts[path.with_suffix(".db.sql")] = _dump(path)
        else:
            texts[path] = read(path)
    modified = {str(path): path.stat().st_mtime_ns for path in sorted(home.glob(".claude/projects/*/*"))}
    empty = [str(path) for path in sorted(home.iterdir()) if path.is_dir() and not any(path.iterdir())]
    manifest = {"recorded": time.time(), "modified": modified, "empty_folders": empty}
    texts[home / MANIFEST] = json.dumps(manifest, indent=2) + "\n"

    placeholders = _placeholders(machine, python)
    for folder in (home, *filter(Path.is_dir, home.rglob("*"))):
        placeholders[_digest(folder)] = f"DIGEST({'+'.join(folder.relative_to(home).parts)})"
    for path, text in texts.items():
        name = _replace_all(path.relative_to(home).as_posix(), placeholders)
        portable = _replace_all(text, placeholders)
        for private in (str(machine.folder.parent), socket.gethostname()):
            assert not re.search(rf"(?<!\w){re.escape(private)}(?!\w)", portable), f"{name} names {private}"
        write(snapshot / re.sub(r"(^|/|\()\.", r"\1dot-", name), portable)


def lay_out(machine, snapshot, without=None):
    """Fill the machine's home, leaving out the file named `without`."""
    values = {placeholder: value for value, placeholder in _placeholders(machine, sys.executable).items()}

    def filled(text):
        text = _replace_all(text, values)
        return re.sub(
            r"DIGEST\((.*?)\)", lambda found: _digest(machine.home / found[1].replace("+", "/")), text
        )

    histories = {}
    for name, file in files(snapshot).items():
        if name == without:
            continue
        path, text = machine.home / filled(name), filled(read(file))
        if path.name == _HISTORY:
            histories[path.parent] = text
        elif path.suffix == ".sql":
            _load(path.with_suffix(""), text)
        else:
            write(path, text)
    for repository, history in histories.items():
        _rebuild(machine, repository, history)
    manifest = json.loads(filled(read(snapshot / MANIFEST)))
    for name in manifest["empty_folders"]:
        os.mkdir(name)
    for name, modified in manifest["modified"].items():
        if os.path.exists(name):
            os.utime(name, ns=(modified, modified))


def files(snapshot):
    """Each of a snapshot's files, by its name with the dots put back."""
    paths = [path for path in sorted(snapshot.rglob("*")) if path.is_file() and path.name != MANIFEST]
    return {path.relative_to(snapshot).as_posix().replace("dot-", "."): path for path in paths}


def recorded_at(snapshot):
    return json.loads(read(snapshot / MANIFEST))["recorded"]


def _is_kept(path, home, repositories):
    if any(fnmatch(path.relative_to(home).as_posix(), pattern) for pattern in _DISPOSABLE + _IGNORE_RULES):
        return False
    for repository in repositories:
        if path.is_relative_to(repository):
            return any(fnmatch(path.relative_to(repository).as_posix(), kept) for kept in _KEPT_OF_GIT)
    return True


def _placeholders(machine, python):
    folder = str(machine.folder)
    return {folder: "/MACHINE", re.sub(r"[^A-Za-z0-9]", "-", folder): "-MACHINE", str(python): "/PYTHON"}


def _replace_all(text, replacements):
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text


def _digest(folder):
    return hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]


def _rebuild(machine, repository, history):
    branch = min(re.findall(r"refs/heads/(\S+)", history))
    location = [repository.parent] if repository.name == ".git" else ["--bare", repository]
    machine.git("init", "-q", "--template=", f"--initial-branch={branch}", *location)
    machine.git("--git-dir", repository, "fast-import", "--quiet", stdin=history)
    if repository.name == ".git":
        machine.git("reset", "-q", cwd=repository.parent)


def _dump(path):
    """`Connection.iterdump` drops the pragmas, and its dump of a full-text table does not load."""
    with closing(sqlite3.connect(path)) as database:
        lines = []
        for pragma in ("page_size", "journal_mode", "user_version"):
            (value,) = database.execute(f"PRAGMA {pragma}").fetchone()
            lines.append(f"PRAGMA {pragma} = {value};")
        lines.append("BEGIN;")
        schema = database.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
        virtual = [name for _, name, sql in schema if sql.startswith("CREATE VIRTUAL")]
        # A full-text table creates the tables that hold all its content, so it comes first and has no rows.
        for kind, name, sql in sorted(schema, key=lambda row: row[1] not in virtual):
            if not name.startswith(tuple(f"{table}_" for table in virtual)):
                lines.append(f"{sql};")
            if kind == "table" and name not in virtual:
                for row in database.execute(f"SELECT * FROM {name}"):
                    lines.append(f"REPLACE INTO {name} VALUES ({', '.join(map(_literal, row))});")
    return "\n".join([*lines, "COMMIT;", ""])


def _literal(value):
    if value is None:
        return "NULL"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, bytes):
        is_path = value.startswith(b"/") and value.isascii() and value.decode().isprintable()
        return f"CAST({_literal(value.decode())} AS BLOB)" if is_path else f"X'{value.hex()}'"
    return repr(value)


def _load(path, dump):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"PRAGMA synchronous = OFF;\n{dump}")
