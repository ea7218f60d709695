"""aider has no hooks, so its config names `project.md` as a file to read."""

import contextlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memrato.errors import MemratoError
from memrato.project import PROJECT_FILE
from memrato.wiring import textfiles
from memrato.wiring.site import Site

_FILE = PROJECT_FILE.as_posix()
_TAG = "  # memrato"
_KEY_LINE = (f"read: {_FILE}{_TAG}",)
# Each form of `read:` gets its own spelling, so that `unwire` knows what to restore.
_UNDO = (
    (rf"(?m)^ *- {re.escape(_FILE + _TAG)}\r?\n", ""),
    (rf'(?<=\[)"{re.escape(_FILE)}", ', ""),
    (rf"\['{re.escape(_FILE)}', (.*?) \]", r"\1"),
)


@dataclass(frozen=True)
class ReadList:
    path: Path
    purpose: str = "project.md, as a file to read"

    def wire(self, text: str) -> str:
        before = self._load(text)
        if _FILE in _as_list(before.get("read")):
            return text
        wired = (
            _added(text) if "read" in before else textfiles.with_lines(text, _KEY_LINE)
        )
        with contextlib.suppress(MemratoError):
            after = self._load(wired)
            if _as_list(after.get("read")) == [_FILE, *_as_list(before.get("read"))]:
                return wired
        raise MemratoError(
            f"{self.path}: cannot add to `read:` as it is written. Add {_FILE} to it yourself."
        )

    def unwire(self, text: str) -> str | None:
        for pattern, original in _UNDO:
            text = re.sub(pattern, original, text, count=1)
        return textfiles.without_lines(text, _KEY_LINE) or None

    def _load(self, text: str) -> dict[str, Any]:
        import yaml

        try:
            settings = yaml.safe_load(text) or {}
        except yaml.YAMLError as error:
            raise MemratoError(
                f"{self.path} is not valid YAML. Fix it and try again: {error}"
            ) from error
        if not isinstance(settings, dict):
            raise MemratoError(
                f"{self.path}: expected lines of `key: value`. Fix it and try again."
            )
        return settings


def wiring(site: Site, mcp: bool) -> list[ReadList]:
    return [ReadList(site.file(".aider.conf.yml"))] if site.project else []


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _added(text: str) -> str:
    import yaml

    document: Any = yaml.compose(text, yaml.SafeLoader)
    node = [value for key, value in document.value if key.value == "read"][-1]
    start, end = node.start_mark.index, node.end_mark.index
    if isinstance(node, yaml.ScalarNode):
        return f"{text[:start]}['{_FILE}', {text[start:end]} ]{text[end:]}"
    if node.flow_style:
        return f'{text[: start + 1]}"{_FILE}", {text[start + 1 :]}'
    start = (
        text.rfind("\n", 0, node.value[0].start_mark.index if node.value else start) + 1
    )
    margin = text[start:][: len(text[start:]) - len(text[start:].lstrip(" "))]
    return f"{text[:start]}{margin}- {_FILE}{_TAG}{textfiles.newline_of(text)}{text[start:]}"
