"""How many made-up credentials are removed, and how many harmless look-alikes are changed.

    python benchmarks/redaction.py [SET...] [--list]

The sets in redaction_sets/ are model-written, one text a line. `⏎` is a line break, and `«kind»` a value that
is generated at run time. In a secret's line, `«~kind»` is a value that may stay.
"""

import argparse
import base64
import random
import re
import string
import uuid
from pathlib import Path

from memrato.text.secrets import redact

SETS = Path(__file__).with_name("redaction_sets")
FILLINGS = 5
ALPHABETS = {
    "al": string.ascii_letters + string.digits,
    "hex": "0123456789abcdef",
    "upperhex": "0123456789ABCDEF",
    "upper": string.ascii_uppercase + "234567",
    "lower": string.ascii_lowercase + string.digits,
}
WORDS = ["amber", "falcon", "river", "walnut", "copper", "meadow", "pickle", "summit", "velvet", "badger"]


def generated(kind: str, chance: random.Random) -> str:
    def drawn(alphabet: str, length: int) -> str:
        return "".join(chance.choices(alphabet, k=length))

    if sized := re.fullmatch(r"([a-z]+)(\d+)", kind):
        name, size = sized[1], int(sized[2])
        if name == "b":
            return base64.b64encode(chance.randbytes(size)).decode()
        return drawn(ALPHABETS[name], size)
    first, second = chance.sample(WORDS, 2)
    number = chance.randint(10, 9999)
    chosen_by_people = [
        f"{first.title()}{number}!",
        f"{first}{number}",
        f"{first.title()}{second.title()}{number}",
        f"{first.title()}_{drawn(string.ascii_lowercase, 3)}{number}",
        f"{first.title()}-{second}-{number}",
        f"{first.title()}{number}#{drawn(string.ascii_lowercase, 2)}",
        drawn(ALPHABETS["al"], 14),
    ]
    if kind == "odd":
        return less_regular_password(first, second, number, drawn(ALPHABETS["al"], 11), chance)
    return {
        "pw": chance.choice(chosen_by_people),
        "alnumpw": f"{first.title()}{number}{second}",
        "strong": "".join(drawn(ALPHABETS["al"], 5) + drawn("!#%*+@^", 1) for _ in range(3)) + "7",
        "word": first + second,
        "phrase": " ".join(chance.choices(WORDS, k=12)),
        "uuid": str(uuid.UUID(int=chance.getrandbits(128), version=4)),
        "jwt": ".".join(prefix + drawn(ALPHABETS["al"], 40) for prefix in ("eyJ", "eyJ", "")),
    }[kind]


def less_regular_password(first: str, second: str, number: int, noise: str, chance: random.Random) -> str:
    return chance.choice(
        [
            f"{first.title()}@{number}",
            f"{first}.{second}{number}",
            f"{first}-{second}-{number}",
            f"{number}{first.title()}{second.title()}",
            f"{first[0].title()}4{first[2:]}$3{second[:3]}!",
            f"{first}{second}{number % 10}",
            f"{noise[:6]}_{noise[6:]}~{number}",
        ]
    )


def filled(line: str, chance: random.Random) -> tuple[str, list[str]]:
    """The text, and the values in it that must go."""
    values = []

    def fill(mark: re.Match[str]) -> str:
        value = generated(mark[2], chance)
        if not mark[1]:
            values.append(value)
        return value

    return re.sub(r"«(~?)(\w+)»", fill, line.replace("⏎", "\n")), values


def texts(file_name: str) -> list[tuple[str, list[str]]]:
    chance = random.Random(file_name)
    lines = (SETS / file_name).read_text(encoding="utf-8").splitlines()
    return [filled(line, chance) for line in lines for _ in range(FILLINGS)]


def leaks(text: str, values: list[str]) -> bool:
    """Half a password is a leak too, so either end counts."""
    redacted = redact(text)
    return any(value[:7] in redacted or value[-7:] in redacted for value in values)


def score(name: str, listing: bool) -> None:
    secrets, harmless = texts(f"{name}-secrets.txt"), texts(f"{name}-harmless.txt")
    missed = [text for text, values in secrets if leaks(text, values)]
    changed = [text for text, _ in harmless if redact(text) != text]
    print(
        f"Set {name}: {1 - len(missed) / len(secrets):.1%} of {len(secrets) // FILLINGS} secrets removed, "
        f"{len(changed) / len(harmless):.1%} of {len(harmless) // FILLINGS} look-alikes changed"
    )
    if listing:
        for text in dict.fromkeys(missed):
            print(f"  missed  {redact(text)!r}")
        for text in dict.fromkeys(changed):
            print(f"  changed {text!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--list", action="store_true", help="print each miss and false alarm")
    arguments = parser.parse_args()
    every_set = sorted({path.name.split("-")[0] for path in SETS.glob("*.txt")})
    for name in arguments.sets or every_set:
        score(name, arguments.list)


if __name__ == "__main__":
    main()
