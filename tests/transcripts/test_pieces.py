import json
import random

import msgspec
import pytest

from memrato.transcripts import json_stream, records, torn_lines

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


def test_guessing_where_objects_begin_changes_nothing_even_if_the_guess_is_wrong():
    chance = random.Random(4)

    def found(data, size, key):
        objects = []
        try:
            objects.extend(json_stream.objects(divided(data, size), key))
        except EOFError:
            objects.append("cut off")
        return objects

    for _ in range(500):
        # "inner" is a key at every depth, and so misleads.
        key = chance.choice([b'"messages"', b'"inner"'])
        values = [
            {"name": chance.choice([text(chance), "}, {"]), "messages": record(chance)}
            for _ in range(chance.randrange(8))
        ]
        data = b", ".join(encoded(chance, value) for value in values) + b"]"
        data = data[: chance.choice([len(data), chance.randrange(len(data))])]
        size = chance.randrange(1, 900)
        assert found(data, size, key) == found(data, size, None)


def test_lines_keep_their_offsets_wherever_a_block_ends(tmp_path, monkeypatch):
    class Numbered(msgspec.Struct):
        number: int = -1

    monkeypatch.setattr(json_stream, "PIECE_BYTES", 256)
    monkeypatch.setattr(records, "_FIRST_BLOCK_BYTES", 8)
    monkeypatch.setattr(records, "_BLOCK_BYTES", 128)
    chance = random.Random(5)
    for _ in range(200):
        data, expected, damaged = b"", [], []
        for number in range(chance.randrange(20)):
            if chance.random() < 0.1:
                damaged.append(len(data))
                data += b'{"number": \n'
            else:
                expected.append((len(data), number))
                padding = "x" * chance.choice([0, 9, chance.randrange(600)])
                data += json.dumps({"padding": padding, "number": number}).encode() + b"\n"
        (tmp_path / "lines").write_bytes(data + chance.choice([b"", b'{"padding": "being writ']))

        lines = records.Lines(tmp_path / "lines", Numbered)
        assert [(offset, line.number) for offset, line in lines] == expected
        assert lines.offset == len(data)
        assert f"byte {damaged[0]}" in lines.problem if damaged else not lines.problem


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
