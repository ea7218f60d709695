"""`doctor`'s checks of the person's data: scopes, collided edits, and secrets."""

from collections.abc import Iterator
from pathlib import Path

from memrato.clients.agent_session import in_agent_session
from memrato.doctor import scope_checks
from memrato.doctor.diagnosis import Trouble
from memrato.errors import MemratoError
from memrato.memory import layers
from memrato.notes import notes, stores
from memrato.notes.stores import Store
from memrato.project import Place
from memrato.system import files
from memrato.system.folders import abbreviate
from memrato.text.secrets import find_secrets
from memrato.text.strings import counted

_MOST_SECRETS = 20
_UNNAMED_GAP = Trouble(
    "The wall between scopes has a gap.",
    "Run `memrato doctor` in a terminal of your own.",
)


def findings(place: Place) -> Iterator[Trouble]:
    settings = place.config
    if not (settings.home.is_dir() or settings["scopes"] or settings["stores"]):
        return
    checked = stores.every(settings)
    gaps = scope_checks.gaps(place, checked)
    places = [place]
    if in_agent_session():
        # An agent may not learn the names or the files of other scopes.
        checked = stores.visible(place)
        if gaps:
            yield _UNNAMED_GAP
    else:
        places += scope_checks.place_in_each_scope(settings)
        yield from gaps
        yield from scope_checks.folders_in_doubt(place)
    yield from _conflict_copies(checked)
    yield from _secrets(_personal_files(checked, places))


def _conflict_copies(checked: list[Store]) -> Iterator[Trouble]:
    for store in checked:
        for name in notes.conflict_copies(store):
            copy = abbreviate(store.folder / name)
            yield Trouble(
                f"{copy} was set aside when two edits collided.",
                "Copy what you need back into the note, then delete the copy.",
            )


def _personal_files(checked: list[Store], places: list[Place]) -> list[Path]:
    """A read-only store is someone else's text, so only its injected files count."""
    paths = [path for store in checked if store.writable for path in notes.paths(store)]
    for place in places:
        injected = layers.injected(place)
        paths += [layer.path for layer in injected if layer.traits.personal]
    return list(dict.fromkeys(paths))


def _secrets(paths: list[Path]) -> Iterator[Trouble]:
    lines = [
        f"{abbreviate(path)}:{line}" for path in paths for line in _secret_lines(path)
    ]
    for line in lines[:_MOST_SECRETS]:
        yield Trouble(
            f"{line} holds what looks like a secret.",
            "Remove it, and replace the credential if the file was ever pushed.",
        )
    more = len(lines) - _MOST_SECRETS
    if more > 0:
        yield Trouble(
            f"Secrets were found on {counted(more, 'more line')}.",
            "Mend these, and check again.",
        )


def _secret_lines(path: Path) -> list[int]:
    try:
        text = files.read_text(path)
    except MemratoError:
        return []  # Search and `status` name a file that cannot be read.
    starts = [secret.start for secret in find_secrets(text)]
    return sorted({text.count("\n", 0, start) + 1 for start in starts})
