"""The steps of the model-free backend. `memrato.learning.rules` is their one caller."""

import re


def any_of(phrases: str) -> str:
    """A pattern for whitespace-separated alternatives, in which "_" stands for a space."""
    return "(?:" + "|".join(phrases.split()).replace("_", " ") + ")"


def phrase(pattern: str) -> re.Pattern[str]:
    """Compile a pattern that matches whole words, and in which an apostrophe may be left out."""
    return re.compile(rf"(?<![\w'-])(?:{pattern})(?![\w'-])".replace("n't", "n'?t"))
