import random

import pytest

from memrato.learning import rules
from memrato.learning.rules import find_statements

RULE = "Never push to main"

# At least one for each form.
STATED = [
    ("looks good. from now on sign your commits. next, the footer", "Sign your commits"),
    ("Going forward: one migration per commit", "One migration per commit"),
    ("in the future, pin images by digest", "Pin images by digest"),
    ("sign your commits from now on", "Sign your commits"),
    ("as a rule: money is integer cents", "Money is integer cents"),
    ("for future reference: src/legacy is frozen", "src/legacy is frozen"),
    ("rule of thumb: one assertion a test", "One assertion a test"),
    ("our convention is to name tests as sentences", "Name tests as sentences"),
    ("don't forget to rebase instead of merging", "Rebase instead of merging"),
    ("remember to log with slog, not fmt", "Log with slog, not fmt"),
    ("always pass a timeout", "Always pass a timeout"),
    ("never seed production data", "Never seed production data"),
    ("in migrations, never drop a column", "In migrations, never drop a column"),
    ("before pushing always run vet", "Before pushing always run vet"),
    ("when you commit, always sign off", "When you commit, always sign off"),
    ("for dates we only use UTC", "For dates we only use UTC"),
    ("do not use moment anymore", "Do not use moment anymore"),
    ("don’t squash merges, it loses authors", "Don’t squash merges, it loses authors"),
    ("no, we use uv here, not poetry. redo the lockfile", "We use uv here, not poetry"),
    ("we don't use an ORM in this repo", "We don't use an ORM in this repo"),
    ("Remember that the CDN caches for an hour.", "The CDN caches for an hour"),
    ("worth remembering that CI has no network", "CI has no network"),
    ("gotcha: the queue delivers twice", "The queue delivers twice"),
    ("remember: the queue delivers twice", "The queue delivers twice"),
    ("I prefer guard clauses over nesting", "I prefer guard clauses over nesting"),
]  # fmt: skip


def entries(message):
    return [statement.text for statement in find_statements(message)]


@pytest.mark.parametrize(("message", "entry"), STATED)
def test_a_rule_that_is_stated_outright_becomes_an_entry(message, entry):
    assert entries(message) == [entry]


@pytest.mark.parametrize("form", [form for forms in rules._FORMS.values() for form in forms])
def test_no_form_can_be_done_without(monkeypatch, form):
    others = [each for forms in rules._FORMS.values() for each in forms if each != form]
    monkeypatch.setattr(rules, "_FORMS", {"Conventions": others})
    assert not all(entries(message) for message, _ in STATED)


@pytest.mark.parametrize(
    "message",
    [
        "oh, and please never push to main!",
        "ok but never push to main, please",
        "so you must never push to main btw",
        "btw, remember never push to main",
        "Important: never  push to main",
        "also: from now on, please never push to main",
    ],
)
def test_the_words_around_a_rule_are_left_out(message):
    assert entries(message) == [RULE]


@pytest.mark.parametrize(
    "message",
    [
        "",
        "don't push the branch",
        "don't forget to add a test for the empty list",
        "the dialog should never close on a click",
        "always show the total in the footer",
        "in the footer always put the year first",
        "when the list is empty always skip the request",
        "when offline always skip the request",
        "we always use the first address",
        "we use a map here instead of a list",
        "I prefer the blue one over the green one",
        "don't add comments, it is obvious",
        "Build me a notes app. Never use a framework.",
    ],
)
def test_a_request_or_a_requirement_is_no_rule(message):
    assert entries(message) == []


@pytest.mark.parametrize(
    "message",
    [
        "never mind the lint errors",
        "never got the mail",
        "never noticed the warning before",
        "always fails on large files",
        "in staging we always get a timeout",
        "going forward and back loses the draft",
        "at my old job we always used tabs",
        "in the future we will add billing",
        "always use transactions?",
        "from now on maybe skip the slow tests",
        "always use the stub for now",
        "never deploy until the audit ends",
    ],
)
def test_a_report_a_doubt_or_a_passing_order_is_no_rule(message):
    assert entries(message) == []


@pytest.mark.parametrize(
    "message",
    [
        "always run it first",
        "never import anything from those packages",
        "from now on, rebase",
        "always run the following:\n```\nmake\n```",
        "never push " + "very " * 40 + "late",
    ],
)
def test_a_rule_that_does_not_stand_alone_is_left(message):
    assert entries(message) == []


@pytest.mark.parametrize(
    "rule",
    [
        "Never bind `this` in a handler",
        "Always run `make a. b` first",
        "Always name units, e.g. seconds",
        "Always pin the base image so it stays the same",
        "Always use tabs in this repo",
    ],
)
def test_code_and_abbreviations_do_not_spoil_a_rule(rule):
    assert entries(rule) == [rule]


@pytest.mark.parametrize(
    "message",
    [
        "the reviewer wrote:\n\n{}",
        "the reviewer wrote: Looks fine. {}.",
        'set the hint to "Take care. {}. Thanks."',
        "set the hint to “Take care. {}. Thanks.”",
        "> Looks fine. {}.",
        "do these\n- Add a hook. {}.",
        "do these\n1. {}",
        "```\n{}\n```",
        "~~~\n{}",
        "<instructions>\n{}\n</instructions>",
        "# Release plan\n\n{}",
        "what is wrong\n    at deploy\n{}",
        "error[E12]:refused\n{}",
        "hooks/push.sh:12 is unsafe. {}.",
        "The hook lets every branch through. " * 20 + "{}.",
    ],
)
def test_what_was_pasted_is_not_the_persons_rule(message):
    assert entries(message.format(RULE)) == []


@pytest.mark.parametrize(
    "message",
    [
        "it prints:\r\n```\r\nrefused\r\n```\r\n{}",
        "the bot says:\n> refused\n\n{}",
        "<log>\nrefused\n</log>\n{}",
        "{}. The log:\n" + "refused by the remote\n" * 100,
    ],
)
def test_the_person_is_heard_beside_what_they_pasted(message):
    assert entries(message.format(RULE)) == [RULE]


@pytest.mark.parametrize(
    ("message", "layer", "section"),
    [
        ("we use Postgres, not MySQL", "project", "Stack"),
        ("always write a changelog entry", "project", "Conventions"),
        ("gotcha: the sandbox drops large requests", "project", "Gotchas"),
        ("I prefer short answers over long ones", "global", "Preferences"),
        ("always answer me in Dutch", "global", "Preferences"),
        ("always ask me first in this repo", "local", "Preferences"),
        ("always ask me before `make reset`", "local", "Preferences"),
        ("remember that my laptop has no GPU", "local", "Preferences"),
    ],
)
def test_a_rule_is_filed_where_it_belongs(message, layer, section):
    [statement] = find_statements(message)
    assert (statement.layer, statement.section) == (layer, section)


def test_any_text_gives_verbatim_quotes_and_one_line_entries():
    words = ["never mock the clock", "remember that", "from now on", "please", "İ", "ß"]
    marks = [*'`"()\n\t ', "\r\n", "\n```\n", "<a>\n", ". ", ", ", "? ", ": "]
    chance = random.Random(3)
    found = 0
    for _ in range(1500):
        pieces = chance.choices(words + marks, k=chance.randint(1, 12))
        message = chance.choice(["", " "]).join(pieces)
        for statement in find_statements(message):
            found += 1
            assert statement.quote in message
            assert statement.text.splitlines() == [statement.text.strip()]
    assert found > 100
