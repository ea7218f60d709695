"""Splitting a shell line into simple commands."""

import random
import shlex

import pytest

from memrato.text.shell_commands import simple_commands


@pytest.mark.parametrize(
    ("line", "programs"),
    [
        ("cd web && CI=1 npm test 2>&1 | tail -5", ["cd", "npm", "tail"]),
        ("git commit -m 'a; b && c' # then | more", ["git"]),
        ("cat > a.sh <<'END'\nrm x\nEND\n./bin/run \\\n --fast", ["cat", "run"]),
        ("if make; then echo $(date; id); fi", ["make", "echo"]),
    ],
)
def test_each_part_of_a_line_is_found(line, programs):
    assert [command.program for command in simple_commands(line)] == programs


def test_quoted_words_come_back_as_they_were_written():
    chance = random.Random(1)
    for _ in range(200):
        texts = ["".join(chance.choices("ab ;|&'\"$#(>", k=5)) for _ in range(3)]
        words = ("run", *map(shlex.quote, texts))
        line = " ".join(words) + chance.choice([" && ", ";", "\n"]) + "ls"
        assert [command.words for command in simple_commands(line)] == [words, ("ls",)]
