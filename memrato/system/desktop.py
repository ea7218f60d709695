"""Desktop notifications."""

import html
import sys

from memrato.system import process
from memrato.text.secrets import redact
from memrato.text.strings import one_line, shorten

_APPLESCRIPT = """on run argv
display notification (item 2 of argv) with title (item 1 of argv)
end run"""


def notify(title: str, message: str) -> None:
    """Best effort: with no desktop, nothing happens."""
    title, message = (shorten(one_line(redact(text)), 300) for text in (title, message))
    if sys.platform == "darwin":
        command = ["osascript", "-e", _APPLESCRIPT, "--", title, message]
    else:
        # notify-send expands backslash escapes, and the desktop then reads markup.
        body = html.escape(message, quote=False).replace("\\", "\\\\")
        command = ["notify-send", "--app-name=memrato", "--", title, body]
    process.run(command, timeout=5)
