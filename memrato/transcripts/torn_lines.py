"""Find the whole records on a line where the next write followed a cut-off one."""

import re

_OBJECT_START = re.compile(r'\{\s*"')
# A crash can leave zeros where the last write should have gone.
_FILLER = " \t\r\n\0"
_NEXT_RECORD_OR_END = re.compile(rf"[{_FILLER}]*(?:\{{|\Z)")
# Each object that was open at the cut is a false start, which may read the whole line.
_MOST_FALSE_STARTS = 100


def whole_records(line: bytes) -> tuple[list[bytes], bool]:
    """The records, and whether the line holds anything else."""
    import json  # Slow to import for a hook, and few lines are torn.

    # In Latin-1 each byte is one character, so positions hold for the bytes too.
    text = line.decode("latin-1")
    decoder = json.JSONDecoder()
    records, rest = [], []
    position = taken = false_starts = 0
    while false_starts < _MOST_FALSE_STARTS:
        opening = _OBJECT_START.search(text, position)
        if not opening:
            break
        start = opening.start()
        try:
            _, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            position = start + 1
            false_starts += 1
            continue
        # After an object inside the cut record comes a comma or a closing bracket.
        if _NEXT_RECORD_OR_END.match(text, position):
            records.append(line[start:position])
            rest.append(text[taken:start])
            taken = position
    rest.append(text[taken:])
    return records, any(part.strip(_FILLER) for part in rest)


def is_being_written(line: bytes, records: list[bytes]) -> bool:
    """Whether the line ends in half a record, rather than lacking only its newline."""
    if not line or line.endswith(b"\n"):
        return False
    if not records or not line.endswith(records[-1]):
        return True
    # What looks like a record may be a value inside the unfinished one.
    return line.removesuffix(records[-1]).rstrip().endswith((b":", b",", b"["))
