"""Finding and repointing a note's links: `[[names]]`, and markdown links to paths. Code is left alone."""

import posixpath
import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote

_LINK = re.compile(
    r"(?ms)^[ \t]*(?P<fence>```|~~~).*?(?:^[ \t]*(?P=fence)|\Z)|`[^`\n]*`"
    r"|[a-z\d]\[\w+\]\("  # As in handlers[0](event).
    r"|\[\[(?P<wiki>[^\[\]|#\\\n]+)[^\[\]\n]*\]\]"
    r"|\]\((?:<(?P<angled>[^<>#\n]{1,500})|(?P<plain>(?:[^\s()#]|\([^\s()]{0,99}\)){1,500})(?=[)#]| ['\"]))"
    r"|^ {0,3}\[[^\]^\n]+\]: +(?P<defined>[^\s#<]+\.\w+)(?=#|\r?$| ['\"])"
)
_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|[/~]|www\.")


class Link(NamedTuple):
    target: str
    """The name as written, or for a markdown link the path from the store's top."""
    is_wiki: bool


def find(text: str, note: str) -> list[Link]:
    if "[" not in text:
        return []
    return list(
        dict.fromkeys(
            link for match in _LINK.finditer(text) if (link := _link(match, note))
        )
    )


def repoint(text: str, note: str, new_target: Callable[[Link], str | None]) -> str:
    return _rewrite(text, note, note, new_target)


def carried(text: str, old_note: str, new_note: str) -> str:
    """The text as it must be written in another note, for its links to lead where they did."""
    if posixpath.dirname(old_note) == posixpath.dirname(new_note):
        return text
    return _rewrite(
        text, old_note, new_note, lambda link: None if link.is_wiki else link.target
    )


def written(target: str, note: str) -> str:
    """A path from the store's top, as a markdown link in this note spells it."""
    climbs = "/_" * (
        target.count("../") + 1
    )  # Room above the store, for a link that leaves it.
    path = posixpath.relpath(
        f"{climbs}/{target}", posixpath.dirname(f"{climbs}/{note}")
    )
    return re.sub(r"[ ()#%<>]", lambda special: f"%{ord(special[0]):02X}", path)


def _rewrite(
    text: str, old_note: str, new_note: str, new_target: Callable[[Link], str | None]
) -> str:
    def replace(match: re.Match[str]) -> str:
        link = _link(match, old_note)
        if not link or not (target := new_target(link)):
            return match[0]
        start, end = match.span(str(match.lastgroup))
        spelled = target if link.is_wiki else written(target, new_note)
        return text[match.start() : start] + spelled + text[end : match.end()]

    return _LINK.sub(replace, text)


def _link(match: re.Match[str], note: str) -> Link | None:
    if match["wiki"]:
        return Link(match["wiki"].strip(), True) if match["wiki"].strip() else None
    path = match["angled"] or match["plain"] or match["defined"]
    if not path or _ELSEWHERE.match(path):
        return None
    return Link(
        posixpath.normpath(posixpath.join(posixpath.dirname(note), unquote(path))),
        False,
    )
