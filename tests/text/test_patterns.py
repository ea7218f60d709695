import importlib
import re

import pytest

from memrato.text.patterns import lazy_pattern
from tests.machine import ROOT


def test_a_pattern_is_compiled_at_first_use_with_its_flags():
    broken = lazy_pattern("(")
    with pytest.raises(re.error):
        broken.search("")
    assert lazy_pattern("a+", re.IGNORECASE).findall("aA b A") == ["aA", "A"]


def test_every_lazy_pattern_compiles():
    """A mistake in one would otherwise show only on the input that needs it."""
    patterns = []
    for path in (ROOT / "memrato").rglob("*.py"):
        if "= lazy_pattern(" in path.read_text(encoding="utf-8"):
            module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
            patterns += [each for each in vars(module).values() if type(each) is type(lazy_pattern(""))]
    assert patterns
    for pattern in patterns:
        pattern.match("")
