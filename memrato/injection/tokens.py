"""Counting tokens with tiktoken.

Its vocabulary is fetched here, since its own download has no timeout.
"""

import contextlib
import functools
import hashlib
import os
import time
from collections.abc import Callable
from pathlib import Path

from memrato.errors import MemratoError
from memrato.system import cache, files, inputs

_URL = "https://openaipublic.blob.core.windows.net/encodings/cl100k_base.tiktoken"
_SHA256 = "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7"
_DOWNLOAD_SECONDS = 15
# No longer text fits a hook's output, and tiktoken is slow on runs of one character.
_LONGEST_COUNTED = 20_000


def vocabulary_file() -> Path:
    """Return its path, named as tiktoken names it, so that a cache can be shared."""
    folder = inputs.variable("TIKTOKEN_CACHE_DIR") or cache.path("tiktoken")
    return Path(folder, hashlib.sha1(_URL.encode(), usedforsecurity=False).hexdigest())


def has_vocabulary() -> bool:
    """Whether the file is there and whole. It is hashed only when it has changed."""
    path = vocabulary_file()
    inputs.note("modified", path)
    try:
        identity = (path.stat().st_size, path.stat().st_ctime_ns)
        if cache.load("vocabulary", str(path)) != identity:
            if hashlib.sha256(path.read_bytes()).hexdigest() != _SHA256:
                return False
            cache.save("vocabulary", str(path), identity)
    except OSError:
        return False
    return True


def fetch_vocabulary() -> None:
    if has_vocabulary():
        return
    if os.environ.get("MEMRATO_OFFLINE", "0") not in ("", "0"):
        raise MemratoError(
            "MEMRATO_OFFLINE is set, so the token vocabulary was not downloaded."
        )
    data = _download()
    if hashlib.sha256(data).hexdigest() != _SHA256:
        raise MemratoError(
            "The token vocabulary could not be downloaded. "
            "Run `memrato doctor` when online."
        )
    files.write(vocabulary_file(), data, private=True)


def _download() -> bytes:
    """Return as much of the vocabulary as arrives in time."""
    import requests  # It takes several times as long to load as Python to start.

    data = b""
    deadline = time.monotonic() + _DOWNLOAD_SECONDS
    with (
        contextlib.suppress(requests.RequestException),
        requests.get(_URL, timeout=4, stream=True) as reply,
    ):
        for piece in reply.iter_content(16384):
            data += piece
            if time.monotonic() > deadline:
                break
    return data


def estimate(text: str) -> float:
    return len(text.encode()) / 4


class Counter:
    """Counts the tokens of a text, or estimates them if there is no vocabulary.

    Loading tiktoken takes 20 times as long as starting Python, so counts are kept
    between runs.
    """

    def __init__(self, key: str) -> None:
        self.exact = has_vocabulary()
        self._key = key
        self._known: dict[str, int] = (self.exact and cache.load("tokens", key)) or {}
        self._used: dict[str, int] = {}

    def __call__(self, text: str) -> float:
        if not self.exact or len(text) > _LONGEST_COUNTED:
            return estimate(text)
        if text not in self._used:
            self._used[text] = self._known.get(text) or len(_encoder()(text))
        return self._used[text]

    def save(self) -> None:
        if self._used.keys() - self._known.keys():
            cache.save("tokens", self._key, self._used)


@functools.cache
def _encoder() -> Callable[[str], list[int]]:
    import tiktoken  # Slow to load, and not needed while every count is cached.

    os.environ["TIKTOKEN_CACHE_DIR"] = str(vocabulary_file().parent)
    return tiktoken.get_encoding("cl100k_base").encode_ordinary
