import subprocess
import sys

import pytest

from memrato.text.terms import name_parts, terms, words


def test_forms_of_a_word_are_one_term_and_grammar_is_dropped():
    assert terms("We're deploying the migrations") == terms("deploys a migration") == ["deploy", "migrat"]


def test_paths_and_code_are_split_into_their_words():
    assert words("`src/api_client.py`") == ["src", "api", "client", "py"]


def test_a_name_is_one_term_however_it_is_capitalised():
    assert terms("GitHub PostgreSQL") == terms("github postgresql")


def test_the_parts_of_camel_case_names_are_there_when_wanted():
    assert name_parts("Call parseHTTPHeaders before Sending") == ["pars", "http", "header"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("数据库的迁移用alembic", ["数据", "据库", "迁移", "移用", "alembic"]),
        ("コミット前にテストを実行する", ["コミット", "前", "テスト", "実行"]),
        ("Größe café", ["grösse", "café"]),
        ("✅ — …", []),
    ],
)
def test_words_beyond_english(text, expected):
    assert words(text) == expected


def test_the_prompt_hook_pays_for_no_heavy_import():
    script = (
        "import json, sys; before = set(sys.modules); import memrato.injection.recall;"
        "print(*set(sys.modules) - before)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    others = {name for name in loaded.split() if not name.startswith(("memrato", "_cython", "cython"))}
    assert others <= {"Stemmer", "collections.abc", "math", "zlib"}
