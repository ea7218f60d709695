"""Remove what the author wrapped in <private> tags."""

import re

from memrato.text.normal_form import NormalForm

_OPENING = r"<(?i:private)(?:\s{1,8}[\w-]{1,40}=[^<>]{0,200}|\s{0,8})>"
_CLOSING = r"</(?i:private)\s{0,8}>"
_TAG = f"{_OPENING}|{_CLOSING}"
_CODE_SPAN = r"(?<!`)(`{1,2})(?!`)([^`\n]{1,400})\1(?!`)"
_ONLY_TAGS = rf" ?(?:{_OPENING}(?:[ .…]{{0,5}}{_CLOSING})?|{_CLOSING}) ?"


def remove_private_spans(text: str) -> str:
    kept, resume = [], 0
    for start, end in private_spans(text):
        kept.append(text[resume:start])
        resume = end
    return "".join([*kept, text[resume:]])


def private_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each outermost span. An unclosed one ends past the text."""
    if "<" not in text:
        return []
    normal = NormalForm(text)
    return [normal.original_span(start, end) for start, end in _spans(normal.text)]


def _spans(text: str) -> list[tuple[int, int]]:
    tags = list(re.finditer(_TAG, text))
    if not tags:
        return []
    mentions = _mentions(text, tags)
    spans, start, depth = [], 0, 0
    for tag in tags:
        if tag.start() in mentions:
            continue
        if not _closes(tag):
            if depth == 0:
                start = tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                spans.append((start, tag.end()))
    if depth:
        spans.append((start, len(text) + 1))
    return spans


def _closes(tag: re.Match[str]) -> bool:
    return tag[0][1] == "/"


def _mentions(text: str, tags: list[re.Match[str]]) -> set[int]:
    """Where the tags start that inline code only talks about.

    Such code holds nothing but tags, or no later tag closes the one in it.
    """
    last_closing = max((tag.start() for tag in tags if _closes(tag)), default=-1)
    return {
        code.start(2) + tag.start()
        for code in re.finditer(_CODE_SPAN, text)
        if code.start() > last_closing or re.fullmatch(_ONLY_TAGS, code[2])
        for tag in re.finditer(_TAG, code[2])
    }
