"""Run the rules that know a credential by what stands around it."""

from collections.abc import Iterator

from memrato.text.credentials import Secret
from memrato.text.credentials.columns import find_in_columns
from memrato.text.credentials.cues import NAME_STEMS
from memrato.text.credentials.encoded import find_in_kubernetes_secrets
from memrato.text.credentials.key_blocks import find_key_blocks
from memrato.text.credentials.labels import find_labelled
from memrato.text.credentials.mentions import find_mentioned
from memrato.text.credentials.names import (
    Announces,
    Name,
    find_names,
    find_names_in_other_scripts,
)
from memrato.text.credentials.places import find_in_places

_LONG_VALUE = 200


def find_by_surroundings(
    text: str, ascii_text: bytes, cues: list[str], has_other_letters: bool
) -> list[Secret]:
    """What the rules find that these cues call for. The results may overlap."""
    found: list[Secret] = []
    names = list(find_names_in_other_scripts(text)) if has_other_letters else []
    if cues:
        found += find_in_places(text, cues)
        names += find_names(text, ascii_text, NAME_STEMS.intersection(cues))
        if "secret" in cues and "kind: Secret" in text:
            found += find_in_kubernetes_secrets(text)
    if "PRIVATE KEY" in text:
        found += find_key_blocks(text)
    if names:
        found += _find_by_name(text, names)
    return found


def _find_by_name(text: str, names: list[Name]) -> Iterator[Secret]:
    names.sort(key=lambda name: name.start)
    read_to = 0
    for name in names:
        labelled = None
        # Reading a long value again from each name in it would take quadratic time.
        is_inside_value = read_to - name.end >= _LONG_VALUE
        if name.announces is not Announces.LOGIN and not is_inside_value:
            labelled, read_to = find_labelled(text, name)
        if labelled:
            yield labelled
        elif name.announces is not Announces.KEY:
            yield from find_mentioned(text, name)
    if "\n" in text:
        headings = [name for name in names if name.announces is not Announces.LOGIN]
        yield from find_in_columns(text, headings)
