"""Regular expressions that are compiled when they are first used.

Compiling one takes up to a millisecond, and a command uses few of those it imports.
"""

import re
from typing import cast


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`. Call the result's methods; `re.sub` and the like refuse it."""
    return cast(re.Pattern[str], _LazyPattern(source, flags))


class _LazyPattern:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern = source
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        attribute = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, attribute)  # Later look-ups find it without coming here.
        return attribute
