"""Split a shell line into its simple commands. Nothing is expanded or run."""

import re
from typing import NamedTuple

from memrato.text.patterns import lazy_pattern

_HERE_DOCUMENT = lazy_pattern(
    r"""<<-?\s*["']?(\w+)["']?([^\n]*)\n.*?(?:^\s*\1$|\Z)""", re.DOTALL | re.MULTILINE
)
_TOKEN = lazy_pattern(
    r"""(?P<comment>\#[^\n]*)
    | (?P<redirection>(?:\d|&)?(?:>>?|<)(?:&[\d-]|[ ]*[^\s;&|()]*))
    | (?P<operator>&&|\|\||[;|&\n()])
    | (?P<word>(?:\$\([^()]*\)|[^\s;&|()<>'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+)""",
    re.VERBOSE | re.DOTALL,
)
_ASSIGNMENT = lazy_pattern(r"[A-Za-z_]\w*=")
_KEYWORDS = {"do", "done", "if", "then", "else", "elif", "fi", "while", "!", "{", "}"}


class SimpleCommand(NamedTuple):
    words: tuple[str, ...]
    """As they were typed, with their quotes, and without redirections."""
    is_piped_into: bool = False
    redirections: tuple[str, ...] = ()

    @property
    def arguments(self) -> tuple[str, ...]:
        """The program and what follows it, without the variables set before it."""
        for position, word in enumerate(self.words):
            if not _ASSIGNMENT.match(word):
                return self.words[position:]
        return ()

    @property
    def program(self) -> str:
        """Its name, without a folder."""
        arguments = self.arguments
        return arguments[0].rpartition("/")[2] if arguments else ""


def simple_commands(line: str) -> list[SimpleCommand]:
    """Return each part of the line's chains and pipelines, in order."""
    line = _HERE_DOCUMENT.sub(r"\2", line).replace("\\\n", " ")
    commands = []
    words: list[str] = []
    redirections: list[str] = []
    is_piped_into = False
    for token in _TOKEN.finditer(line + "\n"):
        if token.lastgroup == "redirection":
            redirections.append(token[0].replace(" ", ""))
        elif token.lastgroup == "word" and (words or token[0] not in _KEYWORDS):
            words.append(token[0])
        elif token.lastgroup == "operator" and words:
            commands.append(
                SimpleCommand(tuple(words), is_piped_into, tuple(redirections))
            )
            words, redirections, is_piped_into = [], [], token[0] == "|"
    return commands
