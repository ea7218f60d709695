"""The hook commands. They get committed, and meet older and newer installs."""

import re

COMMITTED_PARTS = 3

_QUIET = "2>/dev/null || true"
# A teammate whose memrato is missing or broken still gets project.md, unless it is a link.
_FALLBACK = (
    "2>/dev/null || {{ f=.memory/project.md; [ -L .memory ] || [ -L $f ] || "
    "LC_ALL=C awk '{program}' $f 2>/dev/null; true; }}"
)
# Prints one 9,000-byte part of a file, without its private spans and comments. `s` is the rest of the line,
# `o` its output, `p` the depth of open <private> tags, `c` an open comment, and `k` tells the tags apart.
_PUBLIC_PART = (
    r'{s=$0;o="";while(match(tolower(s),/`<\/?private>`|`<!--`|<\/?private[^<>]*>|<!--|-->/)){'
    r"k=substr(s,RSTART+1,1);if(!p&&!c)o=o substr(s,1,RSTART-1+(k~/[<-]/)*RLENGTH);"
    r'if(k~/[pP]/)p++;if(k=="/"&&p)p--;if(k~/[!-]/)c=k=="!"&&!p;s=substr(s,RSTART+RLENGTH)}'
    r"if(!p&&!c)o=o s;t+=length(o)+1}int(t/9000)==%d{print o}"
)
# What 0.1.0 wrote. It is still in people's settings, until `init` replaces it.
_WHOLE_PART = "{t+=length($0)+1} int(t/9000)==%d"
_CALL = re.compile(r"memrato hook ([a-z]+)(?: ([1-9][0-9]{0,2}))?(?: ([a-z]+))? 2>")
_GO_CALL = re.compile(
    r"(?:npx (?:-y |--yes )?|[\w~$./@-]*/)?memrato (?:inject|distill)"
)


def hook(event: str, part: int = 0, client: str = "") -> str:
    """Claude Code goes unnamed."""
    return _spell(event, part, client, _PUBLIC_PART)


def parse(command: object) -> tuple[str, int, str] | None:
    """The event, part and client of a command that is one of ours, byte for byte, in either spelling."""
    found = _CALL.match(command) if isinstance(command, str) else None
    if not found:
        return None
    call = (found[1], int(found[2] or 0), found[3] or "")
    return call if command in (hook(*call), _spell(*call, _WHOLE_PART)) else None


def is_outdated(command: str) -> bool:
    call = parse(command)
    return call is not None and command != hook(*call)


def _spell(event: str, part: int, client: str, awk_program: str) -> str:
    call = " ".join(filter(None, ("memrato hook", event, str(part or ""), client)))
    if event == "start" and 0 < part <= COMMITTED_PARTS and client in ("", "codex"):
        return f"{call} {_FALLBACK.format(program=awk_program % (part - 1))}"
    return f"{call} {_QUIET}"


def is_from_go(command: object) -> bool:
    """The Go memrato's wiring, also as people adapted it when it was not on their PATH."""
    return isinstance(command, str) and bool(_GO_CALL.fullmatch(command.strip()))
