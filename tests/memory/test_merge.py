import random

import pytest

from memrato.memory.merge import Merged, merge
from memrato.text.markdown.document import Document

BASE = """# Memory

## Stack

- Deploys run on Vercel
- Postgres 15 holds the data

## Gotchas

- Tests need Docker
"""


def test_both_sides_add_at_the_same_place():
    merged = merge(BASE, BASE + "- Ours\n", BASE + "- Theirs\n")
    assert merged == Merged(BASE + "- Ours\n- Theirs\n", True)


def test_one_side_retires_the_last_entry_while_the_other_appends():
    merged = merge(BASE, BASE.replace("- Tests need Docker\n", ""), BASE + "- Theirs\n")
    assert merged == Merged(BASE.replace("Tests need Docker", "Theirs"), True)


def test_neighbouring_entries_are_reworded():
    ours, theirs = BASE.replace("Vercel", "Fly.io"), BASE.replace("15", "16")
    assert merge(BASE, ours, theirs) == Merged(ours.replace("15", "16"), True)


@pytest.mark.parametrize("theirs", ["- Deploys run on Render\n", "- Nothing alike at all\n", ""])
def test_only_the_entry_that_both_changed_is_disputed(theirs):
    old = "- Deploys run on Vercel\n"
    merged = merge(BASE, BASE.replace("Vercel", "Fly.io") + "- Ours\n", BASE.replace(old, theirs))
    dispute = f"<<<<<<< ours\n- Deploys run on Fly.io\n=======\n{theirs}>>>>>>> theirs\n"
    assert merged == Merged(BASE.replace(old, dispute) + "- Ours\n", False)


def test_two_rewordings_collide_even_when_both_moved():
    without = BASE.replace("- Deploys run on Vercel\n", "")
    assert not merge(BASE, without + "- Deploys run on Fly.io\n", without + "- Deploys run on Render\n").clean


def test_a_retired_entry_does_not_come_back_reworded_in_another_section():
    retired = BASE.replace("- Deploys run on Vercel\n", "")
    moved = retired + "- Deploys run on Vercel from main\n"
    assert not merge(BASE, moved, retired).clean and not merge(BASE, retired, moved).clean


def test_a_moved_entry_takes_the_other_sides_rewording_or_retirement():
    without = BASE.replace("- Deploys run on Vercel\n", "")
    moved = without + "- Deploys run on Vercel\n"
    assert merge(BASE, moved, BASE.replace("Vercel", "Fly.io")).text == moved.replace("Vercel", "Fly.io")
    assert merge(BASE, moved, without) == Merged(without, True)


def test_the_same_addition_appears_once():
    ours = BASE.replace("- Deploys", "- Redis caches pages\n- Deploys")
    assert merge(BASE, ours, BASE.replace("data\n", "data\n- Redis caches pages.\n")) == Merged(ours, True)


def test_a_section_that_both_create_has_one_heading():
    merged = merge(BASE, BASE + "\n## Style\n\n- Ours\n", BASE + "- Trap\n\n## Style\n\n- Theirs\n")
    assert merged.text == BASE + "- Trap\n\n## Style\n\n- Ours\n- Theirs\n"


@pytest.mark.parametrize("opening", ["\n## Style\n\n- Tabs\n", "\nNever do these:\n\n- Force push\n"])
def test_an_entry_does_not_fall_under_what_the_other_side_opened(opening):
    wanted = BASE + "- Trap\n" + opening
    assert merge(BASE, BASE + opening, BASE + "- Trap\n").text == wanted
    assert merge(BASE, BASE + "- Trap\n", BASE + opening).text == wanted


def test_a_removed_heading_stays_for_a_new_entry():
    merged = merge(BASE, BASE[: BASE.index("\n## Gotchas")], BASE + "- Trap\n")
    assert merged.text == BASE.replace("Tests need Docker", "Trap")


def test_confirmations_give_way_to_later_ones_and_to_rewordings():
    early, late = (BASE.replace("Vercel", f"Vercel <!-- confirmed 2026-0{month}-01 -->") for month in (1, 2))
    assert merge(BASE, early, late) == merge(BASE, late, early) == Merged(late, True)
    assert merge(BASE, early, BASE.replace("Vercel", "Fly.io")).text == BASE.replace("Vercel", "Fly.io")


def test_tables_and_code_merge_by_line():
    base = "| a |\n|---|\n| 1 |\n\n```\none\ntwo\nthree\n```\n"
    ours = base.replace("| 1 |\n", "| 1 |\n| 2 |\n").replace("one", "ONE")
    theirs = base.replace("| 1 |\n", "| 1 |\n| 3 |\n").replace("three", "THREE")
    assert (
        merge(base, ours, theirs).text == "| a |\n|---|\n| 1 |\n| 2 |\n| 3 |\n\n```\nONE\ntwo\nTHREE\n```\n"
    )
    assert not merge(base, base.replace("two", "2"), base.replace("two", "II")).clean


def test_a_bom_crlf_and_a_missing_last_newline_are_kept():
    def saved(text):
        return "\ufeff" + text.replace("\n", "\r\n").rstrip()

    merged = merge(BASE, saved(BASE + "- Ours\n"), BASE + "- Theirs\n")
    assert merged.text == saved(BASE + "- Ours\n- Theirs\n")


def test_a_file_that_both_sides_created():
    assert (
        merge("", "# Memory\n\n- Ours\n", "# Memory\n\n- Theirs\n").text == "# Memory\n\n- Ours\n- Theirs\n"
    )
    assert not merge("", "---\ntitle: a\n---\n", "---\ntitle: b\n---\n").clean


def rendered(sections):
    return "\n".join(
        f"## {name}\n\n" + "".join(f"- {e}\n" for e in found) for name, found in sections.items()
    )


def fact(chance):
    return " ".join(f"w{chance.randrange(10**6)}" for _ in range(5))


def edited(sections, chance):
    """A random edit, and what became of each entry that it retired or reworded."""
    sections, fates = {name: list(found) for name, found in sections.items()}, {}
    old = [(found, entry) for found in sections.values() for entry in found]
    for found, entry in chance.sample(old, chance.randrange(4)):
        at, action = found.index(entry), chance.choice(["retire", "reword", "move"])
        del found[at]
        if action == "move":
            target = chance.choice(list(sections.values()))
            target.insert(chance.randint(0, len(target)), entry)
        else:
            fates[entry] = f"{entry} w{chance.randrange(10**6)}" if action == "reword" else None
            found[at:at] = filter(None, [fates[entry]])
    for _ in range(chance.randrange(4)):
        target = sections.setdefault(chance.choice("ABCDE"), [])
        target.insert(chance.randint(0, len(target)), fact(chance))
    order = chance.sample(list(sections), len(sections)) if chance.random() < 0.2 else sections
    return rendered({name: sections[name] for name in order}), fates


def test_no_entry_is_ever_lost_revived_or_doubled():
    chance, clean = random.Random(1), 0
    for _ in range(1500):
        sections = {name: [fact(chance) for _ in range(chance.randint(1, 4))] for name in "ABC"}
        base = rendered(sections)
        (ours, our_fates), (theirs, their_fates) = edited(sections, chance), edited(sections, chance)
        merged = merge(base, ours, theirs)
        old, mine, yours = ({entry.text for entry in Document(text).entries} for text in (base, ours, theirs))
        lines = merged.text.splitlines()
        found = sorted(line[2:] for line in lines if line.startswith("- "))
        assert found == sorted((mine & yours) | ((mine | yours) - old))
        headings = [line for line in lines if line.startswith("#")]
        assert len(headings) == len(set(headings))
        both = our_fates.keys() & their_fates.keys()
        if any(our_fates[entry] and their_fates[entry] for entry in both):
            assert not merged.clean
        assert merged.clean or both
        assert merged.clean == ("<<<<<<< ours" not in lines)
        clean += merged.clean
    assert clean > 1000


def test_thousands_of_edits_on_both_sides_merge():
    base = [f"- Fact {number} stands\n" for number in range(3000)]
    ours = [line.replace("stands", "stands firm") if n % 3 == 0 else line for n, line in enumerate(base)]
    theirs, both = ([line for n, line in enumerate(side) if n % 3 != 1] for side in (base, ours))
    theirs, both = ([side[-1], *side[:-1]] for side in (theirs, both))
    assert merge(*map("".join, (base, ours, theirs))) == Merged("".join(both), True)
