import json
import random

import pytest

from memrato.transcripts import json_stream, torn_lines

_AWKWARD = ['"', "\\", "{", "}", "[", "]", '{"', " ", "é", "😀", "\n", "word"]


def text(chance, most=8):
    return "".join(chance.choices(_AWKWARD, k=chance.randrange(most)))


def record(chance, depth=2):
    inner = [record(chance, depth - 1) for _ in range(chance.randrange(3))] if depth else []
    return {"text": text(chance), "inner": inner, "number": chance.randrange(100)}


def encoded(chance, value):
    return json.dumps(value, ensure_ascii=chance.random() < 0.5).encode()


def divided(data, size):
    return [data[at : at + size] for at in range(0, len(data), size)]


def test_a_list_gives_its_objects_however_it_is_divided_or_cut_off():
    chance = random.Random(1)
    for _ in range(300):
        values = [record(chance) for _ in range(chance.randrange(4))]
        parts = [encoded(chance, value) for value in values]
        data, size = b",".join(parts) + b"]", chance.randrange(1, 40)
        assert [json.loads(found.data) for found in json_stream.objects(divided(data, size))] == values
        cut, found = chance.randrange(len(data)), []
        with pytest.raises(EOFError):
            found.extend(each.data for each in json_stream.objects(divided(data[:cut], size)))
        assert found == [part for at, part in enumerate(parts, 1) if len(b",".join(parts[:at])) <= cut]


def test_only_long_strings_are_cut_and_what_is_left_is_json(monkeypatch):
    monkeypatch.setattr(json_stream, "PIECE_BYTES", 64)
    monkeypatch.setattr(json_stream, "MOST_BYTES", 1000)
    chance = random.Random(2)
    for _ in range(300):
        value = {"before": text(chance), "long": text(chance, 30) * 2 + '\\"😀' * 400, "after": text(chance)}
        data, is_whole = json_stream.fit(divided(encoded(chance, value), 64))
        kept = json.loads(data)
        assert not is_whole and value["long"].startswith(kept["long"])
        assert kept == {**value, "long": kept["long"]}


def test_the_records_after_a_cut_are_found_wherever_it_is():
    chance = random.Random(3)
    for _ in range(1000):
        first, *whole = (encoded(chance, record(chance)) for _ in range(chance.randrange(2, 4)))
        fragment = first[: chance.randrange(1, len(first))]
        found, is_damaged = torn_lines.whole_records(fragment + b"".join(whole) + b"\n")
        # An inner object that ends exactly at the cut cannot be told from a record.
        assert (found[-len(whole) :] if fragment.rstrip().endswith(b"}") else found) == whole
        assert is_damaged
