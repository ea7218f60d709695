"""Where this machine keeps memrato's own files. Asking never creates a folder."""

import functools
from pathlib import Path

from memrato.system import cache, inputs

_DECIDING_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")


def config() -> Path:
    return _folder("config")


def data() -> Path:
    return _folder("data")


def logs() -> Path:
    return _folder("log")


def _folder(kind: str) -> Path:
    return _resolved(tuple(map(inputs.variable, _DECIDING_VARIABLES)))[kind]


@functools.cache
def _resolved(variables: tuple[str, ...]) -> dict[str, Path]:
    """Cached, since importing platformdirs takes half as long as starting Python."""
    found = cache.load("folders", repr(variables))
    if not found:
        import platformdirs

        dirs = platformdirs.PlatformDirs("memrato", appauthor=False)
        found = {
            "config": dirs.user_config_dir,
            "data": dirs.user_data_dir,
            "log": dirs.user_log_dir,
        }
        cache.save("folders", repr(variables), found)
    return {kind: Path(folder) for kind, folder in found.items()}


def is_within(path: Path, top: Path) -> bool:
    """As `path.is_relative_to(top)`, which is too slow to ask of every project."""
    return path.parts[: len(top.parts)] == top.parts


def abbreviate(path: Path) -> str:
    """The path as a person would write it, with `~` for their home."""
    home = Path.home()
    if path.is_relative_to(home):
        return ("~" / path.relative_to(home)).as_posix()
    return str(path)
