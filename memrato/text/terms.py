"""Text to comparable terms.

The prompt hook imports this, so it loads little and compiles no Unicode class.
"""

import functools
import re
from itertools import groupby

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_GRAMMAR = """
a about above after again against all also am an and any anyone anything are as at be
because been before being below between both but by can cannot could did do does doing
done down during each eg else etc even ever every few for from further had has have
having he her here hers him his how however i ie if in into is it its itself just let
may me might more most much must my myself neither never no nor not now of off on once
only onto or other our ours out over own per please rather really same shall she should
so some someone something still such than that the their theirs them then there these
they this those though through to too under until up upon us use used uses using very
via vs was we were what when where whether which while who whom whose why will with
within without would yet you your yours aren couldn didn doesn don hadn hasn haven isn
mustn shouldn wasn weren won wouldn d ll m re s t ve
"""
STOP_WORDS = frozenset(_GRAMMAR.split())

# Chinese function words: a pair of characters that spans one is no word.
_PARTICLES = str.maketrans(
    dict.fromkeys("的了吗呢吧啊是在和与或把被这那我你们请也都就", " ")
)

_RUN = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    stems: list[str] = _stemmer().stemWords(
        [word for word in words(text) if word not in STOP_WORDS]
    )
    return stems


def words(text: str) -> list[str]:
    """Split into lower-case words, and Chinese and Japanese into character pairs."""
    runs: list[str] = _RUN.findall(text.casefold())
    if text.isascii():
        return runs
    return [word for run in runs for word in _split_scripts(run)]


def name_parts(text: str) -> list[str]:
    """Return the terms inside camelCase names.

    `terms` keeps such names whole, so that GitHub and github are one.
    """
    names = [
        run for run in _RUN.findall(text) if not run[1:].islower() and _HUMP.search(run)
    ]
    return terms(split_camel_case(" ".join(names)))


def split_camel_case(text: str) -> str:
    """Turn `parseHTTPHeaders` into `parse HTTP Headers`."""
    return _HUMP.sub(" ", text)


@functools.cache
def _stemmer() -> "Any":
    import Stemmer  # Loaded late, since search needs only the stop words.

    return Stemmer.Stemmer("english", 0)


def _split_scripts(run: str) -> list[str]:
    if run.isascii():
        return [run]
    found = []
    for script, characters in groupby(run, _script):
        part = "".join(characters)
        if script == "unspaced":
            for phrase in part.translate(_PARTICLES).split():
                found += _pairs(phrase)
        # Hiragana spells endings and particles, which are Japanese stop words.
        elif script != "hiragana":
            found.append(part)
    return found


def _script(character: str) -> str:
    if "\u3040" <= character <= "\u309f":
        return "hiragana"
    if "\u30a0" <= character <= "\u30ff":
        return "katakana"
    if "\u3400" <= character <= "\u9fff" or "\uac00" <= character <= "\ud7af":
        return "unspaced"
    return "spaced"


def _pairs(phrase: str) -> list[str]:
    return [phrase[start : start + 2] for start in range(max(len(phrase) - 1, 1))]
