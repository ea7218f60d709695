"""What never leaves this machine. These rules hold whatever a `.gitignore` says."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from memrato.notes.stores import Store
from memrato.sync import ignore_rules
from memrato.sync.clone import Clone
from memrato.sync.private_text import SplitNote
from memrato.system import files
from memrato.text.markdown import front_matter
from memrato.text.private_spans import private_spans
from memrato.text.secrets import find_secrets
from memrato.text.strings import visible

MAX_BYTES = 25_000_000
LOCAL = "marked local"
FOREIGN = "part of another scope or store"
OTHER_WORK = "neither a note nor an attachment of one"
TOO_LARGE = f"over {MAX_BYTES // 10**6} MB"
SECRET_NAME = "named after a secret"
RENAMED = "renamed to a file that is held back"
RENAMED_TO_LOCAL = "renamed to a note that is marked local"
PRIVATE = "only its <private> text"
UNCLOSED = "all that follows a <private> tag that is never closed"
BY_CHOICE = (LOCAL, FOREIGN, OTHER_WORK, PRIVATE, RENAMED_TO_LOCAL)
"""The reasons that are no news to the person, and ask nothing of them."""

_WALLED = ("/scopes/", "proposed.md")
_STATE = (
    ".drafts/",
    ".state/",
    ".logs/",
    ".trash/",
    ".*.tmp",
    ".*.sw?",
    ".#*",
    "\\#*#",
    "*~",
)
_IS_WALLED = re.compile(r"(?is)scopes(/.*)?|(.*/)?proposed\.md")
_IS_STATE = re.compile(
    r"(?s)(.*/)?(\.(drafts|state|logs|trash)/.*|\.[^/]*\.(tmp|sw.)|\.#.*|#.*#|.*~)"
)
_IS_LOCAL = re.compile(r"(?i)(^|/)local/")
_LOCAL_MARK = re.compile(
    r"""(?im)(?:^|[{,])[ \t]*["']?sync["']?[ \t]*[:=]\s*(?:[!&]\S+\s+)?["']?(?:false|no|off|0)\b"""
)
_MARKER = re.compile(r"(?m)^(?:<{7}|>{7})(?: .*)?$")


class Held(NamedTuple):
    path: str
    reason: str


def write_ignore_rules(clone: Clone) -> None:
    """For the person's own `git add`. They stand in `.git`, where no merge can collide with them."""
    path = clone.git_folder / "info/exclude"
    text = files.read_text(path)
    # A conflict copy may be the plain text of an encrypted note.
    wanted = [*_STATE, ".DS_Store", "/local/conflicts/"]
    if not clone.store.is_added:
        wanted += _WALLED
    if missing := [rule for rule in wanted if rule not in text.splitlines()]:
        files.write(
            path,
            "\n".join([text, "# memrato: these stay on this machine", *missing, ""]),
        )


def must_not_be_tracked(store: Store, path: str) -> bool:
    """A scope's file or a queue, which git must not even track."""
    return not store.is_added and bool(_IS_WALLED.fullmatch(path))


def is_state(store: Store, path: str) -> bool:
    """Not a note at all, so nobody needs to be told that it stays."""
    return must_not_be_tracked(store, path) or bool(_IS_STATE.fullmatch(path))


def by_place(store: Store, path: str) -> str:
    """Why nothing travels to or from this path; empty if it may."""
    if is_state(store, path):
        return "a scope's file, a queue or a draft"
    full = f"{store.folder / path}/".lower()
    if any(full.startswith(f"{hidden}/".lower()) for hidden in store.hidden):
        return FOREIGN
    return LOCAL if store.writable and _IS_LOCAL.search(path) else ""


def by_name(clone: Clone, paths: Collection[str]) -> dict[str, str]:
    """The paths that stay whatever they hold, each with the reason."""
    reasons = dict.fromkeys(ignore_rules.by_grug(clone.folder, paths), LOCAL)
    for path in paths:
        if reason := by_place(clone.store, path) or (
            SECRET_NAME if find_secrets(path) else ""
        ):
            reasons[path] = reason
    return reasons


def by_filter(clone: Clone, filters: dict[str, str]) -> dict[str, str]:
    """Git passes over a filter that this machine lacks, and would send an encrypted note in the clear."""
    return {
        path: f"its git filter, {name}, is not set up on this machine"
        for path, name in filters.items()
        if not clone.can_run_filter(name)
    }


def by_content(
    content: bytes, earlier: Callable[[], bytes], note: SplitNote | None = None
) -> str:
    """What the `earlier` version held is no reason: a teammate's example key must not block all edits.

    With `note`, the question is whether the content can go without its private spans.
    """
    if len(content) > MAX_BYTES:
        return TOO_LARGE
    public = note.public if note else content
    if is_marked_local(content) or is_marked_local(public):
        return LOCAL
    whole, findings = visible(_text(content)), _findings(visible(_text(public)))
    if note and note.unclosed and _hides_synced_lines(note, earlier()):
        findings.insert(
            0,
            (
                visible(_text(note.unclosed.encode(errors="ignore"))),
                "an unclosed <private> tag",
            ),
        )
    before = visible(_text(earlier())) if findings else ""
    for found, what in findings:
        if found not in before:
            line = whole.count("\n", 0, max(whole.find(found), 0)) + 1
            return f"{what} on line {line}"
    return ""


def _hides_synced_lines(note: SplitNote, earlier: bytes) -> bool:
    """A forgotten closing tag must not delete the rest of the note on the other machines."""
    missing = set(_text(earlier).splitlines()) - set(_text(note.public).splitlines())
    return any(line.strip() and line in missing for line in note.unclosed.splitlines())


def is_marked_local(content: bytes) -> bool:
    """Whoever wrote the mark meant it, so the front matter need not be valid YAML, nor be closed."""
    return bool(_LOCAL_MARK.search(front_matter.as_intended(_text(content))))


def _findings(text: str) -> list[tuple[str, str]]:
    found = [
        (text[secret.start : secret.end], "a secret") for secret in find_secrets(text)
    ]
    found += [(marker[0], "a conflict marker") for marker in _MARKER.finditer(text)]
    return found + [
        (text[start:end], "a <private> span") for start, end in private_spans(text)
    ]


def _text(content: bytes) -> str:
    return re.sub(
        r"\r\n?", "\n", content.replace(b"\0", b"").decode("utf-8-sig", "ignore")
    )
