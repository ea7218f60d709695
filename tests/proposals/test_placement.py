import pytest

from memrato.proposals.placement import spread
from memrato.text.markdown.document import Document

FREE = "- Alpha is first\n- Postgres 15 holds the orders table\n- Gamma rays\n- Delta wings\n"


def outcomes(text):
    """Each place that some new entry gets, marked NEW."""
    entries = [f"fact{number}" for number in range(60)]
    return {spread(Document(text), "Stack", entry).replace(entry, "NEW") for entry in entries}


def test_unrelated_entries_use_every_place_and_change_no_other_byte():
    text = f"\ufeff## Stack\n\n{FREE}\n## Other\n\n- Kept\n".replace("\n", "\r\n").replace("- ", "* ")
    found = outcomes(text)
    assert len(found) == 5 and {each.replace("* NEW\r\n", "") for each in found} == {text}


def test_an_entry_goes_beside_a_related_one():
    lines = spread(Document(f"## Stack\n\n{FREE}"), "Stack", "The orders table is partitioned").splitlines()
    assert lines.index("- The orders table is partitioned") in (3, 4)


@pytest.mark.parametrize(
    "bound",
    [
        "Never do this:\n\n- Force push\n- Skip hooks\n",
        "**Only on Windows**\n- Use the short path\n- Close the editor\n",
        "Avoid the following.\n\n- Globals\n- Singletons\n",
        "1. Tag\n2. Build\n3. Publish\n",
        "<private>\n\n- Mine\n- Also mine\n\n</private>\n",
        "- Forbidden:\n- Force push\n- Skip hooks\n",
    ],
)
@pytest.mark.parametrize("above", ["", FREE + "\n"])
def test_an_entry_never_falls_under_a_lead_in_or_into_a_procedure(bound, above):
    for text in outcomes(f"## Stack\n\n{above}{bound}"):
        assert text.endswith(bound) and "- NEW\n" in text


def test_an_entry_is_not_parted_from_its_code():
    assert all("- Run\n```" in text for text in outcomes(f"## Stack\n\n{FREE}- Run\n```\nmake\n```\n"))
