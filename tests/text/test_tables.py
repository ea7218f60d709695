import unicodedata

import pytest

from memrato.text import tables


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("", 0),
        ("notes", 5),
        ("日本語", 6),
        ("ｗｉｄｅ", 8),
        ("ﾒﾓ", 2),
        ("🚀 go", 5),
        ("x\u0301", 1),
        ("กิน", 2),
        (unicodedata.normalize("NFD", "한글"), 4),
        ("a\u200bb", 2),
        ("\x1b[36m▁▂█\x1b[0m", 3),
    ],
)
def test_width_is_what_a_terminal_shows(text, columns):
    assert tables.width(text) == columns


def test_columns_line_up_beside_wide_characters():
    rows = [("日本語", "7", "x"), ("app", "120", "")]
    assert tables.lines(rows, right=[1]) == ["日本語    7  x", "app     120"]


def test_a_column_grows_past_its_least_width():
    assert tables.lines([("a", "b")], at_least=[3]) == ["a    b"]
    assert tables.lines([("a", "b"), ("long", "c")], at_least=[3]) == ["a     b", "long  c"]
    assert tables.lines([], at_least=[3]) == []


def test_a_list_of_stores_lines_up(machine):
    machine.run("store", "add", "wide", machine.home / "日本語", "--flat")
    machine.run("store", "add", "thin", machine.home / "abcdef", "--flat")
    listing = machine.run("store", "list").stdout
    assert listing.split("~/日本語")[1].partition("\n")[0] == listing.split("~/abcdef")[1].partition("\n")[0]
