"""An agent's questions to the person, and whose words the answers are."""

from typing import NamedTuple

from msgspec import Struct


class Option(Struct, gc=False):
    label: str = ""


class Question(Struct, gc=False, rename="camel"):
    question: str = ""
    options: list[Option] = []
    multi_select: bool = False
    id: str = ""
    is_secret: bool = False


class Exchange(NamedTuple):
    """One dialog, divided by who wrote the words. A picked option is the agent's."""

    agent: str = ""
    typed: tuple[str, ...] = ()


def exchange(questions: list[Question], given: dict[str, list[str]]) -> Exchange:
    """`given` holds the answers to each question, by its text."""
    lines, typed = [], []
    for question in questions:
        lines.append(question.question)
        if question.is_secret:
            continue  # The client hides this answer as it is typed.
        labels = [option.label for option in question.options if option.label]
        # The client may repeat a typed answer as a note.
        answers = [text.strip() for text in given.get(question.question, [])]
        for answer in dict.fromkeys(answers):
            picked, rest = _split_picks(answer, labels, question.multi_select)
            lines += [f"(Picked from the options: {label})" for label in picked]
            typed.append(rest)
    return Exchange("\n".join(lines), tuple(typed))


def _split_picks(
    answer: str, labels: list[str], several: bool
) -> tuple[list[str], str]:
    """The picked options, which commas join, and what was typed after them."""
    if answer in labels:
        return [answer], ""
    picked = []
    while several:
        leading = [label for label in labels if f"{answer}, ".startswith(f"{label}, ")]
        if not leading:
            break
        picked.append(max(leading, key=len))
        answer = answer.removeprefix(picked[-1]).removeprefix(", ")
    return picked, answer
