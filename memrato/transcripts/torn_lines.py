"""Find the whole records on a line where a write was cut off and the next one followed directly."""

import re

_OBJECT_START = re.compile(r'\{\s*"')
# A crash can leave zeros where the last write should have gone.
_FILLER = " \t\r\n\0"
_NEXT_RECORD_OR_END = re.compile(rf"[{_FILLER}]*(?:\{{|\Z)")
# Each false start may read to the end of the line, and each object that was open at the cut is one.
_MOST_FALSE_STARTS = 100


def whole_records(line: bytes) -> tuple[list[bytes], bool]:
    """The records, and whether the line holds anything else."""
    import json  # Slow to import for a hook, and few lines are torn.

    # In Latin-1 each byte is one character, so positions hold for the bytes too.
    text = line.decode("latin-1")
    decoder = json.JSONDecoder()
    records, rest = [], []
    position = taken = false_starts = 0
    while false_starts < _MOST_FALSE_STARTS and (
        opening := _OBJECT_START.search(text, position)
    ):
        start = opening.start()
        try:
            _, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            position = start + 1
            false_starts += 1
            continue
        # An object inside the cut record is followed by a comma or a closing bracket instead.
        if _NEXT_RECORD_OR_END.match(text, position):
            records.append(line[start:position])
            rest.append(text[taken:start])
            taken = position
    rest.append(text[taken:])
    return records, any(part.strip(_FILLER) for part in rest)


def ends_with_record(line: bytes, records: list[bytes]) -> bool:
    """Whether a file's last line lacks only its newline, rather than being half of one record."""
    if not records or not line.endswith(records[-1]):
        return False
    return not line.removesuffix(records[-1]).rstrip().endswith((b":", b",", b"["))
